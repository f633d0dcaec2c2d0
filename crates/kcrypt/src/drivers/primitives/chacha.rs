//! ChaCha20, and the steps of ChaCha20-Poly1305 (RFC 8439).

use super::{
    Block, Direction, Hashes, KeyThenTag, KeystreamBlocks, LaneKey, OneShotDriver, POLY_LANES,
    Poly1305,
};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::dispatch::{dispatched, key_enum};
use crate::secret::{Secret, wiping_stack};

/// The size of a block of keystream.
pub(crate) const CHACHA_BLOCK: usize = 64;

/// The first row of every block.
pub(crate) const SIGMA: Block = *b"expand 32-byte k";

key_enum!(ChaChaKey, chacha, for<'k> &'k [u8; 32]);

dispatched!(
    [chacha(ChaChaKey)],
    /// An IV is a block's last row: a little-endian 32-bit counter, then the nonce.
    ///
    /// XChaCha20 sets one of these up for every message, so set-up has to be quick.
    pub(crate) trait ChaChaDriver: OneShotDriver {
        /// XORs the text with the keystream that starts at `iv`. The counter wraps without carrying;
        /// modes refuse a text that would reach that point.
        fn xor(&self, simd: SimdToken<'_>, iv: &Block, text: InOut<'_>);

        /// Continues the hash over `data`, padded with zeros to whole Poly1305 blocks.
        fn absorb(&self, _simd: SimdToken<'_>, poly: &mut Poly1305, data: &[u8]) {
            poly.absorb(data);
        }

        /// Does [`xor`](Self::xor), and [`absorb`](Self::absorb) over the ciphertext.
        fn crypt(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            iv: &Block,
            poly: &mut Poly1305,
            text: InOut<'_>,
        ) {
            let mut text = text;
            if direction == Direction::Decrypt {
                self.absorb(simd, poly, text.source());
            }
            self.xor(simd, iv, text.reborrow());
            if direction == Direction::Encrypt {
                self.absorb(simd, poly, text.output());
            }
        }

        /// The key for [`Self::xor_blocks`], if the driver has lanes.
        fn lane_key(&self) -> Option<LaneKey<'_, ChaChaKey>> {
            None
        }

        /// The longest text that is quicker through those lanes than through [`Self::xor`].
        fn longest_in_blocks(&self) -> usize {
            0
        }

        /// XORs each block of keystream into its text, under its own key, in order.
        fn xor_blocks(&self, _simd: SimdToken<'_>, _blocks: KeystreamBlocks<'_>) {
            unreachable!("it gave no lane key")
        }

        /// Writes the Poly1305 key of the message under `nonce`, and XORs the later blocks into its text.
        fn start_sealing(
            &self,
            simd: SimdToken<'_>,
            nonce: &[u8; 12],
            text: InOut<'_>,
            key: &mut KeyThenTag,
        ) {
            self.xor(simd, &chacha_iv(0, nonce), InOut::block(&[0; 32], key));
            self.xor(simd, &chacha_iv(1, nonce), text);
        }

        /// Whether [`Self::make_tags`] runs its hashes side by side.
        fn hashes_in_lanes(&self) -> bool {
            false
        }

        /// Turns each message's Poly1305 key into its tag. It may spoil the idle lanes' keys.
        fn make_tags(
            &self,
            simd: SimdToken<'_>,
            hashes: &mut Hashes<'_>,
            keys: &mut [KeyThenTag; POLY_LANES],
        ) {
            for ([aad, ciphertext], key) in hashes.messages().zip(keys) {
                let mut poly = Poly1305::UNKEYED;
                poly.set_key(key);
                self.absorb(simd, &mut poly, aad);
                self.absorb(simd, &mut poly, ciphertext);
                let lengths = [aad.len() as u64, ciphertext.len() as u64];
                poly.finish(lengths, &mut key.as_chunks_mut().0[0]);
            }
        }
    }
);

/// Starts the hash of the message under `nonce`, whose text then starts at block 1.
#[inline(always)]
pub(crate) fn start_hash(
    chacha: &impl ChaChaDriver,
    simd: SimdToken<'_>,
    nonce: &[u8; 12],
    poly: &mut Poly1305,
) {
    let mut key = Secret::<32>::zeroed();
    chacha.xor(simd, &chacha_iv(0, nonce), InOut::in_place(&mut *key));
    poly.set_key(&key);
}

impl ChaChaKey {
    /// HChaCha20: a block's first and last rows before its input is added to them. Those rows of
    /// the input are public, so they can be taken off again.
    pub(crate) fn derive_subkey(&self, simd: SimdToken<'_>, input: &Block, subkey: &mut [u8; 32]) {
        let mut block = Secret::<CHACHA_BLOCK>::zeroed();
        self.xor(simd, input, InOut::in_place(&mut *block));
        let word = |bytes: &[u8], index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        let (subkey, _) = subkey.as_chunks_mut();
        wiping_stack::<128>(|| {
            for i in 0..4 {
                subkey[i] = word(&*block, i).wrapping_sub(word(&SIGMA, i)).to_le_bytes();
                subkey[4 + i] = word(&*block, 12 + i)
                    .wrapping_sub(word(input, i))
                    .to_le_bytes();
            }
        });
    }
}

#[inline]
pub(crate) fn chacha_iv(counter: u32, nonce: &[u8; 12]) -> Block {
    let mut iv = u128::from(counter).to_le_bytes();
    iv[4..].copy_from_slice(nonce);
    iv
}
