//! HCTR2 (Crowley, Huckleberry and Biggers, 2021): a wide-block cipher from XCTR and POLYVAL.

use super::ctr::Counter;
use super::ecb::crypt_blocks;
use super::{CipherAlgorithm, CipherMode, Mode, aes_key, crypt_with_whole_key, opaque_debug};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesEncryptDriver, AesEncryptKey, AesKey, AesKeyBytes, BLOCK, Block, CompactPolyvalKey,
    Direction, PolyvalDriver, PolyvalKey, Primitive, drivers_of, xor,
};
use crate::secret::Secret;
use crate::target::inline_unless_bare_metal;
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
        let mut hash_key = Secret::<BLOCK>::zeroed();
        derive(&self.aes, simd, &mut hash_key, &mut self.iv_mask);
        self.polyval.set(simd, tier, &hash_key);
        Ok(())
    }
}

#[inline(always)]
fn derive(
    aes: &impl AesEncryptDriver,
    simd: SimdToken<'_>,
    hash_key: &mut Block,
    iv_mask: &mut Block,
) {
    aes.ecb_encrypt(simd, InOut::block(&[0; BLOCK], hash_key));
    aes.ecb_encrypt(simd, InOut::block(&1u128.to_le_bytes(), iv_mask));
}

impl Hctr2 {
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

    inline_unless_bare_metal!(
        fn crypt_once_with_whole_key(
            budget: &mut Budget<'_>,
            tier: aes::Tier,
            key: &[u8],
            direction: Direction,
            tweak: &[u8],
            text: InOut<'_>,
        ) {
            crypt_with_whole_key::<Self>(budget, tier, key, direction, tweak, text);
        }
    );
}

/// The keyed steps of the mode, and the mode over them.
trait Steps {
    fn iv_mask(&self) -> &Block;

    fn hash(&self, simd: SimdToken<'_>, hash: &mut Block, data: &[u8]);

    fn crypt_block(&self, simd: SimdToken<'_>, direction: Direction, block: InOut<'_>);

    /// XCTR from `counter`, and then [`Self::hash`] over its output.
    fn xctr_and_hash(
        &self,
        simd: SimdToken<'_>,
        counter: &Block,
        iv: &Block,
        text: InOut<'_>,
        hash: &mut Block,
    );

    #[inline(always)]
    fn absorb(&self, budget: &mut Budget<'_>, hash: &mut Block, data: Input<'_>) {
        data.walk_blocks(
            budget,
            #[inline(always)]
            move |simd, data| self.hash(simd, hash, data),
        );
    }

    /// Compiled again for a flat text, which so pays nothing for walking.
    #[inline(always)]
    fn crypt_any(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        mut text: Buffers<'_>,
    ) {
        let partial = text.len() % BLOCK;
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
        self.crypt_block(budget.spend(BLOCK), direction, InOut::block(before, after));

        let iv = before;
        *iv = xor(&xor(iv, self.iv_mask()), after);
        Counter::xctr(iv).each_run(
            budget,
            bulk,
            #[inline(always)]
            |simd, mut counter, run| {
                let counter = counter.count().to_le_bytes();
                self.xctr_and_hash(simd, &counter, iv, run, output_hash);
            },
        );
        *after = xor(&xor(after, padding_hash), output_hash);
        text.store(budget, after);
    }
}

impl Steps for Hctr2 {
    #[inline(always)]
    fn iv_mask(&self) -> &Block {
        &self.iv_mask
    }

    #[inline(always)]
    fn hash(&self, simd: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        self.polyval.absorb(simd, hash, data);
    }

    #[inline(always)]
    fn crypt_block(&self, simd: SimdToken<'_>, direction: Direction, block: InOut<'_>) {
        crypt_blocks(&self.aes, simd, direction, block);
    }

    #[inline(always)]
    fn xctr_and_hash(
        &self,
        simd: SimdToken<'_>,
        counter: &Block,
        iv: &Block,
        text: InOut<'_>,
        hash: &mut Block,
    ) {
        (self.aes).ctr_le32_and_absorb(simd, counter, iv, text, &self.polyval, hash);
    }
}

/// A key for where stack is short. Each step sets up only what it needs, and wipes it again.
struct InTurns<'k> {
    tier: aes::Tier,
    key: AesKeyBytes<'k>,
    hash_key: &'k Block,
    iv_mask: &'k Block,
}

impl Steps for InTurns<'_> {
    #[inline]
    fn iv_mask(&self) -> &Block {
        self.iv_mask
    }

    #[inline]
    fn hash(&self, simd: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        CompactPolyvalKey::with_key(simd, self.tier, self.hash_key, |polyval| {
            polyval.absorb(simd, hash, data);
        });
    }

    #[inline]
    fn crypt_block(&self, simd: SimdToken<'_>, direction: Direction, block: InOut<'_>) {
        AesKey::with_key(simd, self.tier, self.key, |aes| {
            crypt_blocks(aes, simd, direction, block)
        });
    }

    #[inline]
    fn xctr_and_hash(
        &self,
        simd: SimdToken<'_>,
        counter: &Block,
        iv: &Block,
        mut text: InOut<'_>,
        hash: &mut Block,
    ) {
        AesEncryptKey::with_key(simd, self.tier, self.key, |aes| {
            aes.ctr_le32(simd, counter, iv, text.reborrow());
        });
        self.hash(simd, hash, text.output());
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

    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: aes::Tier,
        key: &[u8],
        direction: Direction,
        tweak: &[u8],
        text: InOut<'_>,
    ) {
        if Budget::has_spare_stack() {
            return Self::crypt_once_with_whole_key(budget, tier, key, direction, tweak, text);
        }
        let (simd, key) = (budget.spend(0), aes_key(key));
        let (hash_key, iv_mask) = (&mut Secret::zeroed(), &mut Secret::zeroed());
        AesEncryptKey::with_key(simd, tier, key, |aes| derive(aes, simd, hash_key, iv_mask));
        let steps = InTurns {
            tier,
            key,
            hash_key,
            iv_mask,
        };
        steps.crypt_any(budget, direction, tweak, Buffers::from_flat(text));
    }
}
