//! BLAKE2s in portable Rust (RFC 7693, 3.2).

use crate::budget::SimdToken;
use crate::drivers::sha_constants::SHA256_START;
use crate::drivers::tiers::blake2s::Generic;
use crate::drivers::{Blake2sTier, HashDriver};
use crate::secret::{Secret, copy_secret, in_general_register, wiping_stack};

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
        let (whole, tail) = rest.split_at(rest.len().saturating_sub(1) / 64 * 64);
        let mut last = Secret::<64>::zeroed();
        copy_secret(digest, state);
        copy_secret(&mut *last, tail);
        wiping_stack::<STACK>(|| {
            absorb(digest, before, whole);
            compress(digest, &last, before.wrapping_add(rest.len() as u64), true);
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

/// The order in which each round takes the message's words.
const SIGMA: [[u8; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

/// `count` includes this block's bytes.
#[inline]
fn compress(state: &mut [u8; 32], block: &[u8; 64], count: u64, is_last: bool) {
    let scalar = |word: u32| in_general_register(word.into()) as u32;
    let mut v: [u32; 16] = core::array::from_fn(|i| match i {
        ..8 => scalar(word(state, i)),
        _ => word(&SHA256_START, i - 8),
    });
    v[12] ^= count as u32;
    v[13] ^= (count >> 32) as u32;
    v[14] ^= 0u32.wrapping_sub(is_last.into());
    for order in &SIGMA {
        super::unrolled!(i in [0 1 2 3 4 5 6 7] {
            // Four columns, and then four diagonals.
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (i + i / 4 * row) % 4);
            for (half, [first, second]) in [[16, 12], [8, 7]].into_iter().enumerate() {
                let message = word(block, usize::from(order[2 * i + half]) % 16);
                v[a] = scalar(v[a].wrapping_add(message)).wrapping_add(v[b]);
                v[d] = (v[d] ^ v[a]).rotate_right(first);
                v[c] = v[c].wrapping_add(v[d]);
                v[b] = (v[b] ^ v[c]).rotate_right(second);
            }
        });
    }
    for (i, bytes) in state.as_chunks_mut().0.iter_mut().enumerate() {
        *bytes = scalar(u32::from_le_bytes(*bytes) ^ v[i] ^ v[i + 8]).to_le_bytes();
    }
}
