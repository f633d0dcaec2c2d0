//! CTR_DRBG on AES-256 (SP 800-90A, section 10.2), with a counter of a whole block.
//!
//! The counter is secret here, so no driver counts: their modes branch where a count carries. Each
//! counter block is written out and then encrypted where it lies.

use super::{Mode, aes_key};
use crate::budget::{Budget, SLICE, SimdToken};
use crate::buffers::InOut;
use crate::drivers::tiers::aes;
use crate::drivers::{AesEncryptDriver, AesEncryptKey, BLOCK, Block, Primitive, drivers_of};
use crate::secret::{
    Secret, copy_secret, in_general_register, key_word, load_secret_be, store_secret_be,
    wiping_stack,
};
use crate::{Driver, Error, Lengths};

const KEY: usize = 32;
/// A key, and then a counter.
const SEED: usize = KEY + BLOCK;
/// Covers what the code that touches a seed or the counter spills.
const SPILLS: usize = 128;

/// Any three of these fit the derivation function's 32-bit length.
const LONGEST_INPUT: u64 = 1 << 30;

type Seed = [u8; SEED];

/// The working state, without its count of requests.
#[derive(Clone)]
pub(crate) struct Drbg {
    aes: AesEncryptKey,
    /// V in the standard.
    counter: Secret<BLOCK>,
}

/// Its key is a seed.
impl Mode for Drbg {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "ctr-drbg(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("ctr-drbg(aes)", "ctr-drbg-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[SEED]);
    const UNKEYED: Self = Self {
        aes: Primitive::UNSET,
        counter: Secret::zeroed(),
    };

    #[inline]
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, seed: &[u8]) -> Result<(), Error> {
        self.set(simd, tier, super::sized(seed));
        Ok(())
    }
}

/// How a generator's inputs become a seed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seeding {
    /// They are joined, and go through the derivation function.
    Derived,
    /// They are padded with zeros and XORed.
    Direct,
}

impl Seeding {
    #[inline]
    pub(crate) fn check_entropy(self, len: usize) -> Result<(), Error> {
        let accepted = match self {
            Self::Derived => &const { Lengths::between(KEY as u64, LONGEST_INPUT) },
            Self::Direct => Drbg::KEY_LENGTHS,
        };
        Error::check_entropy(len, accepted)
    }

    #[inline]
    pub(crate) fn check_additional_input(self, len: usize) -> Result<(), Error> {
        let accepted = match self {
            Self::Derived => &const { Lengths::between(0, LONGEST_INPUT) },
            Self::Direct => &const { Lengths::between(0, SEED as u64) },
        };
        Error::check_additional_input(len, accepted)
    }

    /// Half the security strength, unless the entropy has that much to spare (section 8.6.7).
    #[inline]
    pub(crate) fn check_nonce(entropy_len: usize, len: usize) -> Result<(), Error> {
        let accepted = match entropy_len {
            SEED.. => &const { Lengths::between(0, LONGEST_INPUT) },
            _ => &const { Lengths::between(BLOCK as u64, LONGEST_INPUT) },
        };
        Error::check_nonce(len, accepted)
    }

    /// Turns a `seed` of zeros into that of checked `inputs`.
    #[inline]
    fn seed(self, budget: &mut Budget<'_>, tier: aes::Tier, inputs: &[&[u8]], seed: &mut Seed) {
        match self {
            Self::Derived => derive(budget, tier, inputs, seed),
            Self::Direct => wiping_stack::<SPILLS>(|| {
                inputs.iter().for_each(|input| xor_into(seed, input));
            }),
        }
    }
}

impl Drbg {
    /// Table 3: 2^19 bits.
    pub(crate) const OUTPUT_LENGTHS: &'static Lengths = &Lengths::between(0, 1 << 16);
    /// Table 3, again.
    pub(crate) const LONGEST_INTERVAL: u64 = 1 << 48;

    /// Like [`Self::reseed`], it does not yield once it has begun to change the state.
    #[inline]
    pub(crate) fn instantiate(
        &mut self,
        budget: &mut Budget<'_>,
        tier: aes::Tier,
        seeding: Seeding,
        inputs: &[&[u8]],
    ) {
        let mut seed = Secret::zeroed();
        seeding.seed(budget, tier, inputs, &mut seed);
        let simd = budget.spend(SEED);
        self.set(simd, tier, &[0; SEED]);
        self.update(simd, &seed);
    }

    #[inline]
    pub(crate) fn reseed(&mut self, budget: &mut Budget<'_>, seeding: Seeding, inputs: &[&[u8]]) {
        let mut seed = Secret::zeroed();
        seeding.seed(budget, self.aes.tier(), inputs, &mut seed);
        self.update(budget.spend(SEED), &seed);
    }

