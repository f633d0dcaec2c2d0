//! Hashes, HMAC and key derivation. None is ever refused: without a section it runs scalar.

#![expect(private_bounds, reason = "the bounds name a hash's sealed parts")]

mod aliases;
mod derive;
mod hasher;
mod hmac;

pub use aliases::*;
pub use derive::{Hkdf, Pbkdf2};
pub use hasher::Hasher;
pub use hmac::Hmac;

/// Whether two secrets are the same, in a time that depends only on their lengths.
///
/// ```
/// assert!(kcrypt::constant_time_eq(b"token", b"token"));
/// assert!(!kcrypt::constant_time_eq(b"token", b"tok"));
/// ```
#[doc(alias("verify_slices_are_equal", "ct_eq", "crypto_memneq"))]
#[inline]
#[must_use]
pub fn constant_time_eq(a: &[u8], b: &[u8]) -> bool {
    crate::secret::equal(a, b)
}
