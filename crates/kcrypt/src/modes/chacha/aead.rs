//! ChaCha20-Poly1305 (RFC 8439, section 2.8).

use super::each_piece;
use crate::algorithms::AeadAlgorithm;
use crate::budget::Budget;
use crate::buffers::Buffers;
use crate::drivers::tiers::chacha;
use crate::drivers::{
    BLOCK, Block, CHACHA_BLOCK, ChaChaDriver, Direction, OneShotDriver, Poly1305, chacha_iv,
    drivers_of, start_hash,
};
use crate::modes::esp::EspTransform;
use crate::modes::{AeadMode, FULL_TAG, Header, mode, sized};
use crate::{Driver, Error, Lengths};

mode! {
    /// The algorithm of [`ChaCha20Poly1305`](crate::ChaCha20Poly1305).
    ChaChaPoly(ChaChaKey): "rfc7539(chacha20,poly1305)", "rfc7539-chacha20-poly1305", 32
}

/// The text has blocks 1 to 2^32 - 1. Block 0 is the Poly1305 key.
const TEXT_LENGTHS: &Lengths = &Lengths::between(0, u32::MAX as u64 * CHACHA_BLOCK as u64);

impl ChaChaPoly {
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        header: &Header<'_>,
        text: Buffers<'_>,
        tag: &mut Block,
    ) {
        let (chacha, nonce) = (&self.0, sized(header.nonce));
        let lengths = [header.aad.len() as u64, text.len() as u64];
        let mut poly = Poly1305::UNKEYED;
        start_hash(chacha, budget.spend(0), nonce, &mut poly);
        header
            .aad
            .absorb::<BLOCK>(budget, |simd, aad| chacha.absorb(simd, &mut poly, aad));
        each_piece(budget, chacha_iv(1, nonce), text, |simd, iv, piece| {
            chacha.crypt(simd, direction, iv, &mut poly, piece);
        });
        poly.finish(lengths, tag);
    }
}

impl AeadAlgorithm for ChaChaPoly {
    type Nonce = [u8; 12];
}

impl AeadMode for ChaChaPoly {
    #[inline]
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(header.nonce.len(), const { &Lengths::one_of(&[12]) })?;
        Error::check_tag(header.tag_len, FULL_TAG)?;
        Error::check_text(text_len, TEXT_LENGTHS)
    }

    fn seal(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        tag: &mut Block,
    ) {
        self.crypt(budget, Direction::Encrypt, header, text, tag);
    }

    fn open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        _: &[u8],
        tag: &mut Block,
    ) {
        self.crypt(budget, Direction::Decrypt, header, text, tag);
    }

    fn undo_open(&self, budget: &mut Budget<'_>, header: &Header<'_>, text: Buffers<'_>, _: &[u8]) {
        let iv = chacha_iv(1, sized(header.nonce));
        each_piece(budget, iv, text, |simd, iv, piece| {
            self.0.xor(simd, iv, piece)
        });
    }

    #[inline]
    fn one_shot<'n>(
        &self,
        nonce: &'n [u8],
        _: &'n mut [u8; 12],
    ) -> Option<(&dyn OneShotDriver, &'n [u8; 12])> {
        Some((&self.0, nonce.try_into().ok()?))
    }
}

impl EspTransform for ChaChaPoly {
    const ESP_ALGORITHM: &'static str = "rfc7539esp(chacha20,poly1305)";
    const ESP_DRIVERS: &'static [Driver] = drivers_of!(
        "rfc7539esp(chacha20,poly1305)",
        "rfc7539esp-chacha20-poly1305",
        chacha::Tier
    );
    const SALTED_KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[36]);
    const ESP_TAG_LENGTHS: &'static Lengths = FULL_TAG;
}
