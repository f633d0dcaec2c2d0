//! POLYVAL (RFC 8452) on its own.

use super::{Mode, opaque_debug, sized};
use crate::budget::SimdToken;
use crate::buffers::Input;
use crate::drivers::drivers_of;
use crate::drivers::primitives::{BLOCK, Block};
use crate::drivers::{Keyed, KeyedPolyval, POLYVAL, Setup};
use crate::keys::{Request, on_key_and_within};
use crate::{Driver, Error, Lengths};

/// The algorithm of [`Polyval`](crate::Polyval).
#[derive(Clone)]
pub struct PolyvalHash(KeyedPolyval);

opaque_debug!(PolyvalHash);

impl Mode for PolyvalHash {
    const ALGORITHM: &'static str = "polyval";
    const DRIVERS: &'static [Driver] = drivers_of!("polyval", "polyval", POLYVAL);
    const KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);
    const UNKEYED: Self = Self(Keyed::empty());

    fn set_key(&mut self, simd: SimdToken<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        self.0
            .set(Setup::select(POLYVAL, driver)?, simd, sized(key));
        Ok(())
    }
}

impl Request<'_, PolyvalHash> {
    pub(crate) fn absorb(self, hash: &mut Block, data: Input<'_>) -> Result<(), Error> {
        self.run(|polyval, budget| {
            data.absorb::<BLOCK>(budget, |simd, data| {
                polyval.0.get().absorb(simd, hash, data)
            });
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
