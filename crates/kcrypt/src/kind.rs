//! The kinds of algorithm.

use core::fmt;

/// Which interface a driver has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// [`Skcipher`](crate::registry::Skcipher).
    Skcipher,
    /// [`Aead`](crate::registry::Aead).
    Aead,
    /// [`Hash`](crate::registry::Hash).
    Hash,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Skcipher => "skcipher",
            Self::Aead => "aead",
            Self::Hash => "hash",
        })
    }
}
