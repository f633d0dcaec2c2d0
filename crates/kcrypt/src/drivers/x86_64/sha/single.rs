//! SHA-256 and SHA-512 of one message, on AVX2 and BMI2.

use core::mem::offset_of;

use crate::drivers::Block;
use crate::drivers::asm::assembly;
use crate::drivers::sha_constants::{SHA256_ROUNDS, SHA512_ROUNDS};

/// The byte shuffles of the schedules.
#[repr(C, align(64))]
struct Shuffles {
    /// For words of four bytes, and of eight.
    big_endian: [Block; 2],
    /// These move the even words to one half, and zero the other.
    to_first_half: Block,
    to_second_half: Block,
}

const ZERO: u8 = 0x80;

#[rustfmt::skip]
static SHUFFLES: Shuffles = Shuffles {
    big_endian: [super::flipping(3), super::flipping(7)],
    to_first_half: [0, 1, 2, 3, 8, 9, 10, 11, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO],
    to_second_half: [ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, 0, 1, 2, 3, 8, 9, 10, 11],
};

macro_rules! absorb_function {
    ($name:ident = $tier:literal, $schedule:literal, $constants:ident, word: $word:literal) => {
        assembly! {
            /// # Safety
            /// The CPU has the tier's features, a section is open, and `blocks` is readable for
            /// `len` bytes, a whole number of blocks.
            pub(super) unsafe fn $name(state: &mut [u8; 8 * $word], blocks: *const u8, len: usize);
            tier = $tier,
            body = "sha2_absorb",
            files = ["single.s", $schedule],
            word = const $word,
            constants = sym $constants,
            shuffles = sym SHUFFLES,
            big_endian = const offset_of!(Shuffles, big_endian) + $word / 8 * size_of::<Block>(),
            to_first_half = const offset_of!(Shuffles, to_first_half),
            to_second_half = const offset_of!(Shuffles, to_second_half),
        }
    };
}

absorb_function!(sha256_avx2 = "width=32, encoding=vex", "single_sha256.s", SHA256_ROUNDS, word: 4);
absorb_function!(sha512_avx2 = "width=32, encoding=vex", "single_sha512.s", SHA512_ROUNDS, word: 8);
absorb_function!(sha512_avx512vl = "width=32, encoding=evex, ternary=1", "single_sha512.s", SHA512_ROUNDS, word: 8);
