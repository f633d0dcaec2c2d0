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
//! A mode from another crate also runs on [`Aes128`] and its siblings, but the types here that do
//! a whole mode open one section for a call, not one for each few blocks.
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

#[inline]
#[track_caller]
fn or_panic<T>(result: Result<T, crate::Error>) -> T {
    result.unwrap_or_else(|error| panic!("kcrypt: {error}"))
}
