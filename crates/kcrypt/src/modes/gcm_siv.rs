//! AES-GCM-SIV (RFC 8452).

use super::{
    AeadAlgorithm, BaseAead, FlatMessage, Header, Limits, Mode, Operation, aes_key, opaque_debug,
    sized,
};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesEncryptDriver, AesEncryptKey, AesKeyBytes, BLOCK, Block, CompactPolyvalKey, Direction,
    PolyvalDriver, PolyvalKey, PolyvalOnceDriver, Primitive, add_le32, drivers_of,
};
use crate::secret::{Secret, copy_word};
use crate::target::inline_unless_bare_metal;
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesGcmSiv`](crate::AesGcmSiv).
#[derive(Clone)]
pub struct GcmSiv {
    key_generator: AesEncryptKey,
    /// That of each message's AES key too.
    key_len: usize,
}

opaque_debug!(GcmSiv);

/// The key stream that a message's keys are taken from.
const DERIVED: usize = 6 * BLOCK;
/// What is taken from it: the hash key, and then at most 32 bytes of AES key.
const KEYS: usize = DERIVED / 2;
/// The longest message, with its AAD, that would not repay the set-up of a full hash key.
const SHORT: usize = 400;
/// The longest that would not repay any power of it.
const TINY: usize = 192;

impl Mode for GcmSiv {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "gcm-siv(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("gcm-siv(aes)", "gcm-siv-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[16, 32]);
    const UNKEYED: Self = Self {
        key_generator: Primitive::UNSET,
        key_len: 0,
    };

    #[inline]
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        self.key_generator.set(simd, tier, AesKeyBytes::new(key)?);
        self.key_len = key.len();
        Ok(())
    }
}

impl GcmSiv {
    /// The keys stay in this frame, and are never moved. Never inlined, so that a compact hash key
    /// saves stack.
    #[inline(never)]
    fn crypt_with<P>(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) where
        P: PolyvalDriver + for<'k> Primitive<Tier = aes::Tier, Material<'k> = &'k Block>,
    {
        let mut aes = AesEncryptKey::Unset;
        let mut polyval = P::UNSET;
        self.derive(budget, header.nonce, &mut aes, |simd, tier, hash_key| {
            polyval.set(simd, tier, hash_key)
        });
        let (aes, polyval) = (&aes, &polyval);
        if let Operation::Open { received } = header.operation {
            apply_keystream(aes, budget, sized(received), text.reborrow());
        }
        let mut hash = Secret::zeroed();
        hash_message(polyval, budget, header, text, &mut hash);
        encrypt_hash(aes, budget.spend(BLOCK), header.nonce, &mut hash, tag);
        if header.direction() == Direction::Encrypt {
            apply_keystream(aes, budget, tag, text.reborrow());
        }
    }

    /// The same for a tiny message in one piece, whose time goes on each step waiting for the last.
    #[inline(never)]
    fn crypt_tiny(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        aad: &[u8],
        text: &mut InOut<'_>,
        tag: &mut Block,
    ) {
        let mut keys = Secret::zeroed();
        let mut aes = AesEncryptKey::Unset;
        let mut hash = Secret::copy_of(&bit_lengths(aad.len(), text.len()));
        let simd = budget.spend(aad.len() + text.len() + DERIVED);
        let tier = self.key_generator.tier();
        let (hash_key, aes_key) = self.derive_bytes(simd, header.nonce, &mut keys);
        aes.set(simd, tier, aes_key);
        if let Operation::Open { received } = header.operation {
            aes.ctr_le32(
                simd,
                &first_counter(sized(received)),
                &[0; BLOCK],
                text.reborrow(),
            );
            tier.hash_once(simd, tier, hash_key, [aad, text.output()], &mut hash);
            encrypt_hash(&aes, simd, header.nonce, &mut hash, tag);
        } else {
            tier.hash_once(simd, tier, hash_key, [aad, text.source()], &mut hash);
            encrypt_hash(&aes, simd, header.nonce, &mut hash, tag);
            aes.ctr_le32(simd, &first_counter(tag), &[0; BLOCK], text.reborrow());
        }
    }

    /// A message's hash key and AES key, which lie in `blocks`.
    #[inline(always)]
    fn derive_bytes<'k>(
        &self,
        simd: SimdToken<'_>,
        nonce: &[u8],
        blocks: &'k mut Secret<DERIVED>,
    ) -> (&'k Block, AesKeyBytes<'k>) {
        let counter = (widened(sized(nonce)) << 32).to_le_bytes();
        let keystream = InOut::block(&[0; DERIVED], blocks);
        self.key_generator
            .ctr_le32(simd, &counter, &[0; BLOCK], keystream);
        // Each block gives its first half.
        let (halves, _) = blocks.as_chunks_mut::<8>();
        for i in 1..6 {
            let (front, back) = halves.split_at_mut(2 * i);
            copy_word(&mut front[i], &back[0]);
        }
        let (hash_key, aes_key) = blocks.split_at(BLOCK);
        let aes_key = AesKeyBytes::new(&aes_key[..self.key_len]).expect("16 or 32 bytes");
        (sized(hash_key), aes_key)
    }

    /// The same, in `keys`. Never inlined, so that the rest of the key stream leaves the stack.
    #[inline(never)]
    fn copy_keys(&self, simd: SimdToken<'_>, nonce: &[u8], keys: &mut [u8; KEYS]) {
        let mut blocks = Secret::zeroed();
        self.derive_bytes(simd, nonce, &mut blocks);
        for (to, from) in keys.as_chunks_mut().0.iter_mut().zip(blocks.as_chunks().0) {
            copy_word(to, from);
        }
    }

    inline_unless_bare_metal!(
        fn copy_keys_once(
            budget: &mut Budget<'_>,
            tier: aes::Tier,
            key: &[u8],
            nonce: &[u8],
            keys: &mut [u8; KEYS],
        ) {
            let simd = budget.spend(DERIVED);
            Self::with_key(budget, tier, key, |siv, _| siv.copy_keys(simd, nonce, keys));
        }

        fn crypt_once_with_whole_key(
            budget: &mut Budget<'_>,
            tier: aes::Tier,
            key: &[u8],
            message: FlatMessage<'_>,
            tag: &mut Block,
        ) {
            message.crypt_with_whole_key::<Self>(budget, tier, key, tag);
        }

        fn derive(
            &self,
            budget: &mut Budget<'_>,
            nonce: &[u8],
            aes: &mut AesEncryptKey,
            set_hash_key: impl FnOnce(SimdToken<'_>, aes::Tier, &Block),
        ) {
            let (tier, simd) = (self.key_generator.tier(), budget.spend(DERIVED));
            let mut blocks = Secret::zeroed();
            let (hash_key, aes_key) = self.derive_bytes(simd, nonce, &mut blocks);
            set_hash_key(simd, tier, hash_key);
            aes.set(simd, tier, aes_key);
        }
    );
}

/// [`GcmSiv::crypt_with`] where stack is short. The two keys take turns in it, so opening expands
/// one twice. `keys` has the hash key, and then the AES key.
#[inline(never)]
fn crypt_in_turns(
    budget: &mut Budget<'_>,
    tier: aes::Tier,
    keys: &[u8],
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &mut Block,
) {
    let (hash_key, aes_key) = (sized(&keys[..BLOCK]), aes_key(&keys[BLOCK..]));
    if let Operation::Open { received } = header.operation {
        let mut aes = AesEncryptKey::Unset;
        aes.set(budget.spend(0), tier, aes_key);
        apply_keystream(&aes, budget, sized(received), text.reborrow());
    }
    let mut hash = Secret::zeroed();
    {
        let mut polyval = CompactPolyvalKey::UNSET;
        polyval.set(budget.spend(0), tier, hash_key);
        hash_message(&polyval, budget, header, text, &mut hash);
    }
    let (mut aes, simd) = (AesEncryptKey::Unset, budget.spend(BLOCK));
    aes.set(simd, tier, aes_key);
    encrypt_hash(&aes, simd, header.nonce, &mut hash, tag);
    if header.direction() == Direction::Encrypt {
        apply_keystream(&aes, budget, tag, text.reborrow());
    }
}

/// A nonce as a little-endian number, read in the pieces that callers write it in.
#[inline]
fn widened(nonce: &[u8; 12]) -> u128 {
    let words = nonce.as_chunks().0.iter().rev();
    words.fold(0, |high, word| {
        high << 32 | u128::from(u32::from_le_bytes(*word))
    })
}

#[inline(always)]
fn hash_message(
    polyval: &impl PolyvalDriver,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &Buffers<'_>,
    hash: &mut Block,
) {
    header.aad.walk_blocks(
        budget,
        #[inline(always)]
        |simd, aad| polyval.absorb(simd, hash, aad),
    );
    let plaintext = text.side(header.direction() == Direction::Decrypt);
    plaintext.walk_blocks(
        budget,
        #[inline(always)]
        |simd, text| polyval.absorb(simd, hash, text),
    );
    let lengths = bit_lengths(header.aad.len(), text.len());
    polyval.absorb(budget.spend(BLOCK), hash, &lengths);
}

#[inline(always)]
fn bit_lengths(aad_len: usize, text_len: usize) -> Block {
    ((text_len as u128) << 67 | (aad_len as u128) << 3).to_le_bytes()
}

#[inline(always)]
fn encrypt_hash(
    aes: &AesEncryptKey,
    simd: SimdToken<'_>,
    nonce: &[u8],
    hash: &mut Block,
    tag: &mut Block,
) {
    // The nonce first: across a call the hash would be kept in registers that callees push.
    let nonce = widened(sized(nonce));
    *hash = ((u128::from_le_bytes(*hash) ^ nonce) & (u128::MAX >> 1)).to_le_bytes();
    aes.ecb_encrypt(simd, InOut::block(hash, tag));
}

#[inline(always)]
fn first_counter(tag: &Block) -> Block {
    (u128::from_le_bytes(*tag) | 1 << 127).to_le_bytes()
}

/// The counter is 32 bits wide and wraps, as the RFC says.
#[inline(always)]
fn apply_keystream(aes: &AesEncryptKey, budget: &mut Budget<'_>, tag: &Block, text: Buffers<'_>) {
    let mut counter = first_counter(tag);
    text.walk_blocks(
        budget,
        #[inline(always)]
        |simd, text| {
            let blocks = text.len() / BLOCK;
            aes.ctr_le32(simd, &counter, &[0; BLOCK], text);
            counter = add_le32(&counter, blocks as u32);
        },
    );
}

impl AeadAlgorithm for GcmSiv {
    type Nonce = [u8; 12];
}

impl BaseAead for GcmSiv {
    const LIMITS: Limits = Limits {
        aad: &Lengths::between(0, 1 << 36),
        text: &Lengths::between(0, 1 << 36),
        ..Limits::USUAL
    };

    #[inline(always)]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        let len = header.aad.len().saturating_add(text.len());
        if len <= TINY
            && let Some(aad) = header.aad.flat()
            && let Some(mut text) = text.flat()
        {
            self.crypt_tiny(budget, header, aad, &mut text, tag);
        } else if !Budget::has_spare_stack() {
            let (tier, mut keys) = (self.key_generator.tier(), Secret::zeroed());
            self.copy_keys(budget.spend(DERIVED), header.nonce, &mut keys);
            crypt_in_turns(
                budget,
                tier,
                &keys[..BLOCK + self.key_len],
                header,
                text,
                tag,
            );
        } else if len > SHORT {
            self.crypt_with::<PolyvalKey>(budget, header, text, tag);
        } else {
            self.crypt_with::<CompactPolyvalKey>(budget, header, text, tag);
        }
    }

    /// Where stack is short, the key is gone before the message's own are set up.
    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: aes::Tier,
        key: &[u8],
        message: FlatMessage<'_>,
        tag: &mut Block,
    ) {
        if Budget::has_spare_stack() {
            return Self::crypt_once_with_whole_key(budget, tier, key, message, tag);
        }
        let mut keys = Secret::zeroed();
        Self::copy_keys_once(budget, tier, key, message.nonce, &mut keys);
        let keys = &keys[..BLOCK + key.len()];
        message.in_any_shape(|header, text| crypt_in_turns(budget, tier, keys, header, text, tag));
    }

    #[inline]
    fn undo_open(
        &self,
        budget: &mut Budget<'_>,
        nonce: &[u8],
        received: &[u8],
        text: &mut Buffers<'_>,
    ) {
        let mut aes = AesEncryptKey::Unset;
        self.derive(budget, nonce, &mut aes, |_, _, _| ());
        apply_keystream(&aes, budget, sized(received), text.reborrow());
    }
}