    /// The counter is current at every yield, so not even a softirq handler's panic makes it repeat.
    #[inline]
    pub(crate) fn generate(
        &mut self,
        budget: &mut Budget<'_>,
        seeding: Seeding,
        additional_input: &[u8],
        out: &mut [u8],
    ) {
        let mut seed = Secret::zeroed();
        if !additional_input.is_empty() {
            seeding.seed(budget, self.aes.tier(), &[additional_input], &mut seed);
            self.update(budget.spend(SEED), &seed);
        }
        let (blocks, ragged) = out.as_chunks_mut();
        for blocks in blocks.chunks_mut(SLICE / BLOCK) {
            self.keystream(budget.spend(size_of_val(blocks)), blocks);
        }
        if !ragged.is_empty() {
            let mut block = Secret::zeroed();
            self.keystream(budget.spend(BLOCK), core::slice::from_mut(&mut block));
            copy_secret(ragged, &block[..ragged.len()]);
        }
        self.update(budget.spend(SEED), &seed);
    }

    #[inline]
    fn set(&mut self, simd: SimdToken<'_>, tier: aes::Tier, seed: &Seed) {
        let (key, counter) = seed.split_at(KEY);
        self.aes.set(simd, tier, aes_key(key));
        copy_secret(&mut *self.counter, counter);
    }

    #[inline]
    fn update(&mut self, simd: SimdToken<'_>, provided: &Seed) {
        let mut next = Secret::<SEED>::zeroed();
        self.keystream(simd, next.as_chunks_mut().0);
        wiping_stack::<SPILLS>(|| xor_into(&mut *next, provided));
        self.set(simd, self.aes.tier(), &next);
    }

    #[inline]
    fn keystream(&mut self, simd: SimdToken<'_>, blocks: &mut [Block]) {
        wiping_stack::<SPILLS>(|| {
            let mut count = load_secret_be(&self.counter);
            for block in &mut *blocks {
                count = count.wrapping_add(1);
                store_secret_be(block, count);
            }
            store_secret_be(&mut self.counter, count);
        });
        self.aes
            .ecb_encrypt(simd, InOut::in_place(blocks.as_flattened_mut()));
    }
}

/// XORs as much as both have, through general registers.
#[inline]
fn xor_into(secret: &mut [u8], input: &[u8]) {
    let len = secret.len().min(input.len());
    let ((words, bytes), (input_words, input_bytes)) =
        (secret[..len].as_chunks_mut(), input[..len].as_chunks());
    for (word, input) in words.iter_mut().zip(input_words) {
        *word = (key_word(word) ^ key_word(input)).to_le_bytes();
    }
    for (byte, &input) in bytes.iter_mut().zip(input_bytes) {
        *byte ^= in_general_register(input.into()) as u8;
    }
}

/// `Block_Cipher_df` (section 10.3.2) of the joined `inputs`, into a `seed` of zeros.
#[inline]
fn derive(budget: &mut Budget<'_>, tier: aes::Tier, inputs: &[&[u8]], seed: &mut Seed) {
    const FIXED_KEY: &[u8; KEY] = &hex_literal::hex!(
        "00010203 04050607 08090a0b 0c0d0e0f 10111213 14151617 18191a1b 1c1d1e1f"
    );
    let mut aes = AesEncryptKey::UNSET;
    aes.set(budget.spend(0), tier, aes_key(FIXED_KEY));

    // Three CBC-MACs of one string run side by side, each after a block that holds its number.
    let mut macs = Secret::<SEED>::zeroed();
    (macs[BLOCK + 3], macs[2 * BLOCK + 3]) = (1, 2);
    let len: usize = inputs.iter().map(|input| input.len()).sum();
    let lengths = ((len as u64) << 32 | SEED as u64).to_be_bytes();
    let mut filled = BLOCK;
    for mut piece in [&[&lengths[..]], inputs, &[&[0x80]]]
        .into_iter()
        .flatten()
        .copied()
    {
        while !piece.is_empty() {
            if filled == BLOCK {
                aes.ecb_encrypt(budget.spend(SEED), InOut::in_place(&mut *macs));
                filled = 0;
            }
            let (part, rest) = piece.split_at(piece.len().min(BLOCK - filled));
            wiping_stack::<SPILLS>(|| {
                for mac in macs.as_chunks_mut::<BLOCK>().0 {
                    xor_into(&mut mac[filled..], part);
                }
            });
            (filled, piece) = (filled + part.len(), rest);
        }
    }
    let simd = budget.spend(2 * SEED);
    aes.ecb_encrypt(simd, InOut::in_place(&mut *macs));

    // Each block of the seed encrypts the one before, which is CBC over zeros.
    let (key, iv) = macs.split_last_chunk_mut().expect("it ends in a block");
    aes.set(simd, tier, aes_key(key));
    aes.cbc_encrypt(simd, iv, InOut::in_place(seed));
}
