//! ChaCha20 in portable Rust.

use core::mem::MaybeUninit;

use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::chacha::Generic;
use crate::drivers::{
    Block, CHACHA_BLOCK, ChaChaDriver, ChaChaKey, Direction, OneShotDriver, Poly1305, SIGMA,
    chacha_iv, start_hash,
};
use crate::secret::{copy_key, wiping_stack};

#[derive(Clone)]
#[repr(align(8))]
pub(crate) struct Key([u8; 32]);

impl Init<ChaChaKey> for Generic {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        key: &[u8; 32],
    ) -> &'s mut Key {
        let slot = slot.write(Key([0; 32]));
        copy_key(&mut slot.0, key);
        slot
    }
}

impl ChaChaDriver for Key {
    fn xor(&self, _: SimdToken<'_>, iv: &Block, text: InOut<'_>) {
        wiping_stack::<512>(|| apply_keystream(&self.0, iv, text.into_slice()));
    }
}

#[inline]
fn apply_keystream(key: &[u8; 32], iv: &Block, text: &mut [u8]) {
    let mut input = [0; 16];
    read_words(&mut input[..4], &SIGMA);
    read_words(&mut input[4..12], key);
    read_words(&mut input[12..], iv);
    for block in text.chunks_mut(CHACHA_BLOCK) {
        let keystream = block_function(&input);
        for (byte, key) in block.iter_mut().zip(keystream.as_flattened()) {
            *byte ^= key;
        }
        input[12] = input[12].wrapping_add(1);
    }
}

impl OneShotDriver for Key {
    /// A copy would gain scalar code nothing, and cost stack.
    fn longest_scattered(&self, _: bool) -> usize {
        0
    }

    fn one_shot(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut InOut<'_>,
        tag: &mut Block,
    ) {
        let lengths = [aad.len() as u64, text.len() as u64];
        let mut poly = Poly1305::UNKEYED;
        start_hash(self, simd, nonce, &mut poly);
        self.absorb(simd, &mut poly, aad);
        self.crypt(
            simd,
            direction,
            &chacha_iv(1, nonce),
            &mut poly,
            text.reborrow(),
        );
        poly.finish(lengths, tag);
    }
}

#[inline]
fn read_words(words: &mut [u32], bytes: &[u8]) {
    for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
        *word = u32::from_le_bytes(*bytes);
    }
}

#[inline(always)]
fn block_function(input: &[u32; 16]) -> [[u8; 4]; 16] {
    let mut state = *input;
    for _ in 0..10 {
        quarter_round(&mut state, [0, 4, 8, 12]);
        quarter_round(&mut state, [1, 5, 9, 13]);
        quarter_round(&mut state, [2, 6, 10, 14]);
        quarter_round(&mut state, [3, 7, 11, 15]);
        quarter_round(&mut state, [0, 5, 10, 15]);
        quarter_round(&mut state, [1, 6, 11, 12]);
        quarter_round(&mut state, [2, 7, 8, 13]);
        quarter_round(&mut state, [3, 4, 9, 14]);
    }
    core::array::from_fn(|i| state[i].wrapping_add(input[i]).to_le_bytes())
}

#[inline(always)]
fn quarter_round(state: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    let mut mix = |sum: usize, addend: usize, rotated: usize, bits| {
        state[sum] = state[sum].wrapping_add(state[addend]);
        state[rotated] = (state[rotated] ^ state[sum]).rotate_left(bits);
    };
    mix(a, b, d, 16);
    mix(c, d, b, 12);
    mix(a, b, d, 8);
    mix(c, d, b, 7);
}
