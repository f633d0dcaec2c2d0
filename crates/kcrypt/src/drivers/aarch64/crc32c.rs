//! CRC32C with the CRC32CX instruction. It uses general registers alone, so needs no section.

use core::arch::asm;

use kcrypt_core::cpu::Features;

use crate::Driver;
use crate::drivers::crc32c::Line;
use crate::drivers::primitives::crc32c::{BreakEven, Crc32c, update_in_streams};

pub(in crate::drivers) const ARMV8: Line = Line {
    driver: Driver::new("crc32c", "crc32c-armv8", 400).requiring(Features::CRC32),
    break_even: BreakEven::NEVER,
    code: &Armv8,
};

struct Armv8;

impl Crc32c for Armv8 {
    fn update(&self, state: u32, data: &[u8]) -> u32 {
        update_in_streams(state, data, |mut state, word| {
            // SAFETY: only a CPU that has the instruction selects this line, and it touches only
            // its operands.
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
