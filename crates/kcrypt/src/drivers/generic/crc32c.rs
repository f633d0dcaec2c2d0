//! CRC32C in portable Rust, with shifts in place of the usual table, which the data would index.

use crate::drivers::crc32c::{Crc32cDriver, POLYNOMIAL, update_serially};
use crate::drivers::tiers::crc32c::Generic;

impl Crc32cDriver for Generic {
    fn update(&self, state: u32, data: &[u8]) -> u32 {
        update_serially(state, data, step)
    }
}

/// The polynomial with its x^32 term, which is bit 0.
const DIVISOR: u64 = (POLYNOMIAL as u64) << 1 | 1;

/// The divisor's inverse modulo 2^64, without carries.
const INVERSE: u64 = {
    let (mut inverse, mut remainder, mut bit) = (0, 1, 0);
    while bit < 64 {
        if remainder >> bit & 1 == 1 {
            inverse |= 1 << bit;
            remainder ^= DIVISOR << bit;
        }
        bit += 1;
    }
    inverse
};

/// Finds the multiple of the divisor that cancels the word. What it has beyond the word is the CRC.
fn step(state: u32, word: u64) -> u32 {
    let quotient = times::<INVERSE>(u64::from(state) ^ word);
    (times::<DIVISOR>(quotient >> 32) >> 32) as u32
}

/// The low half of a carry-less product: a shift for each bit that is set in the factor.
#[inline(always)]
fn times<const FACTOR: u64>(value: u64) -> u64 {
    // The compiler does not unroll a loop of 64, and only unrolled do the zero terms vanish.
    let term = |bit: u32| (value << bit) & 0u64.wrapping_sub(FACTOR >> bit & 1);
    let four = |bit| term(bit) ^ term(bit + 1) ^ term(bit + 2) ^ term(bit + 3);
    let sixteen = |bit| four(bit) ^ four(bit + 4) ^ four(bit + 8) ^ four(bit + 12);
    sixteen(0) ^ sixteen(16) ^ sixteen(32) ^ sixteen(48)
}
