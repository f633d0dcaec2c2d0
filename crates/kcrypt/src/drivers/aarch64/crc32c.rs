//! CRC32C with the CRC32CX instruction. It uses general registers alone, so needs no section.

use core::arch::asm;

use crate::drivers::crc32c::{Crc32cDriver, update_in_streams};
use crate::drivers::tiers::crc32c::Armv8;

impl Crc32cDriver for Armv8 {
    fn update(&self, state: u32, data: &[u8]) -> u32 {
        update_in_streams(state, data, |mut state, word| {
            // SAFETY: the tier proves the instruction, which touches only its operands.
            unsafe {
                asm!(
                    ".arch_extension crc",
                    "crc32cx {state:w}, {state:w}, {word}",
                    state = inout(reg) state,
                    word = in(reg) word,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            state
        })
    }
}
