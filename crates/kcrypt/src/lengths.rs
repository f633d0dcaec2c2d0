//! Sets of accepted lengths.

use core::fmt;

/// The lengths, in bytes, that an algorithm accepts for one of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lengths(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    OneOf(&'static [usize]),
    Between { min: u64, max: u64 },
    MultipleOf(u64),
}

impl Lengths {
    /// Only zero: the input does not exist.
    pub const NONE: Self = Self::one_of(&[0]);
    /// Any length.
    pub const ANY: Self = Self::between(0, u64::MAX);

    /// Exactly these lengths.
    #[must_use]
    pub const fn one_of(lengths: &'static [usize]) -> Self {
        Self(Set::OneOf(lengths))
    }

    /// From `min` to `max`, both included.
    #[must_use]
    pub const fn between(min: u64, max: u64) -> Self {
        Self(Set::Between { min, max })
    }

    /// Any whole number of blocks of this size.
    #[must_use]
    pub const fn multiple_of(block: u64) -> Self {
        Self(Set::MultipleOf(block))
    }

    /// Whether `len` is accepted.
    #[inline]
    #[must_use]
    pub fn contains(&self, len: u64) -> bool {
        match self.0 {
            Set::OneOf(lengths) => lengths.iter().any(|&accepted| accepted as u64 == len),
            Set::Between { min, max } => (min..=max).contains(&len),
            Set::MultipleOf(block) => len.is_multiple_of(block),
        }
    }
}

impl fmt::Display for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Set::OneOf([]) => f.write_str("no length"),
            Set::OneOf([only]) => write!(f, "{only}"),
            Set::OneOf([first, middle @ .., last]) => {
                write!(f, "{first}")?;
                middle.iter().try_for_each(|len| write!(f, ", {len}"))?;
                write!(f, " or {last}")
            }
            Set::Between { min, max: u64::MAX } => write!(f, "at least {min}"),
            Set::Between { min: 0, max } => write!(f, "at most {max}"),
            Set::Between { min, max } => write!(f, "{min} to {max}"),
            Set::MultipleOf(block) => write!(f, "a multiple of {block}"),
        }
    }
}
