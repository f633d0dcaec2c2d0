//! The table of CRC32C drivers. They have no key to set up, so choosing one needs no section.

use kcrypt_core::cpu::{self, Features};
use kcrypt_core::fpu::EntryCost;

use super::primitives::crc32c::{BreakEven, Crc32c};
use crate::{Driver, Error};

/// A line of the table. Its code may be called only on a CPU that has its driver's features.
pub(super) struct Line {
    pub(super) driver: Driver,
    pub(super) break_even: BreakEven,
    pub(super) code: &'static dyn Crc32c,
}

/// Best tier first. The last runs everywhere.
const TABLE: &[Line] = &[
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    super::x86_64::crc32c::AVX512,
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    super::x86_64::crc32c::AVX2,
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    super::x86_64::crc32c::SSE42,
    #[cfg(all(
        target_arch = "aarch64",
        target_endian = "little",
        target_pointer_width = "64",
        not(miri)
    ))]
    super::aarch64::crc32c::ARMV8,
    GENERIC,
];

const GENERIC: Line = Line {
    driver: Driver::new("crc32c", "crc32c-generic", 100),
    break_even: BreakEven::NEVER,
    code: &super::generic::crc32c::Shifts,
};

pub(crate) const DRIVERS: &[Driver] = &{
    let mut drivers = [GENERIC.driver; TABLE.len()];
    let mut line = 0;
    while line < TABLE.len() {
        drivers[line] = TABLE[line].driver;
        line += 1;
    }
    drivers
};

/// A line whose features this CPU has.
#[derive(Clone, Copy)]
pub(crate) struct Engine(&'static Line);

impl Engine {
    /// The line that [`Driver::priority`] ranks highest here. This runs for every checksum, so it
    /// is written to fold to a few tests of one word.
    #[inline]
    pub(crate) fn best() -> Self {
        let mut features = cpu::features();
        if features.contains(Features::PREFER_YMM) {
            features = features.difference(Features::AVX512F);
        }
        let line = TABLE
            .iter()
            .find(|line| features.contains(line.driver.requires()));
        Self(line.unwrap_or(&GENERIC))
    }

    /// The line of `driver`'s tier.
    pub(crate) fn select(driver: &Driver) -> Result<Self, Error> {
        let line = TABLE
            .iter()
            .find(|line| line.driver.base_priority() == driver.base_priority());
        let line = line.ok_or(Error::NoSuchDriver)?;
        Error::check_features(line.driver.missing_features()).map(|()| Self(line))
    }

    #[inline]
    pub(crate) fn driver(self) -> &'static Driver {
        &self.0.driver
    }

    #[inline]
    pub(crate) fn get(self) -> &'static dyn Crc32c {
        self.0.code
    }

    /// Whether vector registers save more on `len` bytes than a section of this cost takes.
    #[inline]
    pub(crate) fn repays(self, cost: EntryCost, len: usize) -> bool {
        match cost {
            EntryCost::Free => len >= self.0.break_even.free,
            EntryCost::Moves => len >= self.0.break_even.moves,
            EntryCost::FullSave => len >= self.0.break_even.full_save,
            _ => false,
        }
    }
}
