//! The AES key schedule, in the two encodings that the x86-64 tiers share.

use core::mem::offset_of;

use crate::drivers::asm::{RoundKeys, assembly};
use crate::drivers::tiers::aes;

#[repr(C, align(16))]
struct Constants {
    /// Shuffles that put RotWord of one word in every column.
    rotate_word_1: [[u8; 4]; 4],
    rotate_word_3: [[u8; 4]; 4],
    /// Each in every column.
    round_constants: [[u32; 4]; 10],
}

static CONSTANTS: Constants = Constants {
    rotate_word_1: [[5, 6, 7, 4]; 4],
    rotate_word_3: [[13, 14, 15, 12]; 4],
    round_constants: [
        [0x01; 4], [0x02; 4], [0x04; 4], [0x08; 4], [0x10; 4], [0x20; 4], [0x40; 4], [0x80; 4],
        [0x1b; 4], [0x36; 4],
    ],
};

macro_rules! schedule_function {
    (fn $name:ident $arguments:tt = $asm_tier:literal, $body:literal) => {
        assembly! {
            /// # Safety
            /// As [`Schedule`](crate::drivers::asm::Schedule) says.
            unsafe fn $name $arguments;
            tier = $asm_tier,
            body = $body,
            files = ["schedule.s"],
            rounds = const RoundKeys::ROUNDS,
            constants = sym CONSTANTS,
            rotate_word_1 = const offset_of!(Constants, rotate_word_1),
            rotate_word_3 = const offset_of!(Constants, rotate_word_3),
            round_constants = const offset_of!(Constants, round_constants),
        }
    };
}

macro_rules! schedule {
    ($module:ident = $asm_tier:literal for $($tier:ident),+) => {
        mod $module {
            use super::*;

            schedule_function! {
                fn expand(keys: *mut RoundKeys, material: *const u8, len: usize) = $asm_tier, "expand"
            }
            schedule_function! {
                fn invert(inverse: *mut RoundKeys, forward: *const RoundKeys) = $asm_tier, "invert"
            }
            $(crate::drivers::asm::schedule_of!(aes::$tier);)+
        }
    };
}

schedule!(vex = "width=16, encoding=vex" for VaesAvx512, VaesAvx2, AesniAvx);
schedule!(sse = "width=16, encoding=sse" for Aesni);
