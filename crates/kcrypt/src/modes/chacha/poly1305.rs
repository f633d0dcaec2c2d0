//! ChaCha20-Poly1305 (RFC 8439, section 2.8).

use super::{each_piece, lanes};
use crate::budget::Budget;
use crate::buffers::Buffers;
use crate::drivers::tiers::chacha;
use crate::drivers::{
    BLOCK, Block, CHACHA_BLOCK, ChaChaDriver, ChaChaKey, OneShotDriver, Poly1305, chacha_iv,
    drivers_of, start_hash,
};
use crate::lanes::Queue;
use crate::modes::{
    AeadAlgorithm, BaseAead, Batch, EspTransform, FULL_TAG, Header, Limits, SaltedKey, mode, sized,
};
use crate::{Driver, Lengths};

/// The algorithm of [`ChaCha20Poly1305`](crate::ChaCha20Poly1305).
#[derive(Clone)]
pub struct ChaChaPoly(pub(super) ChaChaKey);

mode!(ChaChaPoly.0: ChaChaKey, "rfc7539(chacha20,poly1305)", "rfc7539-chacha20-poly1305", 32);

impl AeadAlgorithm for ChaChaPoly {
    type Nonce = [u8; 12];
}

impl BaseAead for ChaChaPoly {
    const LIMITS: Limits = Limits {
        // The text has blocks 1 to 2^32 - 1. Block 0 is the Poly1305 key.
        text: &Lengths::between(0, u32::MAX as u64 * CHACHA_BLOCK as u64),
        ..Limits::USUAL
    };
    const HAS_ONE_SHOT: bool = true;
    const FEWEST_IN_LANES: Option<usize> = Some(lanes::FEWEST);

    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        let (chacha, nonce, direction) = (&self.0, sized(header.nonce), header.direction());
        let lengths = [header.aad.len() as u64, text.len() as u64];
        let mut poly = Poly1305::UNKEYED;
        start_hash(chacha, budget.spend(0), nonce, &mut poly);
        header
            .aad
            .walk::<BLOCK>(budget, |simd, aad| chacha.absorb(simd, &mut poly, aad));
        each_piece(
            budget,
            chacha_iv(1, nonce),
            text.reborrow(),
            |simd, iv, piece| {
                chacha.crypt(simd, direction, iv, &mut poly, piece);
            },
        );
        poly.finish(lengths, tag);
    }

    #[inline]
    fn undo_open(&self, budget: &mut Budget<'_>, nonce: &[u8], _: &[u8], text: &mut Buffers<'_>) {
        let iv = chacha_iv(1, sized(nonce));
        each_piece(budget, iv, text.reborrow(), |simd, iv, piece| {
            self.0.xor(simd, iv, piece)
        });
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
        lanes::run_aeads(budget, queue);
    }
}

impl SaltedKey for ChaChaPoly {
    const ESP_ALGORITHM: &'static str = "rfc7539esp(chacha20,poly1305)";
    const ESP_DRIVERS: &'static [Driver] = drivers_of!(
        "rfc7539esp(chacha20,poly1305)",
        "rfc7539esp-chacha20-poly1305",
        chacha::Tier
    );
    const SALTED_KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[36]);
}

impl EspTransform for ChaChaPoly {
    const ESP_TAG_LENGTHS: &'static Lengths = FULL_TAG;
}
