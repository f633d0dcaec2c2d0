//! GMAC: GCM with everything in the AAD.

use super::{AAD_LENGTHS, Gcm, SALTED_KEY_LENGTHS};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut, Pending};
use crate::drivers::tiers::aes;
use crate::drivers::{Block, GcmDriver, GcmState, drivers_of};
use crate::keys::{AfterBadTag, on_key_and_within};
use crate::modes::esp::EspTransform;
use crate::modes::{AeadMode, FULL_TAG, Header, Mode, opaque_debug, sized};
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesGmac`](crate::AesGmac).
#[derive(Clone)]
pub struct Gmac(Gcm);

opaque_debug!(Gmac);

impl Mode for Gmac {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "gmac(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("gmac(aes)", "gmac-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = Gcm::KEY_LENGTHS;
    const UNKEYED: Self = Self(Gcm::UNKEYED);

    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        self.0.set_key(simd, tier, key)
    }
}

on_key_and_within! {
    impl[] Gmac {
        /// Makes the tag of `data`. A nonce must never be used twice under one key.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        pub fn authenticate(&self, nonce: &[u8; 12], data: &[u8]) -> Result<[u8; 16], Error> {
            self.request().of_part(|gmac| &gmac.0).seal_flat(nonce, data, InOut::in_place(&mut []))
        }

        /// Checks the tag of `data`, in constant time.
        ///
        /// # Errors
        /// [`Error::BadTag`] and [`Error::SimdUnusable`].
        pub fn verify(&self, nonce: &[u8; 12], data: &[u8], tag: &[u8; 16]) -> Result<(), Error> {
            let gcm = self.request().of_part(|gmac| &gmac.0);
            gcm.open_flat(nonce, data, InOut::in_place(&mut []), tag, AfterBadTag::Wipe)
        }
    }
}

/// RFC 4543's view, for the registry: the text is copied, and hashed straight after the AAD.
impl AeadMode for Gmac {
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_aad(
            text_len.saturating_add(header.aad.len() as u64),
            AAD_LENGTHS,
        )
    }

    fn seal(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        tag: &mut Block,
    ) {
        let gcm = &self.0.0;
        let first_counter = GcmState::first_counter(sized(header.nonce));
        let mut state = GcmState::start(&first_counter);
        let mut absorb =
            |simd: SimdToken<'_>, blocks: &[u8]| gcm.absorb(simd, &mut state.hash, blocks);
        let mut pending = Pending::new();
        pending.feed(budget, header.aad, &mut absorb);
        pending.feed(budget, text.source(), &mut absorb);
        pending.flush(budget, &mut absorb);
        let hashed = header.aad.len() as u64 + text.len() as u64;
        gcm.finish(
            budget.spend(0),
            &mut state.hash,
            &first_counter,
            [hashed, 0],
            tag,
        );
        if !text.is_in_place() {
            text.crypt::<1>(budget, |_, piece| _ = piece.into_slice());
        }
    }

    fn open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        _: &[u8],
        tag: &mut Block,
    ) {
        self.seal(budget, header, text, tag);
    }
}

impl EspTransform for Gmac {
    const ESP_ALGORITHM: &'static str = "rfc4543(gcm(aes))";
    const ESP_DRIVERS: &'static [Driver] =
        drivers_of!("rfc4543(gcm(aes))", "rfc4543-gcm-aes", aes::Tier);
    const SALTED_KEY_LENGTHS: &'static Lengths = SALTED_KEY_LENGTHS;
    const ESP_TAG_LENGTHS: &'static Lengths = FULL_TAG;
}
