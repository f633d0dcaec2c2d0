//! XTS: one assembly body at three vector widths.

mod constants;

use core::mem::{MaybeUninit, offset_of};
use core::ptr::null_mut;

use constants::{CONSTANTS, Constants};

use super::aes::PASS_VECTORS;
use super::each_tier;
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::asm::{RoundKeys, Schedule, assembly};
use crate::drivers::dispatch::Init;
use crate::drivers::{
    AesKeyBytes, BLOCK, Block, Direction, XtsDataDriver, XtsDataKey, XtsDriver, XtsKey,
    sectors_one_by_one, tiers,
};

/// The assembly is handed the data keys of its direction, and finds the tweak keys from there.
#[derive(Clone)]
#[repr(C)]
struct Schedules {
    encrypt: RoundKeys,
    tweak: RoundKeys,
    decrypt: RoundKeys,
}

impl Schedules {
    /// # Safety
    /// `this` is valid for writes, and a section is open.
    unsafe fn expand(this: *mut Self, tier: impl Schedule, [data, tweak]: [AesKeyBytes<'_>; 2]) {
        // SAFETY: the caller vouches for each.
        unsafe {
            tier.expand_both(&raw mut (*this).encrypt, &raw mut (*this).decrypt, data);
            tier.expand(&raw mut (*this).tweak, tweak);
        }
    }

    const fn offset(direction: Direction) -> usize {
        match direction {
            Direction::Encrypt => offset_of!(Self, encrypt),
            Direction::Decrypt => offset_of!(Self, decrypt),
        }
    }

    /// The data keys, through a pointer that may reach the tweak keys too.
    #[inline]
    fn data_keys(&self, direction: Direction) -> *const RoundKeys {
        core::ptr::from_ref(self)
            .wrapping_byte_add(Self::offset(direction))
            .cast()
    }
}

/// A run of one or more sectors.
#[repr(C)]
struct Sectors {
    first: u64,
    stride: u64,
    /// A non-zero number of full passes.
    sector_len: usize,
    /// The last address in the source at which a sector fits.
    last_start: *const u8,
}

/// Leaves out a partial block, for which the assembly would steal.
#[inline]
fn whole<'a>(blocks: &'a mut InOut<'_>) -> InOut<'a> {
    blocks.split_to(blocks.len() - blocks.len() % BLOCK)
}

macro_rules! xts_function {
    (
        fn $name:ident($($argument:ident: $type:ty),*) =
            $asm_tier:expr, $body:literal in $file:literal, $length:literal, $direction:ident
    ) => {
        assembly! {
            /// # Safety
            /// The CPU has this tier's features and a section is open. `keys` is this direction's
            /// [`Schedules::data_keys`], or any round keys if there is a `next`. `src` and `dst`
            /// are those of an [`InOut`], and the length or the plan stays within it. The other
            /// pointers are valid, but `next` may be null.
            unsafe fn $name(
                keys: *const RoundKeys, src: *const u8, dst: *mut u8, $($argument: $type),*
            );
            tier = $asm_tier,
            body = $body,
            files = ["../aes/key_sizes.s", "../aes/rounds.s", "../aes/passes.s", "masks.s", $file],
            decrypt = const matches!(Direction::$direction, Direction::Decrypt) as u8,
            tweak_keys = const offset_of!(Schedules, tweak) as isize
                - Schedules::offset(Direction::$direction) as isize,
            pass = const PASS_VECTORS * $length,
            rounds = const RoundKeys::ROUNDS,
            constants = sym CONSTANTS,
            exponents = const offset_of!(Constants, exponents),
            complements = const offset_of!(Constants, complements),
            modulus = const offset_of!(Constants, modulus),
            windows = const offset_of!(Constants, windows),
            one_word = const offset_of!(Constants, one_word),
            carries = const offset_of!(Constants, carries),
            shifts = const offset_of!(Constants, shifts),
            first = const offset_of!(Sectors, first),
            stride = const offset_of!(Sectors, stride),
            sector_len = const offset_of!(Sectors, sector_len),
            last_start = const offset_of!(Sectors, last_start),
        }
    };
}

/// Declares the key type of a tier whose vectors have `length` bytes.
macro_rules! driver {
    ($tier:ident, $module:ident, $length:literal, $asm_tier:expr) => {
        pub(crate) mod $module {
            use super::*;

            xts_function! {
                fn encrypt_unit(len: usize, start: *const Block, next: *mut Block) =
                    $asm_tier, "xts_unit" in "unit.s", $length, Encrypt
            }
            xts_function! {
                fn decrypt_unit(len: usize, start: *const Block, next: *mut Block) =
                    $asm_tier, "xts_unit" in "unit.s", $length, Decrypt
            }
            xts_function! {
                fn encrypt_sectors(plan: *const Sectors) =
                    $asm_tier, "xts_sectors" in "sectors.s", $length, Encrypt
            }
            xts_function! {
                fn decrypt_sectors(plan: *const Sectors) =
                    $asm_tier, "xts_sectors" in "sectors.s", $length, Decrypt
            }

            #[derive(Clone)]
            #[repr(transparent)]
            pub(crate) struct Key(Schedules);

            /// With no `next`, `start` is the tweak. Otherwise it is the first mask.
            ///
            /// # Safety
            /// The CPU has the tier, and the pointers are as for `encrypt_unit`.
            #[inline]
            unsafe fn unit(
                keys: *const RoundKeys,
                _: SimdToken<'_>,
                direction: Direction,
                text: InOut<'_>,
                start: *const Block,
                next: *mut Block,
            ) {
                let run = match direction {
                    Direction::Encrypt => encrypt_unit,
                    Direction::Decrypt => decrypt_unit,
                };
                // SAFETY: the caller's promise, and the token proves the section.
                unsafe { run(keys, text.src(), text.dst(), text.len(), start, next) }
            }

            /// # Safety
            /// The CPU has the tier, and `keys` is valid for reads.
            #[inline]
            unsafe fn blocks(
                keys: *const RoundKeys,
                simd: SimdToken<'_>,
                direction: Direction,
                mask: &mut Block,
                mut text: InOut<'_>,
            ) {
                let mask = core::ptr::from_mut(mask);
                // SAFETY: the caller's promise, and the mask comes from an exclusive borrow.
                unsafe { unit(keys, simd, direction, whole(&mut text), mask, mask) }
            }

            #[derive(Clone)]
            #[repr(transparent)]
            pub(crate) struct DataKey(RoundKeys);

            impl Init<XtsDataKey> for tiers::aes::$tier {
                type Key = DataKey;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<DataKey>,
                    (key, direction): (AesKeyBytes<'_>, Direction),
                ) -> &'s mut DataKey {
                    // SAFETY: the tokens prove the features and the section, and the round keys
                    // are the whole key.
                    unsafe {
                        self.expand_one_way(slot.as_mut_ptr().cast(), key, direction);
                        slot.assume_init_mut()
                    }
                }
            }

            impl XtsDataDriver for DataKey {
                #[inline]
                fn crypt(
                    &self,
                    simd: SimdToken<'_>,
                    direction: Direction,
                    mask: &mut Block,
                    text: InOut<'_>,
                ) {
                    // SAFETY: the key proves the features.
                    unsafe { blocks(&self.0, simd, direction, mask, text) }
                }
            }

            impl Init<XtsKey> for tiers::aes::$tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    keys: [AesKeyBytes<'_>; 2],
                ) -> &'s mut Key {
                    // SAFETY: the tokens prove the features and the section, and the schedules are
                    // the whole of `Self`.
                    unsafe {
                        Schedules::expand(slot.as_mut_ptr().cast(), self, keys);
                        slot.assume_init_mut()
                    }
                }
            }

