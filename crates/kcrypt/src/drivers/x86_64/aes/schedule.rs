//! The AES key schedule, which every x86-64 tier shares.

use core::mem::offset_of;

use crate::drivers::asm::{RoundKeys, assembly};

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
    ($(#[$doc:meta])* $visibility:vis fn $name:ident $arguments:tt = $body:literal) => {
        assembly! {
            $(#[$doc])*
            $visibility unsafe fn $name $arguments;
            tier = "width=16, encoding=sse",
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

schedule_function! {
    /// # Safety
    /// As for [`RoundKeys::expand`], and `material` has `len` bytes: 16, 24 or 32.
    pub(in crate::drivers) fn expand(keys: *mut RoundKeys, material: *const u8, len: usize) = "expand"
}

schedule_function! {
    /// Writes the decryption keys that match `forward` to `inverse`.
    ///
    /// # Safety
    /// `inverse` is valid for writes and apart from `forward`, which is set. The CPU has AES-NI,
    /// and a section is open.
    pub(in crate::drivers) fn invert(inverse: *mut RoundKeys, forward: *const RoundKeys) =
        "invert"
}
