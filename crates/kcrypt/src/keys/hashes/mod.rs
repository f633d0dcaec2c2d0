//! Hashes, HMAC and key derivation. None is ever refused: without a section it runs scalar.

#![expect(private_bounds, reason = "the bounds name a hash's sealed parts")]

mod aliases;
mod derive;
mod hasher;
mod hmac;

pub use aliases::*;
pub use derive::{Hkdf, Pbkdf2};
pub use hasher::Hasher;
pub use hmac::{Hmac, HmacHasher};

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

/// Clones, wipes and prints each type as its one field does.
macro_rules! like_their_field {
    ($($name:ident),+) => {$(
        impl<H: HashFunction> Clone for $name<H> {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }

            /// Leaves no copy of the key behind.
            #[inline]
            fn clone_from(&mut self, source: &Self) {
                self.0.clone_from(&source.0);
            }
        }

        impl<H: HashFunction> zeroize::ZeroizeOnDrop for $name<H> {}

        impl<H: HashFunction> core::fmt::Debug for $name<H> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("driver", &self.driver().name())
                    .finish_non_exhaustive()
            }
        }
    )+};
}

use like_their_field;
