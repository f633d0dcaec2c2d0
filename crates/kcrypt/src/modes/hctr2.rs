//! HCTR2 (Crowley, Huckleberry and Biggers, 2021): a wide-block cipher from XCTR and POLYVAL.

use super::ctr::Counter;
use super::{CipherAlgorithm, CipherMode, Mode, opaque_debug};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesDriver, AesEncryptDriver, AesKey, AesKeyBytes, BLOCK, Block, Direction, PolyvalDriver,
    PolyvalKey, Primitive, drivers_of, xor,
};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesHctr2`](crate::AesHctr2).
#[derive(Clone)]
pub struct Hctr2 {
    aes: AesKey,
    polyval: PolyvalKey,
    /// L in the paper.
    iv_mask: Secret<BLOCK>,
}

opaque_debug!(Hctr2);

impl Mode for Hctr2 {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "hctr2(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("hctr2(aes)", "hctr2-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = AesKeyBytes::LENGTHS;
    const UNKEYED: Self = Self {
        aes: Primitive::UNSET,
        polyval: Primitive::UNSET,
        iv_mask: Secret::zeroed(),
    };

    #[inline]
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        self.aes.set(simd, tier, AesKeyBytes::new(key)?);
        let aes = &self.aes;
        let mut hash_key = Secret::<BLOCK>::zeroed();
        aes.ecb_encrypt(simd, InOut::in_place(&mut *hash_key));
        self.polyval.set(simd, tier, &hash_key);
        aes.ecb_encrypt(simd, InOut::block(&1u128.to_le_bytes(), &mut self.iv_mask));
        Ok(())
    }
}

impl Hctr2 {
    #[inline(always)]
    fn absorb(&self, budget: &mut Budget<'_>, hash: &mut Block, data: Input<'_>) {
        let polyval = &self.polyval;
        data.walk_blocks(budget, move |simd, data| polyval.absorb(simd, hash, data));
    }

    #[inline(never)]
    fn crypt_flat(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        text: InOut<'_>,
    ) {
        // Always true, but knowing it makes the first block's copies plain moves.
        if text.len() >= BLOCK {
            self.crypt_any(budget, direction, tweak, Buffers::from_flat(text));
        }
    }

    #[inline(never)]
    fn crypt_scattered(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        text: Buffers<'_>,
    ) {
        self.crypt_any(budget, direction, tweak, text);
    }

    /// Compiled twice, so that a flat text pays nothing for walking.
    #[inline(always)]
    fn crypt_any(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        mut text: Buffers<'_>,
    ) {
        let (aes, partial) = (&self.aes, text.len() % BLOCK);
        let mut secrets = Secret::<{ 5 * BLOCK }>::zeroed();
        let [input_hash, output_hash, padding_hash, before, after] = secrets.as_chunks_mut().0
        else {
            unreachable!("there are five blocks")
        };
        text.source().copy_to(budget, before);

        let domain = 2 * 8 * tweak.len() as u128 + 2 + u128::from(partial > 0);
        self.absorb(budget, input_hash, Input::new(&domain.to_le_bytes()));
        self.absorb(budget, input_hash, Input::new(tweak));
        *output_hash = *input_hash;
        // A partial block is padded with a 1. The hash is linear, so that is hashed apart, once.
        if partial > 0 {
            self.absorb(
                budget,
                padding_hash,
                Input::new(&ONE_HOT[BLOCK - partial..][..BLOCK]),
            );
        }

        let bulk = text.after(budget, BLOCK);
        self.absorb(budget, input_hash, bulk.source());
        *before = xor(&xor(before, padding_hash), input_hash);
        let (simd, first_block) = (budget.spend(BLOCK), InOut::block(before, after));
        match direction {
            Direction::Encrypt => aes.ecb_encrypt(simd, first_block),
            Direction::Decrypt => aes.ecb_decrypt(simd, first_block),
        }

        let iv = before;
        *iv = xor(&xor(iv, &self.iv_mask), after);
        let polyval = &self.polyval;
        Counter::xctr(iv).each_run(
            budget,
            bulk,
            #[inline(always)]
            |simd, mut counter, run| {
                let counter = counter.count().to_le_bytes();
                aes.ctr_le32_and_absorb(simd, &counter, iv, run, polyval, output_hash);
            },
        );
        *after = xor(&xor(after, padding_hash), output_hash);
        text.store(budget, after);
    }
}

/// Any block of this has a single 1.
static ONE_HOT: [u8; 2 * BLOCK] = {
    let mut bytes = [0; 2 * BLOCK];
    bytes[BLOCK] = 1;
    bytes
};

impl CipherAlgorithm for Hctr2 {
    type Iv = [u8];
}

impl CipherMode for Hctr2 {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[32]);
    const TEXT_LENGTHS: &'static Lengths = &Lengths::between(BLOCK as u64, u64::MAX);

    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        mut text: Buffers<'_>,
    ) -> Option<Block> {
        match text.flat() {
            Some(text) => self.crypt_flat(budget, direction, tweak, text),
            None => self.crypt_scattered(budget, direction, tweak, text),
        }
        None
    }
}
