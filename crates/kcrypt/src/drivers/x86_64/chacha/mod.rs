//! ChaCha20 and ChaCha20-Poly1305: one body of assembly at three widths.

mod constants;

use core::mem::{MaybeUninit, offset_of};

use self::constants::{CONSTANTS, Constants};
use super::each_tier;
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::asm::assembly;
use crate::drivers::dispatch::Init;
use crate::drivers::{
    Block, ChaChaDriver, ChaChaKey, Direction, Hashes, KeyThenTag, KeystreamBlock, KeystreamBlocks,
    LaneKey, OneShotDriver, POLY_LANES, Poly1305, Strings, tiers,
};

const _: () = assert!(offset_of!(Hashes<'_>, strings) == 0);

/// Declares functions whose bodies are macros of the `.s` files, which state their contracts.
macro_rules! functions {
    ($asm_tier:expr; $($visibility:vis fn $name:ident $arguments:tt = $body:literal with $($file:literal),+;)+) => {$(
        assembly! {
            $visibility unsafe fn $name $arguments;
            tier = $asm_tier,
            body = $body,
            files = ["../partial.s", "frame.s", "poly1305.s", $($file),+],
            keystream = sym keystream,
            absorb = sym absorb,
            poly_r = const offset_of!(Poly1305, r),
            poly_hash = const offset_of!(Poly1305, hash),
            constants = sym CONSTANTS,
            lane_numbers = const offset_of!(Constants, lane_numbers),
            set_steps = const offset_of!(Constants, set_steps),
            lane_blocks = const offset_of!(Constants, lane_blocks),
            sigma = const offset_of!(Constants, sigma),
            rotate_16 = const offset_of!(Constants, rotate_16),
            rotate_8 = const offset_of!(Constants, rotate_8),
            mask_44 = const offset_of!(Constants, mask_44),
            mask_42 = const offset_of!(Constants, mask_42),
            block_bit = const offset_of!(Constants, block_bit),
            five = const offset_of!(Constants, five),
            twenty = const offset_of!(Constants, twenty),
            top_weight = const offset_of!(Constants, top_weight),
            block_len = const offset_of!(Constants, block_len),
            clamp = const offset_of!(Constants, clamp),
            job = const size_of::<KeystreamBlock>(),
            job_key = const offset_of!(KeystreamBlock, key),
            job_iv = const offset_of!(KeystreamBlock, iv),
            job_src = const offset_of!(KeystreamBlock, src),
            job_dst = const offset_of!(KeystreamBlock, dst),
            job_len = const offset_of!(KeystreamBlock, len),
            count = const offset_of!(Hashes<'_>, count),
            strings = const size_of::<Strings>(),
            starts = const offset_of!(Strings, starts),
            lens = const offset_of!(Strings, lens),
        }
    )+};
}

// After the macro, which it uses.
mod ifma_lanes;

/// Declares the driver of the tier whose vectors have `$length` bytes, with its lanes for hashes.
macro_rules! driver {
    ($tier:ident, $module:ident, 64, $asm_tier:expr) => {
        driver!($tier, $module, 64, $asm_tier, ifma_lanes);
    };
    ($tier:ident, $module:ident, $length:literal, $asm_tier:expr $(, $lanes:ident)?) => {
        pub(crate) mod $module {
            use super::*;

            /// The blocks in a pass of `blocks.s`.
            const BLOCK_LANES: usize = 4 * $length / 16;

            // To call any of these, the CPU has the tier's features, a section is open, and each
            // pointer is valid for its length. Only assembly calls the first two.
            functions! {
                $asm_tier;
                pub(super) fn keystream() = "rounds_keystream" with "rounds.s";
                pub(super) fn absorb() = "poly_absorb" with "ifma.s";
                fn hash(poly: &mut Poly1305, data: *const u8, len: usize) = "text_hash" with "text.s";
                fn xor(key: &Key, iv: &Block, src: *const u8, dst: *mut u8, len: usize) = "text_xor" with "text.s";
                fn seal_piece(
                    key: &Key, iv: &Block, src: *const u8, dst: *mut u8, len: usize,
                    poly: &mut Poly1305,
                ) = "text_piece seal=1, open=0" with "text.s";
                fn open_piece(
                    key: &Key, iv: &Block, src: *const u8, dst: *mut u8, len: usize,
                    poly: &mut Poly1305,
                ) = "text_piece seal=0, open=1" with "text.s";
                fn seal(
                    key: &Key, nonce: &[u8; 12], src: *const u8, dst: *mut u8, len: usize,
                    aad: *const u8, aad_len: usize, tag: &mut Block,
                ) = "text_message seal=1, open=0" with "text.s";
                fn open(
                    key: &Key, nonce: &[u8; 12], src: *const u8, dst: *mut u8, len: usize,
                    aad: *const u8, aad_len: usize, tag: &mut Block,
                ) = "text_message seal=0, open=1" with "text.s";
                fn blocks(jobs: *const KeystreamBlock, end: *const KeystreamBlock) = "blocks" with "rounds.s", "blocks.s";
                fn tags_in_turn(hashes: &Hashes<'_>, keys: &mut [KeyThenTag; POLY_LANES]) = "tags_in_turn" with "tags.s";
            }

            #[derive(Clone)]
            #[repr(C, align(16))]
            pub(crate) struct Key([u8; 32]);

            impl Init<ChaChaKey> for tiers::chacha::$tier {
                type Key = Key;

                #[inline]
                fn init<'s>(
                    self,
                    _: SimdToken<'_>,
                    slot: &'s mut MaybeUninit<Key>,
                    key: &[u8; 32],
                ) -> &'s mut Key {
                    let slot = slot.write(Key([0; 32]));
                    crate::secret::copy_key(&mut slot.0, key);
                    slot
                }
            }

            impl ChaChaDriver for Key {
                #[inline]
                fn xor(&self, _: SimdToken<'_>, iv: &Block, text: InOut<'_>) {
                    // SAFETY: the key proves the features, the token the section, and `InOut`
                    // the buffers.
                    unsafe { xor(self, iv, text.src(), text.dst(), text.len()) }
                }

                #[inline]
                fn absorb(&self, _: SimdToken<'_>, poly: &mut Poly1305, data: &[u8]) {
                    // SAFETY: as in `xor`, with a slice for a buffer.
                    unsafe { hash(poly, data.as_ptr(), data.len()) }
                }

                #[inline]
                fn crypt(
                    &self,
                    _: SimdToken<'_>,
                    direction: Direction,
                    iv: &Block,
                    poly: &mut Poly1305,
                    text: InOut<'_>,
                ) {
                    let piece = match direction {
                        Direction::Encrypt => seal_piece,
                        Direction::Decrypt => open_piece,
                    };
                    // SAFETY: as in `xor`.
                    unsafe { piece(self, iv, text.src(), text.dst(), text.len(), poly) }
                }

                #[inline(always)]
                fn lane_key(&self) -> Option<LaneKey<'_, ChaChaKey>> {
                    // SAFETY: it is the key that the lanes read.
                    Some(unsafe { LaneKey::new(self, tiers::chacha::$tier::PRIORITY, 0) })
                }

                /// A longer text fills over half a pass by itself.
                #[inline(always)]
                fn longest_in_blocks(&self) -> usize {
                    BLOCK_LANES / 2 * 64
                }

                #[inline]
                fn xor_blocks(&self, _: SimdToken<'_>, jobs: KeystreamBlocks<'_>) {
                    let count = jobs.len();
                    for pass in jobs.for_driver(self.lane_key(), count).chunks(BLOCK_LANES) {
                        let pass = pass.as_ptr_range();
                        // SAFETY: as in `xor`. The list has checked its keys and cut its texts.
                        unsafe { blocks(pass.start, pass.end) }
                    }
                }

                $($lanes::methods!();)?

                #[inline]
                fn make_tags(&self, _simd: SimdToken<'_>, hashes: &mut Hashes<'_>, keys: &mut [KeyThenTag; POLY_LANES]) {
                    if hashes.count > 0 $(&& !$lanes::try_to_make_tags(self, _simd, hashes, keys))? {
                        // SAFETY: as in `xor`, and the strings are slices.
                        unsafe { tags_in_turn(hashes, keys) }
                    }
                }
            }

            impl OneShotDriver for Key {
                #[inline]
                fn one_shot(
                    &self,
                    _: SimdToken<'_>,
                    direction: Direction,
                    nonce: &[u8; 12],
                    aad: &[u8],
                    text: &mut InOut<'_>,
                    tag: &mut Block,
                ) {
                    let run = match direction {
                        Direction::Encrypt => seal,
                        Direction::Decrypt => open,
                    };
                    let (src, dst, len) = (text.src(), text.dst(), text.len());
                    // SAFETY: as in `xor`, and the AAD is a slice.
                    unsafe { run(self, nonce, src, dst, len, aad.as_ptr(), aad.len(), tag) }
                }
            }
        }
    };
}

each_tier!(chacha, driver);
