//! CRC32C, and the arithmetic that its drivers share.
//!
//! A polynomial is reflected, as the CRC is: bit 31 is the coefficient of x^0.

use kcrypt_core::fpu::EntryCost;

use crate::budget::SimdToken;
use crate::drivers::dispatch::dispatched;
use crate::drivers::tiers::crc32c::Tier;

dispatched!(
    [crc32c(Tier)],
    /// It has no key, so a tier is its own driver. The state is the bare remainder: the caller does
    /// the inversions before and after.
    pub(crate) trait Crc32cDriver {
        /// Continues the CRC in general registers alone, so in any context.
        fn update(&self, state: u32, data: &[u8]) -> u32;

        /// Continues the CRC with vector registers, if the driver has a use for them.
        fn update_wide(&self, _simd: SimdToken<'_>, state: u32, data: &[u8]) -> u32 {
            self.update(state, data)
        }

        /// The length from which [`Self::update_wide`] repays a section of this cost.
        fn break_even(&self, _cost: EntryCost) -> usize {
            usize::MAX
        }
    }
);

/// x^32 modulo the Castagnoli polynomial.
pub(crate) const POLYNOMIAL: u32 = 0x82f6_3b78;

const ONE: u32 = 1 << 31;

const fn multiply(mut a: u32, mut b: u32) -> u32 {
    let mut product = 0;
    while a != 0 {
        product ^= b * (a >> 31);
        a <<= 1;
        b = (b >> 1) ^ (POLYNOMIAL * (b & 1));
    }
    product
}

/// The factor that moves a value `bytes` further on, for a carry-less multiplication whose product
/// is read as 64 bits or more of data. That reading itself multiplies by x^33, so this is
/// x^(8 bytes - 33). For constants only: its time depends on its argument.
pub(crate) const fn shift_factor(bytes: usize) -> u32 {
    const ORDER_OF_X: u64 = (1 << 31) - 1;
    let mut exponent = (8 * bytes as u64 + ORDER_OF_X - 33) % ORDER_OF_X;
    let (mut power, mut square) = (ONE, ONE >> 1);
    while exponent != 0 {
        if exponent & 1 == 1 {
            power = multiply(power, square);
        }
        square = multiply(square, square);
        exponent >>= 1;
    }
    power
}

/// The most words that one of three streams takes before they are joined.
const LONGEST_STREAM: usize = 128;
/// With fewer words than this in each, joining three streams costs more than they save.
const SHORTEST_STREAM: usize = 8;

/// Entry `n` moves a CRC past `n + 1` words.
static WORD_FACTORS: [u32; 2 * LONGEST_STREAM] = {
    let mut factors = [shift_factor(8); 2 * LONGEST_STREAM];
    let x_to_64 = multiply(POLYNOMIAL, POLYNOMIAL);
    let mut n = 1;
    while n < factors.len() {
        factors[n] = multiply(factors[n - 1], x_to_64);
        n += 1;
    }
    factors
};

/// [`Crc32cDriver::update`] for a CPU with an instruction that takes a little-endian word.
///
/// Such an instruction can start every cycle but takes three, so the data is run as three streams.
#[inline(always)]
pub(crate) fn update_in_streams(state: u32, data: &[u8], step: impl Fn(u32, u64) -> u32) -> u32 {
    if data.len() < 3 * 8 * SHORTEST_STREAM {
        update_serially(state, data, step)
    } else {
        three_streams(state, data, step)
    }
}

/// Out of line, so that short data does not pay for saving the registers that this needs.
#[inline(never)]
fn three_streams(mut state: u32, mut data: &[u8], step: impl Fn(u32, u64) -> u32) -> u32 {
    let next = |state, word: &[u8; 8]| step(state, u64::from_le_bytes(*word));
    while data.len() >= 3 * 8 * SHORTEST_STREAM {
        let (words, _) = data.as_chunks();
        let len = LONGEST_STREAM.min(words.len() / 3);
        let (first, rest) = words.split_at(len);
        let (second, third) = rest.split_at(len);
        let mut streams = [state, 0, 0];
        for ((a, b), c) in first.iter().zip(second).zip(third) {
            streams = [
                next(streams[0], a),
                next(streams[1], b),
                next(streams[2], c),
            ];
        }
        let moved = carryless_product(streams[0], WORD_FACTORS[2 * len - 1])
            ^ carryless_product(streams[1], WORD_FACTORS[len - 1]);
        state = streams[2] ^ step(0, moved);
        data = &data[3 * 8 * len..];
    }
    update_serially(state, data, step)
}

/// [`Crc32cDriver::update`], a word at a time.
#[inline(always)]
pub(crate) fn update_serially(state: u32, data: &[u8], step: impl Fn(u32, u64) -> u32) -> u32 {
    let (words, partial) = data.as_chunks();
    let run = |state, words: &[[u8; 8]]| {
        words
            .iter()
            .fold(state, |state, word| step(state, u64::from_le_bytes(*word)))
    };
    // The compiler does not unroll a loop around inline assembly by itself.
    let (fours, rest) = words.as_chunks::<4>();
    let state = run(
        fours.iter().fold(state, |state, four| run(state, four)),
        rest,
    );
    if partial.is_empty() {
        return state;
    }
    // The odd bytes go at the end of a word, since zeros leave a zero state as it is.
    let bits = 8 * partial.len();
    let last = match data.last_chunk() {
        Some(word) => u64::from_le_bytes(*word) >> (64 - bits),
        None => partial
            .iter()
            .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let state = u64::from(state);
    (state >> bits) as u32 ^ step(0, (state ^ last) << (64 - bits))
}

/// Multiplies with integer instructions, and with no table for the data to index. Taking every
/// fourth bit of each factor leaves room for the carries, which are then masked off.
#[inline(always)]
fn carryless_product(a: u32, b: u32) -> u64 {
    const EVERY_FOURTH: u64 = u64::MAX / 15;
    let comb = |value: u32, phase: usize| u64::from(value) & EVERY_FOURTH << (phase % 4);
    (0..4).fold(0, |product, phase| {
        let term = |i| comb(a, i).wrapping_mul(comb(b, 4 + phase - i));
        product | (term(0) ^ term(1) ^ term(2) ^ term(3)) & EVERY_FOURTH << phase
    })
}
