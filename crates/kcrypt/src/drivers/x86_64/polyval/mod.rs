//! POLYVAL on carry-less multiplication, and the field arithmetic that it shares with GCM.

use core::mem::{MaybeUninit, offset_of};

use super::each_tier;
use crate::budget::SimdToken;
use crate::drivers::asm::{assembly, polyval_driver};
use crate::drivers::tiers::aes;
use crate::drivers::{Block, PolyvalOnceDriver};

/// What `field.s` reads, in each lane of the widest vector.
#[repr(C, align(64))]
pub(super) struct Field {
    /// A shuffle that reverses a block's bytes.
    pub(super) reverse: [u128; 4],
    /// The modulus's terms x^127, x^126 and x^121, divided by x^64.
    pub(super) modulus: [u128; 4],
}

pub(super) static FIELD: Field = Field {
    reverse: [0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f; 4],
    modulus: [0xc2 << 56; 4],
};

/// Declares a function whose body is in the last `file` and builds on `field.s`, for a key with `powers`.
macro_rules! field_function {
    ($(#[$doc:meta])* fn $name:ident $arguments:tt = $asm_tier:expr, $body:expr, $($file:literal),+) => {
        assembly! {
            $(#[$doc])*
            unsafe fn $name $arguments;
            tier = $asm_tier,
            body = $body,
            files = ["../polyval/field.s", $($file),+],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            powers = const offset_of!(Key, powers),
            key_size = const size_of::<Key>(),
        }
    };
}
pub(super) use field_function;

/// Declares `hash_once` in an encoding, for the tiers listed.
macro_rules! once {
    ($name:ident = $asm_tier:literal for $($tier:ident),+) => {
        assembly! {
            /// # Safety
            /// Each part has its length, the CPU has one of the tiers, and a section is open.
            unsafe fn $name(
                key: &Block, first: *const u8, first_len: usize, second: *const u8,
                second_len: usize, block: &mut Block,
            );
            tier = $asm_tier,
            body = "hash_once",
            files = ["../partial.s", "field.s", "once.s"],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
        }

        $(impl PolyvalOnceDriver for aes::$tier {
            #[inline]
            fn hash_once(
                &self,
                _: SimdToken<'_>,
                _: aes::Tier,
                key: &Block,
                [first, second]: [&[u8]; 2],
                block: &mut Block,
            ) {
                // SAFETY: the tier proves the CPU, the token the section, and the parts are slices.
                unsafe { $name(key, first.as_ptr(), first.len(), second.as_ptr(), second.len(), block) }
            }
        })+
    };
}

once!(hash_once_vex = "width=16, encoding=vex" for VaesAvx512, VaesAvx2, AesniAvx);
once!(hash_once_sse = "width=16, encoding=sse" for Aesni);

/// Declares a tier's two keys: eight vectors of powers, and for a compact one eight powers.
macro_rules! driver {
    ($tier:ident, $module:ident, 16, $asm_tier:expr) => {
        key!(
            $tier,
            $module,
            [PolyvalKey, CompactPolyvalKey],
            8 * 16,
            16,
            $asm_tier
        );
    };
    ($tier:ident, $module:ident, $length:literal, $asm_tier:expr) => {
        mod $module {
            use super::*;

            key!($tier, full, [PolyvalKey], 8 * $length, $length, $asm_tier);
            // It lives on the stack, where wider alignment would cost more than a kernel has.
            key!(
                $tier,
                compact,
                [CompactPolyvalKey],
                (128 / $length) * $length,
                16,
                $asm_tier
            );
        }
    };
}

macro_rules! key {
    ($tier:ident, $module:ident, $primitives:tt, $vectors:tt * $length:literal, $align:literal, $asm_tier:expr) => {
        mod $module {
            use super::*;

            #[allow(unused_parens, reason = "they make the count one token")]
            const VECTORS: usize = $vectors;

            #[derive(Clone)]
            #[repr(C, align($align))]
            pub(crate) struct Key {
                /// Powers of the key, highest first.
                powers: [[u8; $length]; VECTORS],
                /// Room for a vector that starts at the last power.
                overrun: MaybeUninit<[u8; $length - 16]>,
            }

            field_function! {
                /// # Safety
                /// `key` is valid for writes, the CPU has the tier, and a section is open.
                fn init(key: *mut Key, h: &Block) =
                    $asm_tier, concat!("polyval_init vectors=", stringify!($vectors)), "powers.s"
            }

            field_function! {
                /// # Safety
                /// `data` has `len` bytes, the CPU has the tier, and a section is open.
                fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize) =
                    $asm_tier, concat!("absorb reversed=0, vectors=", stringify!($vectors)),
                    "../partial.s", "pairs.s", "absorb.s"
            }

            polyval_driver! {
                $tier, $primitives,

                #[inline]
                fn powers(&self) -> &[Block] {
                    self.powers.as_flattened().as_chunks().0
                }
            }
        }
    };
}

each_tier!(aes, driver);
