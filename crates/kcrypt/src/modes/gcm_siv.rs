//! AES-GCM-SIV (RFC 8452).

use super::{AeadMode, Header, Mode, direct, opaque_debug, sized};
use crate::algorithms::AeadAlgorithm;
use crate::buffers::{Buffers, InOut, Input};
use crate::driver::drivers_of;
use crate::drivers::primitives::{AesEncrypt, AesKey, BLOCK, Block, Polyval, add_le32};
use crate::drivers::{
    AES_ENCRYPT, Keyed, KeyedAesEncrypt, KeyedPolyval, POLYVAL, Permit, Setup, Usable, Work,
};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesGcmSiv`](crate::AesGcmSiv).
pub struct GcmSiv {
    key_generator: KeyedAesEncrypt,
    recipe: Option<Recipe>,
}

opaque_debug!(GcmSiv);

/// How to set up the keys that each message derives.
#[derive(Clone, Copy)]
struct Recipe {
    aes: Usable<dyn AesEncrypt>,
    polyval: Usable<dyn Polyval>,
    aes_key_len: usize,
}

const LENGTHS: &Lengths = &Lengths::between(0, 1 << 36);

impl Mode for GcmSiv {
    const ALGORITHM: &'static str = "gcm-siv(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("gcm-siv(aes)", "gcm-siv-aes", AES_ENCRYPT);
    const KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[16, 32]);
    const UNKEYED: Self = Self {
        key_generator: Keyed::empty(),
        recipe: None,
    };

    fn set_key(&mut self, permit: Permit<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        let (aes, polyval) = (
            Setup::select(AES_ENCRYPT, driver)?,
            Setup::select(POLYVAL, driver)?,
        );
        self.key_generator.set(aes, permit, AesKey::new(key)?);
        self.recipe = Some(Recipe {
            aes,
            polyval,
            aes_key_len: key.len(),
        });
        Ok(())
    }
}

struct MessageKeys {
    aes: KeyedAesEncrypt,
    polyval: KeyedPolyval,
}

impl GcmSiv {
    /// Derives a message's keys where `run` uses them, so that they are never moved.
    #[inline(always)]
    fn with_message_keys(
        &self,
        work: &mut Work<'_>,
        nonce: &[u8],
        run: impl FnOnce(&MessageKeys, &mut Work<'_>),
    ) {
        let mut keys = MessageKeys {
            aes: Keyed::empty(),
            polyval: Keyed::empty(),
        };
        self.derive(work.spend(6 * BLOCK), sized(nonce), &mut keys);
        run(&keys, work);
    }

    /// Never inlined, so that its scratch is off the stack while the text is worked on.
    #[inline(never)]
    fn derive(&self, permit: Permit<'_>, nonce: &[u8; 12], keys: &mut MessageKeys) {
        let recipe = self.recipe.expect("a key is set before it is used");
        let counter = (widened(nonce) << 32).to_le_bytes();
        let mut blocks = Secret::<{ 6 * BLOCK }>::zeroed();
        let keystream = InOut::block(&[0; 6 * BLOCK], &mut blocks);
        self.key_generator
            .get()
            .ctr_le32(permit, &counter, &[0; BLOCK], keystream);
        // Each block gives its first half.
        let mut bytes = Secret::<{ 3 * BLOCK }>::zeroed();
        for (half, block) in bytes.chunks_exact_mut(8).zip(blocks.chunks_exact(BLOCK)) {
            half.copy_from_slice(&block[..8]);
        }
        let (hash_key, aes_key) = bytes.split_at(BLOCK);
        let aes_key = AesKey::new(&aes_key[..recipe.aes_key_len]).expect("16 or 32 bytes");
        keys.polyval.set(recipe.polyval, permit, sized(hash_key));
        keys.aes.set(recipe.aes, permit, aes_key);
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

impl MessageKeys {
    #[inline(always)]
    fn make_tag(
        &self,
        work: &mut Work<'_>,
        header: &Header<'_>,
        plaintext: Input<'_>,
        tag: &mut Block,
    ) {
        let polyval = self.polyval.get();
        let mut hash = Secret::<BLOCK>::zeroed();
        let bit_lengths = (plaintext.len() as u128) << 67 | (header.aad.len() as u128) << 3;
        direct::absorb(work, header.aad, |permit, aad| {
            polyval.absorb(permit, &mut hash, aad)
        });
        direct::absorb(work, plaintext, |permit, text| {
            polyval.absorb(permit, &mut hash, text)
        });
        let permit = work.spend(2 * BLOCK);
        polyval.absorb(permit, &mut hash, &bit_lengths.to_le_bytes());

        let masked = u128::from_le_bytes(*hash) ^ widened(sized(header.nonce));
        *hash = (masked & (u128::MAX >> 1)).to_le_bytes();
        self.aes.get().ecb_encrypt(permit, InOut::block(&hash, tag));
    }

    /// The counter is 32 bits wide and wraps, as the RFC says.
    #[inline(always)]
    fn apply_keystream(&self, work: &mut Work<'_>, tag: &Block, text: Buffers<'_>) {
        let mut counter = (u128::from_le_bytes(*tag) | 1 << 127).to_le_bytes();
        direct::crypt(work, text, |permit, text| {
            let blocks = text.len() / BLOCK;
            self.aes.get().ctr_le32(permit, &counter, &[0; BLOCK], text);
            counter = add_le32(&counter, blocks as u32);
        });
    }
}

impl AeadAlgorithm for GcmSiv {
    type Nonce = [u8; 12];
}

impl AeadMode for GcmSiv {
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(header.nonce.len(), const { &Lengths::one_of(&[12]) })?;
        Error::check_tag(header.tag_len, super::FULL_TAG)?;
        Error::check_aad(header.aad.len() as u64, LENGTHS)?;
        Error::check_text(text_len, LENGTHS)
    }

    fn seal(&self, work: &mut Work<'_>, header: &Header<'_>, text: Buffers<'_>, tag: &mut Block) {
        self.with_message_keys(work, header.nonce, |keys, work| {
            keys.make_tag(work, header, text.source(), tag);
            keys.apply_keystream(work, tag, text);
        });
    }

    fn open(
        &self,
        work: &mut Work<'_>,
        header: &Header<'_>,
        mut text: Buffers<'_>,
        received: &[u8],
        tag: &mut Block,
    ) {
        self.with_message_keys(work, header.nonce, |keys, work| {
            keys.apply_keystream(work, sized(received), text.reborrow());
            keys.make_tag(work, header, text.output().source(), tag);
        });
    }

    fn undo_open(
        &self,
        work: &mut Work<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        received: &[u8],
    ) {
        self.with_message_keys(work, header.nonce, |keys, work| {
            keys.apply_keystream(work, sized(received), text);
        });
    }
}
