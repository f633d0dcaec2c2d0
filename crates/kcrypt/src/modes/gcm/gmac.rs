//! GMAC: GCM with everything in the AAD.

use super::{Gcm, SALTED_KEY_LENGTHS};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, Pending};
use crate::drivers::tiers::aes;
use crate::drivers::{Block, GcmDriver, GcmState, drivers_of};
use crate::modes::{BaseAead, EspTransform, FULL_TAG, Header, Limits, SaltedKey, mode, sized};
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesGmac`](crate::AesGmac).
#[derive(Clone)]
pub struct Gmac(pub(crate) Gcm);

mode!(Gmac.0: mode Gcm, "gmac(aes)", "gmac-aes");

/// RFC 4543's view, for the registry: the text is copied, and hashed straight after the AAD.
impl BaseAead for Gmac {
    const LIMITS: Limits = Limits::USUAL;

    #[inline]
    fn check_payload(_: usize, aad_len: u64, text_len: u64) -> Result<(), Error> {
        Error::check_aad(aad_len.saturating_add(text_len), Gcm::LIMITS.aad)
    }

    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        let gcm = &self.0.0;
        let first_counter = GcmState::first_counter(sized(header.nonce));
        let mut state = GcmState::start(&first_counter, header.nonce.len());
        let mut absorb =
            |simd: SimdToken<'_>, blocks: &[u8]| gcm.absorb(simd, &mut state.hash, blocks);
        let mut pending = Pending::new();
        pending.feed(budget, *header.aad, &mut absorb);
        pending.feed(budget, text.source(), &mut absorb);
        pending.flush(budget, &mut absorb);
        let lengths = [header.aad.len() as u64 + text.len() as u64, 0];
        gcm.finish(
            budget.spend(0),
            &mut state.hash,
            &first_counter,
            lengths,
            tag,
        );
        if !text.is_in_place() {
            text.reborrow()
                .walk::<1>(budget, |_, piece| _ = piece.into_slice());
        }
    }
}

impl SaltedKey for Gmac {
    const ESP_ALGORITHM: &'static str = "rfc4543(gcm(aes))";
    const ESP_DRIVERS: &'static [Driver] =
        drivers_of!("rfc4543(gcm(aes))", "rfc4543-gcm-aes", aes::Tier);
    const SALTED_KEY_LENGTHS: &'static Lengths = SALTED_KEY_LENGTHS;
}

impl EspTransform for Gmac {
    const ESP_TAG_LENGTHS: &'static Lengths = FULL_TAG;
}
