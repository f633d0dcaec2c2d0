//! POLYVAL (RFC 8452) on its own.

use crate::Error;
use crate::buffers::Input;
use crate::drivers::{BLOCK, Block, PolyvalDriver};
use crate::keys::{Request, on_key_and_within};
use crate::modes::mode;

mode! {
    /// The algorithm of [`Polyval`](crate::Polyval).
    PolyvalHash(PolyvalKey): "polyval", "polyval", 16
}

impl Request<'_, PolyvalHash> {
    pub(crate) fn absorb(self, hash: &mut Block, data: Input<'_>) -> Result<(), Error> {
        self.run(|polyval, budget| {
            data.absorb::<BLOCK>(budget, |simd, data| polyval.0.absorb(simd, hash, data));
        })
    }
}

on_key_and_within! {
    impl[] PolyvalHash {
        /// Hashes `data`, padded with zeros to whole blocks.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        pub fn hash(&self, data: &[u8]) -> Result<[u8; 16], Error> {
            let mut hash = [0; BLOCK];
            self.update_padded(&mut hash, data).map(|()| hash)
        }

        /// Continues `hash`, which starts as zeros, over `data` padded with zeros to whole blocks.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        pub fn update_padded(&self, hash: &mut [u8; 16], data: &[u8]) -> Result<(), Error> {
            self.request().absorb(hash, Input::new(data))
        }
    }
}
