//! GCM (SP 800-38D).

mod gmac;
mod incremental;
mod lanes;
mod once;

pub use gmac::Gmac;
pub(crate) use incremental::GcmMessage;

use super::{
    AeadAlgorithm, BaseAead, Batch, EspTransform, FlatMessage, Header, Limits, SaltedKey, mode,
};
use crate::budget::Budget;
use crate::buffers::{Buffers, Input};
use crate::drivers::tiers::aes;
use crate::drivers::{
    BLOCK, Block, Direction, GcmDriver, GcmKey, GcmState, OneShotDriver, drivers_of,
};
use crate::lanes::Queue;
use crate::secret::Secret;
use crate::{Driver, Lengths};

/// The algorithm of [`AesGcm`](crate::AesGcm).
#[derive(Clone)]
pub struct Gcm(GcmKey);

mode!(Gcm.0: GcmKey, "gcm(aes)", "gcm-aes");

/// The hash takes lengths in bits, as 64-bit numbers.
const MAX_HASHED: u64 = u64::MAX / 8;
const SALTED_KEY_LENGTHS: &Lengths = &Lengths::one_of(&[20, 28, 36]);

impl Gcm {
    fn absorb(&self, budget: &mut Budget<'_>, hash: &mut Block, data: Input<'_>) {
        data.walk::<BLOCK>(budget, |simd, data| self.0.absorb(simd, hash, data));
    }

    fn crypt_text(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        state: &mut GcmState,
        text: &mut Buffers<'_>,
    ) {
        text.reborrow().walk::<BLOCK>(budget, |simd, text| {
            self.0.crypt(simd, direction, state, text)
        });
    }

    /// Writes the block J0 over the zeros in `counter`.
    fn first_counter(&self, budget: &mut Budget<'_>, nonce: &[u8], counter: &mut Block) {
        if let Ok(nonce) = nonce.try_into() {
            *counter = GcmState::first_counter(nonce);
        } else {
            self.absorb(budget, counter, Input::new(nonce));
            self.absorb(
                budget,
                counter,
                Input::new(&(nonce.len() as u128 * 8).to_be_bytes()),
            );
        }
    }
}

impl AeadAlgorithm for Gcm {
    type Nonce = [u8; 12];
}

impl BaseAead for Gcm {
    const LIMITS: Limits = Limits {
        nonce: &Lengths::between(1, MAX_HASHED),
        tag: &Lengths::one_of(&[4, 8, 12, 13, 14, 15, 16]),
        aad: &Lengths::between(0, MAX_HASHED),
        // Any longer, and the 32-bit counter would come round to the block that masks the tag.
        text: &Lengths::between(0, (1 << 36) - 32),
    };
    const HAS_ONE_SHOT: bool = true;
    const FEWEST_IN_LANES: Option<usize> = Some(lanes::FEWEST);

    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        let lengths = [header.aad.len() as u64, text.len() as u64];
        let mut first_counter = Secret::<BLOCK>::zeroed();
        self.first_counter(budget, header.nonce, &mut first_counter);
        let mut state = GcmState::start(&first_counter, header.nonce.len());
        self.absorb(budget, &mut state.hash, *header.aad);
        self.crypt_text(budget, header.direction(), &mut state, text);
        self.0.finish(
            budget.spend(0),
            &mut state.hash,
            &first_counter,
            lengths,
            tag,
        );
    }

    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: aes::Tier,
        key: &[u8],
        message: FlatMessage<'_>,
        tag: &mut Block,
    ) {
        once::crypt(budget, tier, key, message, tag);
    }

    #[inline]
    fn one_shot_driver(&self) -> Option<&impl OneShotDriver> {
        Some(&self.0)
    }

    #[inline(always)]
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        budget: &mut Budget<'_>,
        queue: &mut Queue<'_, B, B::Entry>,
    ) {
        lanes::run(budget, queue);
    }
}

impl SaltedKey for Gcm {
    const ESP_ALGORITHM: &'static str = "rfc4106(gcm(aes))";
    const ESP_DRIVERS: &'static [Driver] =
        drivers_of!("rfc4106(gcm(aes))", "rfc4106-gcm-aes", aes::Tier);
    const SALTED_KEY_LENGTHS: &'static Lengths = SALTED_KEY_LENGTHS;
}

impl EspTransform for Gcm {
    const ESP_TAG_LENGTHS: &'static Lengths = &Lengths::one_of(&[8, 12, 16]);
}
