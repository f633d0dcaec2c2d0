//! ECB, CBC and the counter modes.

use crate::drivers::Block;
use crate::drivers::aarch64::functions;
use crate::drivers::asm::{RoundKeys, aes_driver};

functions! {
    files = ["../common.s", "rounds.s", "blocks.s"],
    operands = [rounds = const RoundKeys::ROUNDS];
    unsafe fn ecb_encrypt(key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize) = "ecb encrypt";
    unsafe fn ecb_decrypt(key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize) = "ecb decrypt";
    unsafe fn cbc_encrypt(key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize, iv: &mut Block)
        = "cbc_encrypt stores=1";
    unsafe fn cbc_mac(key: &RoundKeys, src: *const u8, unused: *mut u8, len: usize, mac: &mut Block)
        = "cbc_encrypt stores=0";
    unsafe fn cbc_decrypt(key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize, iv: &mut Block)
        = "cbc_decrypt";
}

functions! {
    files = ["../common.s", "rounds.s", "ctr.s"],
    operands = [rounds = const RoundKeys::ROUNDS];
    unsafe fn ctr_be32(key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize, counter: &Block)
        = "ctr be32";
    unsafe fn ctr_le32(
        key: &RoundKeys, src: *const u8, dst: *mut u8, len: usize, counter: &Block, mask: &Block,
    ) = "ctr le32";
}

aes_driver!(Ce);