            impl XtsDataDriver for Key {
                #[inline]
                fn crypt(
                    &self,
                    simd: SimdToken<'_>,
                    direction: Direction,
                    mask: &mut Block,
                    text: InOut<'_>,
                ) {
                    // SAFETY: the key proves the features.
                    unsafe { blocks(self.0.data_keys(direction), simd, direction, mask, text) }
                }
            }

            impl XtsDriver for Key {
                #[inline]
                fn first_mask(&self, _: SimdToken<'_>, tweak: &Block, mask: &mut Block) {
                    use crate::drivers::x86_64::aes::$module::ecb_encrypt;
                    // SAFETY: the key proves the features, and the token the section.
                    unsafe { ecb_encrypt(&self.0.tweak, tweak.as_ptr(), mask.as_mut_ptr(), BLOCK) }
                }

                #[inline]
                fn crypt_unit(
                    &self,
                    simd: SimdToken<'_>,
                    direction: Direction,
                    tweak: &Block,
                    mut blocks: InOut<'_>,
                ) {
                    let keys = self.0.data_keys(direction);
                    // SAFETY: the key proves the features, and the tweak is borrowed.
                    unsafe { unit(keys, simd, direction, whole(&mut blocks), tweak, null_mut()) }
                }

                #[inline]
                fn stealing_unit(
                    &self,
                    simd: SimdToken<'_>,
                    direction: Direction,
                    tweak: &Block,
                    text: InOut<'_>,
                ) {
                    let keys = self.0.data_keys(direction);
                    // SAFETY: the key proves the features, and the tweak is borrowed.
                    unsafe { unit(keys, simd, direction, text, tweak, null_mut()) }
                }

                fn crypt_sectors(
                    &self,
                    simd: SimdToken<'_>,
                    direction: Direction,
                    first: u64,
                    stride: u64,
                    sector_len: usize,
                    text: InOut<'_>,
                ) {
                    // One sector alone has no neighbour to hide its tweak behind.
                    let is_stream = (1..text.len()).contains(&sector_len)
                        && sector_len.is_multiple_of(PASS_VECTORS * $length);
                    if !is_stream {
                        return sectors_one_by_one(
                            self, simd, direction, first, stride, sector_len, text,
                        );
                    }
                    let last_start = text.src().wrapping_add(text.len() - sector_len);
                    let plan = Sectors {
                        first,
                        stride,
                        sector_len,
                        last_start,
                    };
                    let run = match direction {
                        Direction::Encrypt => encrypt_sectors,
                        Direction::Decrypt => decrypt_sectors,
                    };
                    // SAFETY: the key proves the features, the token the section, and the plan
                    // was made for this text.
                    unsafe { run(self.0.data_keys(direction), text.src(), text.dst(), &plan) }
                }
            }
        }
    };
}

each_tier!(aes, driver);
