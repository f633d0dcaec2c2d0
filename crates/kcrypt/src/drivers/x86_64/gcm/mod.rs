//! AES-GCM, with the cipher and the hash in one pass.

use core::mem::{MaybeUninit, offset_of};

use super::each_tier;
use super::polyval::{FIELD, Field, field_function};
use crate::buffers::{Buffers, InOut};
use crate::drivers::asm::{RoundKeys, assembly, gcm_driver};
use crate::drivers::{Block, GcmState, Job};

/// What the assembly reads. A vector's worth has a value for each lane.
#[repr(C, align(64))]
struct Constants {
    big_endian_one: [u128; 4],
    sixteen_from_two: [[u32; 4]; 4],
    sixteen_from_zero: [[u32; 4]; 4],
    /// What multiplying by x adds: the modulus for bit 127, and bit 64 for bit 63.
    carries: [u128; 4],
    /// A window on this keeps the first bytes of a vector.
    ones_then_zeros: [[u8; 32]; 2],
    /// How far a vector of one or two counter blocks moves on.
    steps: [[u128; 2]; 2],
    big_endian_from_two: [u128; 2],
    lane_numbers: [u128; 2],
    sixteen: u32,
}

static CONSTANTS: Constants = Constants {
    big_endian_one: [1 << 24; 4],
    // A word for each of four vectors, in the lane that it is bound for.
    sixteen_from_two: [
        [2, 6, 10, 14],
        [3, 7, 11, 15],
        [4, 8, 12, 16],
        [5, 9, 13, 17],
    ],
    sixteen_from_zero: [[0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15]],
    carries: [0xc2 << 120 | 1 << 64 | 1; 4],
    ones_then_zeros: [[0xff; 32], [0; 32]],
    steps: [[1; 2], [2; 2]],
    big_endian_from_two: [2 << 24, 3 << 24],
    lane_numbers: [0, 1],
    sixteen: 16,
};

const _: () = assert!(offset_of!(GcmState, counter) == 0);

macro_rules! gcm_function {
    (fn $name:ident $arguments:tt = $asm_tier:expr, $body:literal $(in $files:tt)?) => {
        gcm_function! { fn $name $arguments = $asm_tier, $body; text = InOut, $(only = $files,)? }
    };
    // A function that runs a text has these files, and any `files` more.
    (
        fn $name:ident $arguments:tt = $asm_tier:expr, $body:literal;
        text = $text:ident, $(files = [$file:literal], $($operands:tt)*)?
    ) => {
        gcm_function! {
            fn $name $arguments = $asm_tier, $body;
            text = $text,
            only = [
                "../partial.s", "../polyval/absorb.s", "counter.s", "groups.s", "tail.s", "gcm.s"
                $(, $file)?
            ],
            $($($operands)*)?
        }
    };
    (
        fn $name:ident $arguments:tt = $asm_tier:expr, $body:literal;
        text = $text:ident, only = [$($file:literal),+], $($operands:tt)*
    ) => {
        assembly! {
            /// # Safety
            /// The CPU has the tier, a section is open, and raw pointers are as the assembly says.
            unsafe fn $name $arguments;
            tier = $asm_tier,
            body = $body,
            files = ["../polyval/field.s", "rounds.s", $($file),+],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            gcm = sym CONSTANTS,
            big_endian_one = const offset_of!(Constants, big_endian_one),
            sixteen_from_two = const offset_of!(Constants, sixteen_from_two),
            sixteen_from_zero = const offset_of!(Constants, sixteen_from_zero),
            carries = const offset_of!(Constants, carries),
            ones_then_zeros = const offset_of!(Constants, ones_then_zeros),
            steps = const offset_of!(Constants, steps),
            big_endian_from_two = const offset_of!(Constants, big_endian_from_two),
            lane_numbers = const offset_of!(Constants, lane_numbers),
            sixteen = const offset_of!(Constants, sixteen),
            aes = const offset_of!(Key, aes),
            rounds = const RoundKeys::ROUNDS,
            powers = const offset_of!(Key, powers),
            key_size = const size_of::<Key>(),
            xored_halves = const offset_of!(Key, xored_halves),
            hash = const offset_of!(GcmState, hash),
            src = const $text::SRC,
            dst = const $text::DST,
            len = const $text::LEN,
            $($operands)*
        }
    };
}

// After the macro, which it uses.
mod avx512;

/// Declares the driver of the tier whose vectors have `$length` bytes, with any more methods of
/// `OneShotDriver` that it has.
macro_rules! driver {
    ($tier:ident, $module:ident, 64, $asm_tier:expr) => {
        driver!($tier, $module, 64, $asm_tier, avx512::one_shot_methods);
    };
    ($tier:ident, $module:ident, $length:literal, $asm_tier:expr $(, $($more:ident)::+)?) => {
        pub(in crate::drivers) mod $module {
            use super::*;

            #[derive(Clone)]
            #[repr(C, align(64))]
            pub(crate) struct Key {
                /// Ends with the two powers above the highest in `powers`.
                higher_powers: MaybeUninit<[Block; 4]>,
                /// Eight vectors of powers of the hash key, highest first.
                pub(super) powers: [[u8; $length]; 8],
                /// For each pair of those vectors, the XOR of each power's halves. AVX-512 has none.
                pub(super) xored_halves: [[u8; $length]; if $length < 64 { 4 } else { 0 }],
                /// Last, so that a vector that starts at the last power stays inside the key.
                pub(super) aes: RoundKeys,
            }

            const _: () = assert!(size_of::<Key>() <= 1408);

            gcm_function! {
                fn init(key: *mut Key) = $asm_tier, "gcm_init" in ["../polyval/powers.s", "key.s"]
            }
            gcm_function! {
                fn seal(
                    key: &Key, nonce: &[u8; 12], aad: *const u8, aad_len: usize,
                    text: &InOut<'_>, tag: &mut Block,
                ) = $asm_tier, "message encrypt=1"
            }
            gcm_function! {
                fn open(
                    key: &Key, nonce: &[u8; 12], aad: *const u8, aad_len: usize,
                    text: &InOut<'_>, tag: &mut Block,
                ) = $asm_tier, "message encrypt=0"
            }
            gcm_function! {
                fn encrypt(key: &Key, state: &mut GcmState, text: &InOut<'_>) = $asm_tier, "step encrypt=1"
            }
            gcm_function! {
                fn decrypt(key: &Key, state: &mut GcmState, text: &InOut<'_>) = $asm_tier, "step encrypt=0"
            }
            gcm_function! {
                fn finish(
                    key: &Key, hash: &Block, first_counter: &Block,
                    aad_len: u64, text_len: u64, tag: &mut Block,
                ) = $asm_tier, "tag" in ["tag.s"]
            }
            field_function! {
                /// # Safety
                /// `data` has `len` bytes, the CPU has the tier, and a section is open.
                fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize) =
                    $asm_tier, "absorb reversed=1", "../polyval/absorb.s"
            }

            gcm_driver! {
                $tier,
                one_shot: { $($($more)::+!();)? },
                steps: {
                    #[inline]
                    fn finish(
                        &self,
                        _: SimdToken<'_>,
                        hash: &mut Block,
                        first_counter: &Block,
                        [aad_len, text_len]: [u64; 2],
                        tag: &mut Block,
                    ) {
                        // SAFETY: the key proves the CPU, and the token the section.
                        unsafe { finish(self, hash, first_counter, aad_len, text_len, tag) }
                    }
                }
            }
        }
    };
}

each_tier!(aes, driver);
