//! What masks and 32 registers add to GCM: a text in segments needs no copy.

use core::mem::offset_of;

use super::super::polyval::{FIELD, Field};
use super::vaes_avx512::Key;
use super::{CONSTANTS, Constants, Form};
use crate::budget::SimdToken;
use crate::buffers::Buffers;
use crate::drivers::asm::{RoundKeys, assembly};
use crate::drivers::{Block, Direction, GcmState};

// The assembly reads a segment as an address and then a length.
const _: () = {
    let slice: *const [u8] = core::ptr::slice_from_raw_parts(core::ptr::null(), 1);
    // SAFETY: `transmute` checks the size, and neither word points into an allocation.
    let [address, len]: [usize; 2] = unsafe { core::mem::transmute(slice) };
    assert!(address == 0 && len == 1);
};

macro_rules! segments_function {
    (fn $name:ident $arguments:tt = $body:literal) => {
        gcm_function! {
            fn $name $arguments = "width=64, encoding=evex, ternary=1, masks=1", $body;
            text = Buffers, files = ["segments.s"],
            run = const Buffers::RUN,
            next_segment = const Buffers::NEXT_SEGMENT,
            gather_pieces = sym gather_pieces,
            scatter_pieces = sym scatter_pieces,
        }
    };
}

segments_function! {
    fn crypt_segments(
        key: &Key, nonce: &[u8; 12], aad: *const u8, form: Form, text: &Buffers<'_>, tag: &mut Block,
    ) = "crypt segments=1"
}

// Only assembly calls these two.
segments_function! { fn gather_pieces() = "gather_pieces" }
segments_function! { fn scatter_pieces() = "scatter_pieces" }

#[inline]
pub(super) fn scattered(
    key: &Key,
    _: SimdToken<'_>,
    direction: Direction,
    nonce: &[u8; 12],
    aad: &[u8],
    text: &mut Buffers<'_>,
    tag: &mut Block,
) {
    let form = Form::message(direction, aad, text.len());
    // SAFETY: the key proves the CPU, and the token the section. The segments hold `len` bytes.
    unsafe { crypt_segments(key, nonce, aad.as_ptr(), form, text, tag) }
}

macro_rules! one_shot_methods {
    () => {
        #[inline]
        fn longest_scattered(&self, _: bool) -> usize {
            usize::MAX
        }

        #[inline]
        fn scattered(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            nonce: &[u8; 12],
            aad: &[u8],
            text: &mut Buffers<'_>,
            tag: &mut Block,
        ) {
            avx512::scattered(self, simd, direction, nonce, aad, text, tag);
        }
    };
}
pub(super) use one_shot_methods;
