//! The calls of AES-KW and KWP.

use super::on_key_and_within;
use crate::modes::KeyWrap;
use crate::{Error, Key};

impl<const PADDED: bool> Key<KeyWrap<PADDED>> {
    /// The length of a key of `len` bytes once it is wrapped: the next multiple of 8, and 8 more.
    #[inline]
    #[must_use]
    pub const fn wrapped_len(len: usize) -> usize {
        KeyWrap::<PADDED>::wrapped_len(len)
    }
}

on_key_and_within! {
    impl[const PADDED: bool] KeyWrap<PADDED> {
        /// Wraps `key` into the start of `out`, and returns those [`wrapped_len`](Key::wrapped_len)
        /// bytes. The same key always gives the same bytes.
        ///
        /// # Errors
        /// [`Error::TextLength`] for the length of `key`, [`Error::BufferTooShort`] and
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn wrap<'o>(&self, key: &[u8], out: &'o mut [u8]) -> Result<&'o mut [u8], Error> {
            KeyWrap::<PADDED>::check_plaintext(key.len() as u64)?;
            let wrapped = start_of(out, KeyWrap::<PADDED>::wrapped_len(key.len()))?;
            self.request().run(|mode, budget| mode.wrap(budget, key, wrapped))?;
            Ok(wrapped)
        }

        /// Checks `wrapped`, in constant time, and returns the key in it. That lies at the start of
        /// `out`, which needs room for any padding too: 8 bytes fewer than `wrapped` has.
        ///
        /// # Errors
        /// [`Error::BadWrappedKey`], after which that much of `out` holds zeros;
        /// [`Error::TextLength`] for the length of `wrapped`, [`Error::BufferTooShort`] and
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn unwrap<'o>(&self, wrapped: &[u8], out: &'o mut [u8]) -> Result<&'o mut [u8], Error> {
            KeyWrap::<PADDED>::check_wrapped(wrapped.len() as u64)?;
            let padded = start_of(out, wrapped.len() - 8)?;
            let len = self.request().run(|mode, budget| mode.unwrap(budget, wrapped, padded))?;
            Ok(&mut padded[..len.ok_or(Error::BadWrappedKey)?])
        }
    }
}

#[inline]
fn start_of(buffer: &mut [u8], needed: usize) -> Result<&mut [u8], Error> {
    let got = buffer.len();
    let too_short = Error::BufferTooShort { got, needed };
    buffer.get_mut(..needed).ok_or(too_short)
}
