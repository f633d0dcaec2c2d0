//! AES round keys.

use core::mem::{MaybeUninit, offset_of};

use crate::drivers::aarch64::functions;
use crate::drivers::{AesKeyBytes, Block};

/// The layout is described in `rounds.s`. Shorter keys leave some slots unwritten.
#[derive(Clone)]
#[repr(C, align(16))]
pub(super) struct Schedule {
    slots: [MaybeUninit<Block>; 15],
    rounds: u32,
}

pub(super) const ROUNDS: usize = offset_of!(Schedule, rounds);

functions! {
    files = ["../common.s", "schedule.s"],
    operands = [rounds = const ROUNDS];
    unsafe fn expand(schedule: &mut Schedule, bytes: *const u8, len: usize) = "expand";
    unsafe fn invert(forward: &Schedule, inverse: &mut Schedule) = "invert";
}

impl Schedule {
    pub(super) const UNSET: Self = Self {
        slots: [MaybeUninit::uninit(); 15],
        rounds: 0,
    };

    /// # Safety
    /// The CPU has the tier's features, and a section is open.
    #[inline]
    pub(super) unsafe fn expand(&mut self, key: AesKeyBytes<'_>) {
        // SAFETY: an `AesKeyBytes` has one of the three lengths; the caller vouches for the rest.
        unsafe { expand(self, key.bytes().as_ptr(), key.bytes().len()) }
    }

    /// Expands `key` into `self`, and into `inverse` for decryption.
    ///
    /// # Safety
    /// As for [`Self::expand`].
    #[inline]
    pub(super) unsafe fn expand_both_ways(&mut self, inverse: &mut Self, key: AesKeyBytes<'_>) {
        // SAFETY: the caller's promise, and `self` is set before it is inverted.
        unsafe {
            self.expand(key);
            invert(self, inverse);
        }
    }
}
