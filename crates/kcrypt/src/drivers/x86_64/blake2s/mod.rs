//! BLAKE2s on SSSE3.

use core::mem::offset_of;
use core::ptr;

use kcrypt_core::cpu::{self, Features};
use kcrypt_core::fpu::EntryCost;

use crate::budget::SimdToken;
use crate::drivers::asm::assembly;
use crate::drivers::blake2s::{ORDERS, with_last_block};
use crate::drivers::sha_constants::SHA256_START;
use crate::drivers::tiers::blake2s::Ssse3;
use crate::drivers::{Blake2sTier, Block, HashDriver};

#[repr(C, align(64))]
struct Constants {
    start: [u8; 32],
    /// The byte shuffles that rotate each word right.
    rotate_16: Block,
    rotate_8: Block,
    orders: [[u8; 16]; 10],
}

static CONSTANTS: Constants = Constants {
    start: SHA256_START,
    rotate_16: [2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13],
    rotate_8: [1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12],
    orders: ORDERS,
};

assembly! {
    /// # Safety
    /// The CPU has SSSE3, and a section is open. `to` is writable and `from` readable, and they may
    /// be the same. `blocks` is readable for `len` bytes, a non-zero number of blocks.
    unsafe fn compress_ssse3(
        to: *mut [u8; 32], blocks: *const u8, len: usize, count: u64, flag: u32, from: *const [u8; 32],
    );
    tier = "width=16, encoding=sse",
    body = "blake2s_compress",
    files = ["compress.s"],
    constants = sym CONSTANTS,
    start = const offset_of!(Constants, start),
    rotate_16 = const offset_of!(Constants, rotate_16),
    rotate_8 = const offset_of!(Constants, rotate_8),
    orders = const offset_of!(Constants, orders),
}

impl HashDriver<Blake2sTier> for Ssse3 {
    #[inline]
    fn absorb(&self, _: SimdToken<'_>, state: &mut [u8; 32], before: u64, blocks: &[u8]) {
        let (state, len) = (ptr::from_mut(state), blocks.len() / 64 * 64);
        if len != 0 {
            // SAFETY: the tier proves the feature, the token the section, and the types the rest.
            unsafe {
                compress_ssse3(
                    state,
                    blocks.as_ptr(),
                    len,
                    before.wrapping_add(64),
                    0,
                    state,
                )
            }
        }
    }

    #[inline]
    fn finish(
        &self,
        _: SimdToken<'_>,
        state: &[u8; 32],
        before: u64,
        rest: &[u8],
        digest: &mut [u8; 32],
    ) {
        let (mut from, to) = (ptr::from_ref(state), ptr::from_mut(digest));
        let total = before.wrapping_add(rest.len() as u64);
        // SAFETY: likewise, and `whole` is whole blocks.
        with_last_block(rest, |whole, last| unsafe {
            if !whole.is_empty() {
                compress_ssse3(
                    to,
                    whole.as_ptr(),
                    whole.len(),
                    before.wrapping_add(64),
                    0,
                    from,
                );
                from = to;
            }
            compress_ssse3(to, last.as_ptr(), last.len(), total, u32::MAX, from);
        });
    }

    #[inline]
    fn break_even(&self, cost: EntryCost) -> usize {
        match cost {
            _ if cpu::features().contains(Features::PREFER_SCALAR) => usize::MAX,
            EntryCost::Free | EntryCost::Moves => 0,
            EntryCost::FullSave => 384,
            _ => usize::MAX,
        }
    }
}
