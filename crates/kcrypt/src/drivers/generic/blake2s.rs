//! BLAKE2s in portable Rust (RFC 7693, 3.2).

use crate::budget::SimdToken;
use crate::drivers::blake2s::{ORDERS, with_last_block};
use crate::drivers::sha_constants::SHA256_START;
use crate::drivers::tiers::blake2s::Generic;
use crate::drivers::{Blake2sTier, HashDriver};
use crate::secret::{copy_secret, in_general_register, wiping_stack};

const STACK: usize = 512;

impl HashDriver<Blake2sTier> for Generic {
    #[inline]
    fn absorb(&self, _: SimdToken<'_>, state: &mut [u8; 32], before: u64, blocks: &[u8]) {
        wiping_stack::<STACK>(|| absorb(state, before, blocks));
    }

    #[inline]
    fn finish(
        &self,
        _: SimdToken<'_>,
        state: &[u8; 32],
        before: u64,
        rest: &[u8],
        digest: &mut [u8; 32],
    ) {
        copy_secret(digest, state);
        with_last_block(rest, |whole, last| {
            wiping_stack::<STACK>(|| {
                absorb(digest, before, whole);
                compress(digest, last, before.wrapping_add(rest.len() as u64), true);
            });
        });
    }
}

#[inline]
fn absorb(state: &mut [u8; 32], mut count: u64, blocks: &[u8]) {
    for block in blocks.as_chunks().0 {
        count = count.wrapping_add(64);
        compress(state, block, count, false);
    }
}

#[inline(always)]
fn scalar(word: u32) -> u32 {
    in_general_register(word.into()) as u32
}

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

/// `count` includes this block's bytes.
#[inline]
fn compress(state: &mut [u8; 32], block: &[u8; 64], count: u64, is_last: bool) {
    let mut v: [u32; 16] = core::array::from_fn(|i| match i {
        ..8 => scalar(word(state, i)),
        _ => word(&SHA256_START, i - 8),
    });
    v[12] ^= count as u32;
    v[13] ^= (count >> 32) as u32;
    v[14] ^= 0u32.wrapping_sub(is_last.into());
    // A copy on the stack needs no register for its address.
    let mut message = [0; 16];
    for (word, bytes) in message.iter_mut().zip(block.as_chunks().0) {
        *word = scalar(u32::from_le_bytes(*bytes));
    }
    // As a loop, which must look up each word, the rounds take half as long again.
    super::unrolled!(round in [0 1 2 3 4 5 6 7 8 9] {
        half_mix::<0, 0>(&mut v, &message, &ORDERS[round]);
        half_mix::<0, 1>(&mut v, &message, &ORDERS[round]);
        half_mix::<1, 0>(&mut v, &message, &ORDERS[round]);
        half_mix::<1, 1>(&mut v, &message, &ORDERS[round]);
    });
    for (i, bytes) in state.as_chunks_mut().0.iter_mut().enumerate() {
        *bytes = scalar(u32::from_le_bytes(*bytes) ^ v[i] ^ v[i + 8]).to_le_bytes();
    }
}

/// A half of G, on the four columns or the four diagonals. A build for size does not inline it.
#[inline]
fn half_mix<const DIAGONAL: usize, const HALF: usize>(
    v: &mut [u32; 16],
    message: &[u32; 16],
    order: &[u8; 16],
) {
    let [first, second] = [[16, 12], [8, 7]][HALF];
    super::unrolled!(a in [0 1 2 3] {
        let place = |row: usize| 4 * row + (a + DIAGONAL * row) % 4;
        let (b, c, d) = (place(1), place(2), place(3));
        let word = message[usize::from(order[8 * DIAGONAL + 2 * a + HALF]) % 16];
        v[a] = scalar(v[a].wrapping_add(word)).wrapping_add(v[b]);
        v[d] = (v[d] ^ v[a]).rotate_right(first);
        v[c] = v[c].wrapping_add(v[d]);
        v[b] = (v[b] ^ v[c]).rotate_right(second);
    });
}
