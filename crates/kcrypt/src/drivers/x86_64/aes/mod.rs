//! AES with ECB, CBC and the counter modes: one assembly body for each, at three vector widths.

mod schedule;

use core::mem::offset_of;

use super::each_tier;
use crate::drivers::asm::{RoundKeys, aes_driver, assembly};
use crate::drivers::{Block, Chain};

/// The vectors in a full pass of `passes.s`.
pub(super) const PASS_VECTORS: usize = 8;

#[repr(C, align(64))]
struct Counting {
    /// What each block of a pass adds to its first counter.
    block_numbers: [u128; 32],
    /// The blocks in a pass, in every word of one lane, and in each of 2 and 4 lanes.
    pass_lengths: [[u128; 4]; 3],
    word_numbers: [u32; 8],
    /// A shuffle that reverses a block.
    reversal: Block,
}

static COUNTING: Counting = Counting {
    block_numbers: [
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
        25, 26, 27, 28, 29, 30, 31,
    ],
    pass_lengths: [[0x8_0000_0008_0000_0008_0000_0008; 4], [16; 4], [32; 4]],
    word_numbers: [0, 1, 2, 3, 4, 5, 6, 7],
    reversal: [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0],
};

/// Declares a function of round keys, a source, a destination, a length and any more arguments.
/// The operands that follow its files are for them.
macro_rules! cipher_function {
    (
        fn $name:ident($($argument:ident: $type:ty),*) = $asm_tier:expr, $body:literal,
        [$($path:literal),+] $(, $($operands:tt)*)?
    ) => {
        assembly! {
            /// # Safety
            /// The CPU has this tier's features and a section is open. `src`, `dst` and `len` are
            /// those of an [`InOut`], and the other pointers are valid.
            pub(in crate::drivers::x86_64) unsafe fn $name(
                keys: *const RoundKeys, src: *const u8, dst: *mut u8, len: usize,
                $($argument: $type),*
            );
            tier = $asm_tier,
            body = $body,
            files = ["../partial.s", "key_sizes.s", "rounds.s", $($path),+],
            rounds = const RoundKeys::ROUNDS,
            $($($operands)*)?
        }
    };
}

macro_rules! counter_function {
    (
        fn $name:ident $arguments:tt = $asm_tier:expr, $body:literal
        $(, [$($path:literal),+], $($operands:tt)*)?
    ) => {
        cipher_function! {
            fn $name $arguments = $asm_tier, $body,
            ["passes.s", "ctr.s" $($(, $path)+)?],
            constants = sym COUNTING,
            block_numbers = const offset_of!(Counting, block_numbers),
            pass_lengths = const offset_of!(Counting, pass_lengths),
            word_numbers = const offset_of!(Counting, word_numbers),
            reversal = const offset_of!(Counting, reversal),
            $($($operands)*)?
        }
    };
}

/// Declares functions that run several chains.
macro_rules! chain_functions {
    ($asm_tier:expr; $($name:ident = $body:literal;)+) => {$(
        assembly! {
            /// # Safety
            /// The CPU has this tier's features, a section is open, and the jobs are as the
            /// assembly says.
            unsafe fn $name(keys: *const u8, jobs: *const Chain, len: usize);
            tier = $asm_tier,
            body = $body,
            files = ["key_sizes.s", "rounds.s", "chains.s"],
            rounds = const RoundKeys::ROUNDS,
            one_key_chains = const ONE_KEY_CHAINS,
            job = const size_of::<Chain>(),
            key = const offset_of!(Chain, key),
            block = const offset_of!(Chain, block),
            src = const offset_of!(Chain, src),
            dst = const offset_of!(Chain, dst),
        }
    )+};
}

/// The tier that works on single blocks beside one of this width.
macro_rules! at_block_width {
    (16, $asm_tier:expr) => {
        $asm_tier
    };
    ($length:tt, $asm_tier:expr) => {
        "width=16, encoding=vex"
    };
}

// After the macros, which it uses.
mod ctr_hashed;

/// Declares the two key types of a tier with the assembler arguments `asm_tier`, which may have a
/// `fused` counter and hash.
macro_rules! driver {
    ($tier:ident, $module:ident, 64, $asm_tier:expr) => {
        driver!($tier, $module, 64, $asm_tier, ctr_hashed::run);
    };
    ($tier:ident, $module:ident, $length:tt, $asm_tier:expr $(, $fused:path)?) => {
        pub(crate) mod $module {
            use super::*;

            cipher_function! {
                fn ecb_encrypt() = $asm_tier, "ecb decrypt=0",
                ["passes.s", "ecb.s"]
            }
            cipher_function! {
                fn ecb_decrypt() = $asm_tier, "ecb decrypt=1",
                ["passes.s", "ecb.s"]
            }
            cipher_function! {
                fn cbc_encrypt(iv: *mut Block) = $asm_tier, "cbc_encrypt store=1",
                ["cbc_encrypt.s"]
            }
            cipher_function! {
                fn cbc_mac(mac: *mut Block) = $asm_tier, "cbc_encrypt store=0",
                ["cbc_encrypt.s"]
            }
            cipher_function! {
                fn cbc_decrypt(iv: *mut Block) = $asm_tier, "cbc_decrypt",
                ["passes.s", "cbc_decrypt.s"]
            }
            counter_function! {
                fn ctr_be32(counter: *const Block) = $asm_tier, "ctr big_endian=1"
            }
            counter_function! {
                fn ctr_le32(counter: *const Block, mask: *const Block) =
                    $asm_tier, "ctr big_endian=0"
            }

            const ONE_KEY_CHAINS: usize = if $length > 16 { 16 } else { 8 };

            chain_functions! {
                $asm_tier;
                cbc_chains_of_one_key = "chains one_key=1, writes=1";
                mac_chains_of_one_key = "chains one_key=1, writes=0";
            }
            chain_functions! {
                at_block_width!($length, $asm_tier);
                cbc_chains = "chains one_key=0, writes=1";
                mac_chains = "chains one_key=0, writes=0";
            }

            aes_driver!($tier $(, $fused)?);
        }
    };
}

each_tier!(aes, driver);
