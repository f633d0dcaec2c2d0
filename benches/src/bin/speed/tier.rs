//! The kinds of CPU that kcrypt has drivers for, and how each library is held to one.

use anyhow::{Result, bail};
use kcrypt::{AesGcm, ChaCha20Poly1305, Driver};

use crate::peers::ipsec_mb::Architecture;

#[derive(Clone)]
pub struct Tier {
    pub name: &'static str,
    /// How its drivers' names end.
    endings: &'static [&'static str],
    /// Whether such a CPU runs the hash driver of this name. Hashes have tiers of their own.
    runs_hash: fn(&str) -> bool,
    /// The bytes in a vector of its AES code.
    pub width: usize,
    /// The features to hide from OpenSSL and aws-lc, as the value of `OPENSSL_ia32cap`.
    pub hidden: Option<&'static str>,
    pub ipsec_mb: Architecture,
    /// ring cannot be held, but the best code that it has for this tier's rows needs no more.
    pub suits_ring: bool,
}

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ASSEMBLY: &[Tier] = &[
    Tier {
        name: "vaes-avx512", endings: &["-avx512"], width: 64, suits_ring: true,
        runs_hash: |_| true,
        hidden: None,
        ipsec_mb: Architecture::BEST,
    },
    Tier {
        name: "avx512vl", endings: &["-avx512vl"], width: 16, suits_ring: true,
        runs_hash: |name| !name.contains("shani") && !name.ends_with("avx512"),
        hidden: Some("~0x0:~0x60020200000"), // VAES, VPCLMULQDQ, IFMA and SHA
        ipsec_mb: Architecture { name: "avx512", extensions: false },
    },
    Tier {
        name: "vaes-avx2", endings: &["-avx2"], width: 32, suits_ring: true,
        runs_hash: |name| !name.contains("avx512"),
        hidden: Some("~0x0:~0xc0230000"), // AVX-512
        ipsec_mb: Architecture { name: "avx2", extensions: true },
    },
    Tier {
        name: "aesni-avx", endings: &["-aesni-avx"], width: 16, suits_ring: false,
        runs_hash: |name| !name.contains("shani") && !name.contains("avx512"),
        hidden: Some("~0x0:~0x600e0230000"), // and VAES, VPCLMULQDQ and SHA
        ipsec_mb: Architecture { name: "avx2", extensions: false },
    },
    Tier {
        name: "aesni", endings: &["-aesni", "-ssse3", "-sse42"], width: 16, suits_ring: false,
        runs_hash: |name| !name.contains("shani") && !name.contains("avx"),
        hidden: Some("~0x1000000000000000:~0x600e0230120"), // and AVX, AVX2 and BMI2
        ipsec_mb: Architecture { name: "sse", extensions: false },
    },
];

#[cfg(not(target_arch = "x86_64"))]
const ASSEMBLY: &[Tier] = &[Tier {
    name: "ce",
    endings: &["-ce", "-neon", "-armv8"],
    runs_hash: |_| true,
    ..GENERIC
}];

/// No peer is held to it.
const GENERIC: Tier = Tier {
    name: "generic",
    endings: &["-generic"],
    runs_hash: |name| name.ends_with("generic"),
    width: 0,
    hidden: None,
    ipsec_mb: Architecture::BEST,
    suits_ring: true,
};

impl Tier {
    /// Best first.
    pub fn all() -> impl DoubleEndedIterator<Item = &'static Self> {
        ASSEMBLY.iter().chain([&GENERIC])
    }

    /// The tier of the drivers whose names end in `name`.
    pub fn named(name: &str) -> Result<&'static Self> {
        match Self::all().find(|tier| tier.has(&format!("-{name}"))) {
            Some(tier) => Ok(tier),
            None => {
                let names: Vec<_> = Self::all().map(|tier| tier.name).collect();
                bail!("the tiers are {}", names.join(", "))
            }
        }
    }

    /// That of the GCM driver which this CPU gets.
    pub fn of_this_cpu() -> &'static Self {
        let name = best(AesGcm::drivers(), None).unwrap_or_default();
        Self::all().find(|tier| tier.has(name)).unwrap_or(&GENERIC)
    }

    /// The assembly tiers that this CPU runs, but would not choose.
    pub fn lower() -> impl Iterator<Item = &'static Self> {
        ASSEMBLY
            .iter()
            .filter(|tier| tier.is_chosen() == Some(false))
    }

    /// Whether a key takes it unforced, if this CPU runs it at all.
    pub fn is_chosen(&self) -> Option<bool> {
        let families = [AesGcm::drivers(), ChaCha20Poly1305::drivers()];
        families
            .into_iter()
            .find_map(|drivers| Some(best(drivers, Some(self))? == best(drivers, None)?))
    }

    /// The best of a hash's `drivers` that such a CPU would get, and that runs here.
    pub fn hash_driver(&self, drivers: &'static [Driver]) -> Option<&'static str> {
        let fits = |driver: &&Driver| driver.is_available() && (self.runs_hash)(driver.name());
        let best = drivers.iter().filter(fits).max_by_key(|it| it.priority());
        best.map(Driver::name)
    }

    fn has(&self, driver: &str) -> bool {
        self.endings.iter().any(|ending| driver.ends_with(ending))
    }
}

/// The best of `drivers` that runs here, and is in `tier` if there is one.
pub fn best(drivers: &'static [Driver], tier: Option<&Tier>) -> Option<&'static str> {
    let in_tier = |driver: &Driver| tier.is_none_or(|tier| tier.has(driver.name()));
    drivers
        .iter()
        .filter(|driver| driver.is_available() && in_tier(driver))
        .max_by_key(|driver| driver.priority())
        .map(Driver::name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_driver_is_in_exactly_one_tier() {
        let crc = kcrypt::Crc32c::drivers();
        for driver in [AesGcm::drivers(), ChaCha20Poly1305::drivers(), crc].concat() {
            let tiers = Tier::all().filter(|tier| tier.has(driver.name()));
            assert_eq!(tiers.count(), 1, "{}", driver.name());
        }
    }
}
