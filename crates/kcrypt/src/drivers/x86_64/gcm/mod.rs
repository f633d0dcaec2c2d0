//! AES-GCM, with the cipher and the hash in one pass.

use core::mem::{MaybeUninit, offset_of};

use super::each_tier;
use super::polyval::{FIELD, Field, field_function};
use crate::budget::SLICE;
use crate::buffers::{Buffers, InOut};
use crate::drivers::asm::{RoundKeys, assembly, gcm_driver};
use crate::drivers::{Block, Direction, GCM_LANES, GcmState, ShortMessage};

/// What the assembly reads. A vector's worth has a value for each lane.
#[repr(C, align(64))]
struct Constants {
    big_endian_one: [u128; 4],
    /// What multiplying by x adds: the modulus for bit 127, and bit 64 for bit 63.
    carries: [u128; 4],
    /// A window on this keeps the first bytes of a vector.
    ones_then_zeros: [[u8; 32]; 2],
    /// What turns the count 1 into each of a group's, for groups of 8, 16 and 32 blocks in turn.
    counts: [u128; 8 + 16 + 32],
    /// Each lane's number, and the number of lanes.
    lane_numbers: [u128; 5],
}

static CONSTANTS: Constants = Constants {
    big_endian_one: [1 << 24; 4],
    carries: [0xc2 << 120 | 1 << 64 | 1; 4],
    ones_then_zeros: [[0xff; 32], [0; 32]],
    counts: {
        let (mut counts, mut index) = ([0; 8 + 16 + 32], 0);
        while index < counts.len() {
            let group = 1 << (index + 8).ilog2();
            counts[index] = ((((index + 8 + 2) % group) ^ 1) as u128) << 120;
            index += 1;
        }
        counts
    },
    lane_numbers: [0, 1, 2, 3, 4],
};

const _: () = assert!(offset_of!(GcmState, counter) == 0);

/// What a call of `crypt` is to do, in the one register that is left for it. `gcm.s` has the layout.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Form(u64);

impl Form {
    const DECRYPT: u64 = 1;
    const STEP: u64 = 2;
    const ANY_COUNT: u64 = 4;
    /// The AAD's and the text's lengths in bits must each fit half a word.
    const LONGEST: usize = (1 << 29) - 1;

    #[inline]
    fn message(direction: Direction, aad: &[u8], text_len: usize) -> Self {
        const { assert!(SLICE <= Self::LONGEST) };
        debug_assert!(aad.len() + text_len <= SLICE);
        Self((aad.len() as u64) << 35 | Self::direction(direction))
    }

    #[inline]
    fn step(direction: Direction, state: &GcmState, group_blocks: u32) -> Self {
        let starts_group = state
            .public_count()
            .is_some_and(|count| count % group_blocks == 2);
        let any_count = u64::from(!starts_group) * Self::ANY_COUNT;
        Self(Self::STEP | any_count | Self::direction(direction))
    }

    #[inline]
    fn direction(direction: Direction) -> u64 {
        u64::from(direction == Direction::Decrypt) * Self::DECRYPT
    }
}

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
                "../partial.s", "../polyval/pairs.s", "../polyval/absorb.s",
                "counter.s", "groups.s", "tail.s", "gcm.s"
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
            files = ["../polyval/field.s", "../aes/key_sizes.s", "rounds.s", $($file),+],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            gcm = sym CONSTANTS,
            big_endian_one = const offset_of!(Constants, big_endian_one),
            carries = const offset_of!(Constants, carries),
            ones_then_zeros = const offset_of!(Constants, ones_then_zeros),
            counts = const offset_of!(Constants, counts),
            lane_numbers = const offset_of!(Constants, lane_numbers),
            aes = const offset_of!(Key, aes),
            rounds = const RoundKeys::ROUNDS,
            powers = const offset_of!(Key, powers),
            key_size = const size_of::<Key>(),
            xored_halves = const offset_of!(Key, xored_halves),
            hash = const offset_of!(GcmState, hash),
            decrypt = const Form::DECRYPT,
            step = const Form::STEP,
            any_count = const Form::ANY_COUNT,
            src = const $text::SRC,
            dst = const $text::DST,
            len = const $text::LEN,
            $($operands)*
        }
    };
}

// After the macro, which it uses.
mod avx512;
mod lanes;

/// Declares the driver of the tier whose vectors have `$length` bytes, with any more methods of
/// `OneShotDriver` that it has.
macro_rules! driver {
    ($tier:ident, $module:ident, 64, $asm_tier:expr) => {
        driver!($tier, $module, 64, $asm_tier, avx512::one_shot_methods);
    };
    ($tier:ident, $module:ident, $length:tt, $asm_tier:expr $(, $($more:ident)::+)?) => {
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
                fn crypt(
                    key: &Key, nonce: *const u8, aad: *const u8, form: Form,
                    text: &InOut<'_>, out: *mut u8,
                ) = $asm_tier, "crypt"
            }
            gcm_function! {
                fn finish(
                    key: &Key, hash: &Block, first_counter: &Block,
                    aad_len: u64, text_len: u64, tag: &mut Block,
                ) = $asm_tier, "tag" in ["tag.s"]
            }
            lanes::functions!($length, $asm_tier);
            field_function! {
                /// # Safety
                /// `data` has `len` bytes, the CPU has the tier, and a section is open.
                fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize) =
                    $asm_tier, "absorb reversed=1",
                    "../partial.s", "../polyval/pairs.s", "../polyval/absorb.s"
            }

            /// # Safety
            /// The CPU has the tier, and a section is open.
            #[inline]
            unsafe fn message(
                key: &Key,
                direction: Direction,
                nonce: &[u8; 12],
                aad: &[u8],
                text: &InOut<'_>,
                tag: &mut Block,
            ) {
                let form = Form::message(direction, aad, text.len());
                // SAFETY: the caller's promise, and the form has no more than the AAD's length.
                unsafe { crypt(key, nonce.as_ptr(), aad.as_ptr(), form, text, tag.as_mut_ptr()) }
            }

            /// # Safety
            /// As for [`message`].
            #[inline]
            unsafe fn step(key: &Key, direction: Direction, state: &mut GcmState, text: &InOut<'_>) {
                let (unused, form) = (core::ptr::null(), Form::step(direction, state, 8 * $length / 16));
                // SAFETY: the caller's promise, and a step reads neither nonce nor AAD.
                unsafe { crypt(key, unused, unused, form, text, core::ptr::from_mut(state).cast()) }
            }

            gcm_driver! {
                $tier,
                one_shot: { $($($more)::+!();)? },
                steps: {
                    #[inline(always)]
                    fn masks_short_texts(&self) -> bool {
                        $length == 64
                    }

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
