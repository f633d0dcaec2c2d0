//! The AES key schedule.

use crate::drivers::aarch64::functions;
use crate::drivers::asm::RoundKeys;

functions! {
    files = ["../common.s", "schedule.s"],
    operands = [rounds = const RoundKeys::ROUNDS];
    pub(in crate::drivers) unsafe fn expand(keys: *mut RoundKeys, bytes: *const u8, len: usize) = "expand";
    pub(in crate::drivers) unsafe fn invert(inverse: *mut RoundKeys, forward: *const RoundKeys) = "invert";
}
