//! What a user can learn about a driver: its names, its rank, and whether it runs here.

use kcrypt_core::cpu::{self, Features};

use super::tiers::Family;
use crate::Error;

/// One implementation of one algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driver {
    algorithm: &'static str,
    name: &'static str,
    priority: u32,
    requires: Features,
    flags: Flags,
}

impl Driver {
    /// Describes a synchronous driver that runs on every CPU.
    #[must_use]
    pub const fn new(algorithm: &'static str, name: &'static str, priority: u32) -> Self {
        Self {
            algorithm,
            name,
            priority,
            requires: Features::NONE,
            flags: Flags::NONE,
        }
    }

    /// The same driver, available only on CPUs with `features`.
    #[must_use]
    pub const fn requiring(self, features: Features) -> Self {
        Self {
            requires: self.requires.union(features),
            ..self
        }
    }

    /// The same driver, with `flags` added.
    #[must_use]
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self {
            flags: self.flags.union(flags),
            ..self
        }
    }

    /// The same driver under other names.
    #[must_use]
    pub(crate) const fn renamed(self, algorithm: &'static str, name: &'static str) -> Self {
        Self {
            algorithm,
            name,
            ..self
        }
    }

    /// The algorithm's name, such as `gcm(aes)`.
    #[must_use]
    pub const fn algorithm(&self) -> &'static str {
        self.algorithm
    }

    /// The driver's own name, such as `gcm-aes-vaes-avx2`.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its rank among the algorithm's drivers on this CPU; the highest available one is chosen.
    /// An AVX-512 driver ranks 1 on a CPU that lowers its clock for zmm registers.
    #[inline]
    #[must_use]
    pub fn priority(&self) -> u32 {
        let slows_clock = self.requires.contains(Features::AVX512F)
            && cpu::features().contains(Features::PREFER_YMM);
        if slows_clock { 1 } else { self.priority }
    }

    /// Its flags.
    #[must_use]
    pub const fn flags(&self) -> Flags {
        self.flags
    }

    /// The CPU features that it needs.
    #[inline]
    #[must_use]
    pub const fn requires(&self) -> Features {
        self.requires
    }

    /// The features that it needs and that this CPU lacks or the platform withholds.
    #[inline]
    #[must_use]
    pub fn missing_features(&self) -> Features {
        self.requires.difference(cpu::features())
    }

    /// Whether it runs on this CPU.
    #[inline]
    #[must_use]
    pub fn is_available(&self) -> bool {
        self.missing_features().is_empty()
    }

    /// The priority of its tier, whatever the CPU.
    #[inline]
    pub(crate) const fn base_priority(&self) -> u32 {
        self.priority
    }

    /// The one of an algorithm's `drivers` that ranks highest on this CPU.
    #[inline(always)]
    pub(crate) fn best_of(
        drivers: &'static [Self],
        algorithm: &'static str,
    ) -> Result<&'static Self, Error> {
        let available = drivers.iter().filter(|driver| driver.is_available());
        let best = available.max_by_key(|driver| driver.priority());
        best.ok_or(Error::NoDriverForCpu { algorithm })
    }

    #[inline]
    pub(crate) fn named(drivers: &'static [Self], name: &str) -> Result<&'static Self, Error> {
        let driver = drivers.iter().find(|driver| driver.name() == name);
        driver.ok_or(Error::NoSuchDriver)
    }

    /// One driver for each tier of a family.
    pub(crate) const fn each<F: Family, const N: usize>(
        algorithm: &'static str,
        names: &'static [Name; N],
    ) -> [Self; N] {
        let mut drivers = [Self::new(algorithm, "", 0); N];
        let mut index = 0;
        while index < N {
            let row = &F::ROWS[index];
            drivers[index] =
                Self::new(algorithm, names[index].as_str(), row.priority).requiring(row.requires);
            index += 1;
        }
        drivers
    }
}

/// Properties of a [`Driver`] that a lookup can filter on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(u32);

impl Flags {
    /// No flags.
    pub const NONE: Self = Self(0);
    /// A request may finish later, in another context. No built-in driver has this flag.
    pub const ASYNC: Self = Self(1);
    /// Meant to be wrapped by another driver, and hidden from ordinary lookups.
    pub const INTERNAL: Self = Self(2);

    /// The flags of both.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` are set.
    #[must_use]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A driver's name, joined from its mode's and its tier's at compile time.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    bytes: [u8; 47],
    len: u8,
}

impl Name {
    pub(crate) const fn each<F: Family, const N: usize>(stem: &str) -> [Self; N] {
        let mut names = [Self {
            bytes: [0; 47],
            len: 0,
        }
        .then(stem)
        .then("-"); N];
        let mut index = 0;
        while index < N {
            names[index] = names[index].then(F::ROWS[index].name);
            index += 1;
        }
        names
    }

    const fn then(mut self, text: &str) -> Self {
        let free = self.bytes.split_at_mut(self.len as usize).1;
        free.split_at_mut(text.len())
            .0
            .copy_from_slice(text.as_bytes());
        self.len += text.len() as u8;
        self
    }

    const fn as_str(&self) -> &str {
        match core::str::from_utf8(self.bytes.split_at(self.len as usize).0) {
            Ok(name) => name,
            Err(_) => panic!("a name is joined from strings"),
        }
    }
}

/// An algorithm's drivers: `STEM-TIER` for each tier of a [`Family`].
macro_rules! drivers_of {
    ($algorithm:literal, $stem:literal, $family:ty) => {{
        const COUNT: usize = <$family as $crate::drivers::tiers::Family>::ROWS.len();
        const NAMES: &[$crate::drivers::Name; COUNT] =
            &$crate::drivers::Name::each::<$family, COUNT>($stem);
        &const { $crate::Driver::each::<$family, COUNT>($algorithm, NAMES) }
    }};
}

pub(crate) use drivers_of;
