//! The AES key schedule.

use crate::drivers::aarch64::functions;
use crate::drivers::asm::{RoundKeys, schedule_of};
use crate::drivers::tiers::aes::Ce;

functions! {
    files = ["../common.s", "schedule.s"],
    operands = [rounds = const RoundKeys::ROUNDS];
    unsafe fn expand(keys: *mut RoundKeys, bytes: *const u8, len: usize) = "expand";
    unsafe fn invert(inverse: *mut RoundKeys, forward: *const RoundKeys) = "invert";
}

schedule_of!(Ce);
