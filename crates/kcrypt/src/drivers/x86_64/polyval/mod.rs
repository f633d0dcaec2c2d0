//! POLYVAL on carry-less multiplication, and the field arithmetic that it shares with GCM.

use core::mem::{MaybeUninit, offset_of};

use crate::budget::SimdToken;
use crate::drivers::asm::assembly;
use crate::drivers::primitives::{Block, Polyval};
use crate::drivers::{Detected, Init, Tier};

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

/// Declares a function whose body needs `field.s` alone, for a key with a table of `powers`.
macro_rules! field_function {
    ($(#[$doc:meta])* fn $name:ident $arguments:tt = $body:expr) => {
        assembly! {
            $(#[$doc])*
            unsafe fn $name $arguments;
            body = $body,
            files = ["../vector.s" as vector, "../polyval/field.s" as field],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            powers = const offset_of!(Key, powers),
        }
    };
}
pub(super) use field_function;

/// Declares a driver whose key has `$vectors` vectors of `$length` bytes.
macro_rules! driver {
    ($module:ident, $tier:ident, $vectors:literal * $length:literal) => {
        pub(in crate::drivers) mod $module {
            use super::*;

            /// Its storage is aligned for the widest vector. Saying so here would only pad it.
            #[repr(C, align(16))]
            pub(in crate::drivers) struct Key {
                /// Powers of the key, highest first.
                powers: [[u8; $length]; $vectors],
                /// Room for a vector that starts at the last power.
                overrun: MaybeUninit<[u8; $length - 16]>,
            }

            field_function! {
                /// # Safety
                /// `key` is valid for writes, the CPU has the tier, and a section is open.
                fn init(key: *mut Key, h: &Block) =
                    concat!("kcrypt_polyval_init ", $length, ", ", $vectors)
            }

            field_function! {
                /// # Safety
                /// `data` has `len` bytes, the CPU has the tier, and a section is open.
                fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize) =
                    concat!("kcrypt_absorb ", $length, ", 0, ", $vectors)
            }

            impl Init<dyn Polyval> for Key {
                const TIER: Tier = super::super::$tier;

                fn init<'s>(
                    slot: &'s mut MaybeUninit<Self>,
                    _: Detected<Self>,
                    _: SimdToken<'_>,
                    h: &Block,
                ) -> &'s mut (dyn Polyval + 'static) {
                    // SAFETY: the tokens prove the CPU and the section. `init` sets `powers`.
                    unsafe {
                        init(slot.as_mut_ptr(), h);
                        slot.assume_init_mut()
                    }
                }
            }

            impl Polyval for Key {
                fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
                    // SAFETY: the key proves the CPU, and the token the section.
                    unsafe { absorb(self, hash, data.as_ptr(), data.len()) }
                }

                fn powers(&self) -> &[Block] {
                    self.powers.as_flattened().as_chunks().0
                }
            }
        }
    };
}

driver!(aesni, AESNI, 8 * 16);
driver!(vaes_avx2, VAES_AVX2, 8 * 32);
driver!(vaes_avx512, VAES_AVX512, 8 * 64);
driver!(compact_vaes_avx2, VAES_AVX2, 4 * 32);
driver!(compact_vaes_avx512, VAES_AVX512, 2 * 64);
