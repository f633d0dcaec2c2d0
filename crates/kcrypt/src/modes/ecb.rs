//! The bare block cipher.

use super::{CipherAlgorithm, CipherMode, mode};
use crate::Lengths;
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::{AesDriver, AesEncryptDriver, AesKey, BLOCK, Block, Direction};

/// The algorithm of [`RawAesEcb`](crate::RawAesEcb).
#[derive(Clone)]
pub struct Ecb(pub(crate) AesKey);

mode!(Ecb.0: AesKey, "ecb(aes)", "ecb-aes");

impl Ecb {
    #[inline]
    pub(crate) fn crypt_flat(&self, simd: SimdToken<'_>, direction: Direction, blocks: InOut<'_>) {
        crypt_blocks(&self.0, simd, direction, blocks);
    }
}

#[inline(always)]
pub(super) fn crypt_blocks(
    aes: &AesKey,
    simd: SimdToken<'_>,
    direction: Direction,
    blocks: InOut<'_>,
) {
    match direction {
        Direction::Encrypt => aes.ecb_encrypt(simd, blocks),
        Direction::Decrypt => aes.ecb_decrypt(simd, blocks),
    }
}

impl CipherAlgorithm for Ecb {
    type Iv = [u8; 0];
}

impl CipherMode for Ecb {
    const IV_LENGTHS: &'static Lengths = &Lengths::NONE;
    const TEXT_LENGTHS: &'static Lengths = &Lengths::multiple_of(BLOCK as u64);

    #[inline(always)]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        _: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        text.walk_blocks(budget, move |simd, blocks| {
            self.crypt_flat(simd, direction, blocks)
        });
        None
    }
}
