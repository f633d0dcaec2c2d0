//! Types for the traits of [`cipher`] 0.5, under the names that RustCrypto's crates use.
//!
//! ```
//! use kcrypt::cipher_0_5::Aes128Ctr;
//! use kcrypt::cipher_0_5::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
//!
//! let mut ctr = Aes128Ctr::new(&[7; 16].into(), &[0; 16].into());
//! let mut text = *b"attack at dawn";
//! ctr.apply_keystream(&mut text);
//! ctr.seek(10);
//! ctr.apply_keystream(&mut text[10..]);
//! assert_eq!(&text[10..], b"dawn");
//! ```
//!
//! A call opens one section, and a padded one a second for its last block. A mode from another
//! crate also runs on [`Aes128`] and its siblings, but opens a section for every 32 blocks, or for
//! every block if the mode is serial.
//!
//! # Panics
//! These traits have no way to fail, so key set-up and every operation panic where a
//! [`Key`](crate::Key) would return [`SimdUnusable`](crate::Error::SimdUnusable) or
//! [`NoDriverForCpu`](crate::Error::NoDriverForCpu). Code that may run where SIMD is unusable
//! should use kcrypt's own types.

mod blocks;
mod streams;

pub use blocks::*;
pub use cipher;
pub use streams::*;

/// Implements what every type here has, with `$algorithm` as its name in RustCrypto's terms.
macro_rules! common_traits {
    ($name:ident, $($algorithm:expr),+) => {
        $crate::modes::opaque_debug!($name);

        impl zeroize::ZeroizeOnDrop for $name {}

        impl cipher::AlgorithmName for $name {
            fn write_alg_name(f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(concat!($($algorithm),+))
            }
        }
    };
}

use common_traits;

#[inline]
#[track_caller]
fn or_panic<T>(result: Result<T, crate::Error>) -> T {
    result.unwrap_or_else(|error| panic!("kcrypt: {error}"))
}
