//! POLYVAL on carry-less multiplication, and the field arithmetic that it shares with GCM.

use core::mem::{MaybeUninit, offset_of};

use super::each_tier;
use crate::budget::SimdToken;
use crate::drivers::asm::assembly;
use crate::drivers::dispatch::Init;
use crate::drivers::{Block, CompactPolyvalKey, PolyvalDriver, PolyvalKey, tiers};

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

/// Declares a function whose body is in `file` and builds on `field.s`, for a key with `powers`.
macro_rules! field_function {
    ($(#[$doc:meta])* fn $name:ident $arguments:tt = $asm_tier:expr, $body:expr, $file:literal) => {
        assembly! {
            $(#[$doc])*
            unsafe fn $name $arguments;
            tier = $asm_tier,
            body = $body,
            files = ["../partial.s", "../polyval/field.s", $file],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            powers = const offset_of!(Key, powers),
            key_size = const size_of::<Key>(),
        }
    };
}
pub(super) use field_function;

/// Declares a tier's two keys: eight vectors of powers, and for a compact one eight powers.
macro_rules! driver {
    ($tier:ident, $module:ident, 16, $asm_tier:expr) => {
        key!($tier, $module, PolyvalKey, 8 * 16, 16, $asm_tier);
        crate::drivers::polyval_is_compact!(tiers::aes::$tier);
    };
    ($tier:ident, $module:ident, $length:literal, $asm_tier:expr) => {
        mod $module {
            use super::*;

            key!($tier, full, PolyvalKey, 8 * $length, $length, $asm_tier);
            // It lives on the stack, where wider alignment would cost more than a kernel has.
            key!(
                $tier,
                compact,
                CompactPolyvalKey,
                (128 / $length) * $length,
                16,
                $asm_tier
            );
        }
    };
}

macro_rules! key {
    ($tier:ident, $module:ident, $primitive:ident, $vectors:tt * $length:literal, $align:literal, $asm_tier:expr) => {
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
                    $asm_tier, concat!("absorb reversed=0, vectors=", stringify!($vectors)), "absorb.s"
            }

            impl Init<$primitive> for tiers::aes::$tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    h: &Block,
                ) -> &'s mut Key {
                    // SAFETY: the tokens prove the CPU and the section. `init` sets `powers`.
                    unsafe {
                        init(slot.as_mut_ptr(), h);
                        slot.assume_init_mut()
                    }
                }
            }

            impl PolyvalDriver for Key {
                #[inline]
                fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { absorb(self, hash, data.as_ptr(), data.len()) }
                }

                #[inline]
                fn powers(&self) -> &[Block] {
                    self.powers.as_flattened().as_chunks().0
                }
            }
        }
    };
}

each_tier!(aes, driver);
