//! ECB, CBC and the counter modes.

use core::mem::offset_of;

use crate::drivers::aarch64::functions;
use crate::drivers::asm::{RoundKeys, aes_driver};
use crate::drivers::{Block, Chain, NARROW_CHAINS};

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

const ONE_KEY_CHAINS: usize = NARROW_CHAINS;

functions! {
    files = ["../common.s", "rounds.s", "chains.s"],
    operands = [
        rounds = const RoundKeys::ROUNDS,
        job = const size_of::<Chain>(),
        key = const offset_of!(Chain, key),
        block = const offset_of!(Chain, block),
        src = const offset_of!(Chain, src),
        dst = const offset_of!(Chain, dst),
    ];
    unsafe fn cbc_chains(key: *const u8, jobs: *const Chain, len: usize) = "chains one_key=0, writes=1";
    unsafe fn mac_chains(key: *const u8, jobs: *const Chain, len: usize) = "chains one_key=0, writes=0";
    unsafe fn cbc_chains_of_one_key(key: *const u8, jobs: *const Chain, len: usize)
        = "chains one_key=1, writes=1";
    unsafe fn mac_chains_of_one_key(key: *const u8, jobs: *const Chain, len: usize)
        = "chains one_key=1, writes=0";
}

aes_driver!(Ce);
