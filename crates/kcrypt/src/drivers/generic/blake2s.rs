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
    for order in &ORDERS {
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
