//! The emulated CPUs, and the drivers that must run on each.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

/// A CPU as QEMU names it, and for each family the tiers above `generic` that run there, best first.
pub struct Model {
    pub cpu: &'static str,
    aes: Tiers,
    chacha: Tiers,
    crc: Tiers,
    /// SHA-1, SHA-256, SHA-512 and BLAKE2s.
    hashes: [Tiers; 4],
}

type Tiers = &'static [&'static str];

const fn model(cpu: &'static str, aes: Tiers, chacha: Tiers, crc: Tiers) -> Model {
    Model {
        cpu,
        aes,
        chacha,
        crc,
        // On x86, BLAKE2s needs what ChaCha20's lowest tier does.
        hashes: [&[], &[], &[], if chacha.is_empty() { &[] } else { SSSE3 }],
    }
}

const SSSE3: Tiers = &["ssse3"];
const AVX2: Tiers = &["avx2"];
const CE: Tiers = &["ce"];

pub const WESTMERE: Model = model("Westmere", &["aesni"], &["ssse3"], &["sse42"]);

const WITH_AVX: Tiers = &["aesni-avx", "aesni"];

pub const X86: &[Model] = &[
    model("Nehalem", &[], &["ssse3"], &["sse42"]),
    WESTMERE,
    model("SandyBridge", WITH_AVX, &["ssse3"], &["sse42"]),
    model("Haswell", WITH_AVX, &["avx2", "ssse3"], &["sse42"]).hashing([AVX2, AVX2, AVX2, SSSE3]),
    // It has VAES, but not VPCLMULQDQ.
    model("max", WITH_AVX, &["avx2", "ssse3"], &["sse42"]).hashing([
        &["shani-avx2", "shani", "avx2"],
        &["shani", "avx2"],
        AVX2,
        SSSE3,
    ]),
];

/// CPUs with no more than a tier asks for, where QEMU faults on any other instruction; and two
/// whose CPUID offers AVX2, but without BMI2 or without the OS having enabled it.
pub const X86_WEAKEST: &[Model] = &[
    model("qemu64", &[], &[], &[]),
    model("Conroe", &[], &["ssse3"], &[]),
    model("Westmere,-sse4.2,-popcnt", &["aesni"], &["ssse3"], &[]),
    model("Nehalem,+sha-ni", &[], &["ssse3"], &["sse42"]).hashing([
        &["shani"],
        &["shani"],
        &[],
        SSSE3,
    ]),
    model("Haswell,-bmi2", WITH_AVX, &["ssse3"], &["sse42"]).hashing([AVX2, &[], &[], SSSE3]),
    model("Haswell,-xsave", &["aesni"], &["ssse3"], &["sse42"]),
];

/// Armv8.0, so any later instruction faults.
pub const CORTEX_A53: Model =
    model("cortex-a53", &["ce"], &["neon"], &["armv8"]).hashing([CE, CE, &[], &[]]);
pub const ARM_MAX: Model = Model {
    cpu: "max",
    ..CORTEX_A53.hashing([CE, CE, CE, &[]])
};

/// The G4.
pub const POWERPC: Model = model("7400", &[], &[], &[]);

/// An empty or cut-off report must not pass.
const REQUIRED: [&str; 13] = [
    "gcm-aes",
    "xts-aes",
    "ctr-aes",
    "xctr-aes",
    "cbc-aes",
    "ecb-aes",
    "polyval",
    "chacha20",
    "crc32c",
    "sha1",
    "sha256",
    "sha512",
    "blake2s-256",
];

impl Model {
    const fn hashing(self, hashes: [Tiers; 4]) -> Self {
        Self { hashes, ..self }
    }

    /// The drivers of the algorithm whose drivers' names start with `stem`, best first.
    fn drivers(&self, stem: &str) -> impl Iterator<Item = String> {
        let tiers = match stem.trim_start_matches("hmac-") {
            "crc32c" => self.crc,
            "sha1" => self.hashes[0],
            "sha224" | "sha256" => self.hashes[1],
            "sha384" | "sha512" | "sha512-256" => self.hashes[2],
            "blake2s-256" => self.hashes[3],
            _ if stem.contains("chacha") => self.chacha,
            _ => self.aes,
        };
        tiers
            .iter()
            .chain(&["generic"])
            .map(move |tier| format!("{stem}-{tier}"))
    }

    /// Checks that the probe's report lists exactly the expected drivers, and sums it up.
    pub fn check_report(&self, report: &str) -> Result<String> {
        let is_verdict = |line: &&str| line.starts_with("chosen ") || line.starts_with("passed ");
        let reported: BTreeSet<_> = report
            .lines()
            .filter(is_verdict)
            .map(String::from)
            .collect();
        let mut expected = BTreeSet::new();
        for stem in stems(report).chain(REQUIRED) {
            for (rank, driver) in self.drivers(stem).enumerate() {
                let verdict = if rank == 0 { "chosen" } else { "passed" };
                expected.insert(format!("{verdict} {driver}"));
            }
        }
        ensure!(
            reported == expected,
            "on {}, expected {:?} but got {:?}",
            self.cpu,
            Vec::from_iter(expected.difference(&reported)),
            Vec::from_iter(reported.difference(&expected)),
        );
        let chosen = ["gcm-aes", "chacha20", "crc32c"].map(|stem| self.drivers(stem).next());
        let chosen = Vec::from_iter(chosen.into_iter().flatten()).join(", ");
        Ok(format!("{} drivers pass; chose {chosen}", reported.len()))
    }

    /// Checks that, for each algorithm in a list of drivers that ran, all the expected ones did.
    pub fn check_all_ran(&self, drivers: &str) -> Result<()> {
        ensure!(
            stems(drivers).next().is_some(),
            "no driver ran on {}",
            self.cpu
        );
        for driver in stems(drivers).flat_map(|stem| self.drivers(stem)) {
            let ran = drivers.split_whitespace().any(|name| name == driver);
            ensure!(ran, "{driver} did not run on {}", self.cpu);
        }
        Ok(())
    }
}

/// Every algorithm has a generic driver, and its others are named like it.
fn stems(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .filter_map(|word| word.strip_suffix("-generic"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arm_report() -> String {
        let lines = REQUIRED.map(|stem| {
            let tier = match stem {
                "chacha20" => "neon",
                "crc32c" => "armv8",
                "sha512" | "blake2s-256" => return format!("chosen {stem}-generic\n"),
                _ => "ce",
            };
            format!("chosen {stem}-{tier}\npassed {stem}-generic\n")
        });
        lines.concat()
    }

    #[test]
    fn a_report_must_match_exactly() {
        let report = arm_report();
        CORTEX_A53.check_report(&report).unwrap();
        for wrong in [
            report.replace("chosen xts-aes-ce\n", ""),
            report.replace("chosen xts-aes-ce", "passed xts-aes-ce"),
            report.replace("chosen xts-aes-ce\npassed xts-aes-generic\n", ""),
            report.clone() + "passed xts-aes-sve\n",
            String::new(),
        ] {
            let error = CORTEX_A53.check_report(&wrong).unwrap_err().to_string();
            assert!(error.contains("xts-aes"), "{error}");
        }
    }

    #[test]
    fn vectors_must_reach_every_tier() {
        CORTEX_A53
            .check_all_ran("gcm-aes-ce gcm-aes-generic")
            .unwrap();
        assert!(CORTEX_A53.check_all_ran("gcm-aes-generic").is_err());
        assert!(CORTEX_A53.check_all_ran("").is_err());
    }
}
