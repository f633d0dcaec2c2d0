//! The calls of POLYVAL.

use super::on_key_and_within;
use crate::Error;
use crate::buffers::Input;
use crate::drivers::BLOCK;
use crate::modes::PolyvalHash;

on_key_and_within! {
    impl[] PolyvalHash {
        /// Hashes `data`, padded with zeros to whole blocks.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn hash(&self, data: &[u8]) -> Result<[u8; 16], Error> {
            let mut hash = [0; BLOCK];
            self.update_padded(&mut hash, data).map(|()| hash)
        }

        /// Continues `hash`, which starts as zeros, over `data` padded with zeros to whole blocks.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn update_padded(&self, hash: &mut [u8; 16], data: &[u8]) -> Result<(), Error> {
            self.request().run(|polyval, budget| polyval.absorb(budget, hash, Input::new(data)))
        }
    }
}
