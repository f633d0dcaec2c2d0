//! The tables that XTS's assembly reads. Each is aligned to the vectors that it is loaded into.

use crate::drivers::{BLOCK, Block};

/// A shuffle index that gives zero.
const ZERO: u8 = 0x80;

#[repr(C, align(64))]
pub(super) struct Constants {
    /// For each block of a pass, its number in both halves.
    pub(super) exponents: [[u64; 2]; 32],
    /// 64 less each of those.
    pub(super) complements: [[u64; 2]; 32],
    /// x^128 in the field, and that less one, for each lane.
    pub(super) modulus: [[u64; 2]; 4],
    /// How many blocks each of four AVX2 vectors is past the first, for each lane.
    pub(super) windows: [[u32; 4]; 2],
    /// For each word, a shuffle that makes it the first of its lane and zeroes the rest.
    pub(super) one_word: [[Block; 2]; 4],
    /// What a doubling adds to each half, if the other's top bit was set.
    pub(super) carries: [u64; 2],
    /// Any 16 bytes of this are a shuffle that shifts a block and fills it with zeros.
    pub(super) shifts: [Block; 3],
}

/// A shuffle that takes `len` bytes from `start` on.
const fn take(start: u8, len: u8) -> Block {
    let (mut shuffle, mut at) = ([ZERO; BLOCK], 0);
    while at < len {
        shuffle[at as usize] = start + at;
        at += 1;
    }
    shuffle
}

pub(super) static CONSTANTS: Constants = {
    let (mut exponents, mut complements) = ([[0; 2]; 32], [[0; 2]; 32]);
    let mut block = 0;
    while block < 32 {
        exponents[block] = [block as u64; 2];
        complements[block] = [64 - block as u64; 2];
        block += 1;
    }
    Constants {
        exponents,
        complements,
        modulus: [[0x87, 0x86]; 4],
        windows: [[0, 2, 4, 6]; 2],
        one_word: [
            [take(0, 4); 2],
            [take(4, 4); 2],
            [take(8, 4); 2],
            [take(12, 4); 2],
        ],
        carries: [0x87, 1],
        shifts: [[ZERO; BLOCK], take(0, 16), [ZERO; BLOCK]],
    }
};
