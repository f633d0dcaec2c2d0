//! SHA-1 in portable Rust (FIPS 180-4, 6.1).

use crate::budget::SimdToken;
use crate::drivers::sha_constants::SHA1_ROUNDS;
use crate::drivers::tiers::sha1::Generic;
use crate::drivers::{HashDriver, Sha1Tier};
use crate::secret::{in_general_register, wiping_stack};

impl HashDriver<Sha1Tier> for Generic {
    #[inline]
    fn absorb(&self, _: SimdToken<'_>, state: &mut [u8; 32], _: u64, blocks: &[u8]) {
        wiping_stack::<640>(|| compress(state, blocks));
    }
}

#[inline(always)]
fn scalar(word: u32) -> u32 {
    in_general_register(word.into()) as u32
}

#[inline]
fn compress(state: &mut [u8; 32], blocks: &[u8]) {
    let state = state.as_chunks_mut::<4>().0;
    for block in blocks.as_chunks::<64>().0 {
        let mut schedule = [0; 80];
        for (word, bytes) in schedule.iter_mut().zip(block.as_chunks().0) {
            *word = scalar(u32::from_be_bytes(*bytes));
        }
        let mut working = core::array::from_fn(|i| scalar(u32::from_le_bytes(state[i])));
        stage::<0>(&mut working, &mut schedule, |b, c, d| (c ^ d) & b ^ d);
        stage::<1>(&mut working, &mut schedule, |b, c, d| b ^ c ^ d);
        stage::<2>(&mut working, &mut schedule, |b, c, d| (c ^ d) & b ^ c & d);
        stage::<3>(&mut working, &mut schedule, |b, c, d| b ^ c ^ d);
        for (bytes, word) in state.iter_mut().zip(working) {
            *bytes = scalar(u32::from_le_bytes(*bytes).wrapping_add(word)).to_le_bytes();
        }
    }
}

/// The twenty rounds that share a function and a constant.
#[inline(always)]
fn stage<const STAGE: usize>(
    working: &mut [u32; 5],
    schedule: &mut [u32; 80],
    function: impl Fn(u32, u32, u32) -> u32,
) {
    for first in (20 * STAGE..20 * STAGE + 20).step_by(5) {
        super::unrolled!(i in [0 1 2 3 4] {
            let round = first + i;
            if round >= 16 {
                let w = |back: usize| schedule[round - back];
                schedule[round] = scalar((w(3) ^ w(8) ^ w(14) ^ w(16)).rotate_left(1));
            }
            let [a, b, c, d, e] = *working;
            let sum = e.wrapping_add(SHA1_ROUNDS[STAGE]).wrapping_add(schedule[round]);
            let sum = sum.wrapping_add(function(b, c, d)).wrapping_add(a.rotate_left(5));
            *working = [sum, a, b.rotate_left(30), c, d];
        });
    }
}
