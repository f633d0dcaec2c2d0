//! x86-64.

mod control;
mod layout;
mod mxcsr;
mod state;
#[cfg(test)]
mod tests;
mod vectors;

use core::arch::asm;
use core::sync::atomic::AtomicUsize;

pub use control::*;
pub use layout::{INITIAL_STATE, STATE_CAPACITY, detect, probe};
pub use mxcsr::read_mxcsr_mask;
pub use state::*;
pub use vectors::{SavedVectors, VectorArea, restore_vectors, save_vectors};

/// Adds one in a step that no interrupt can split, without a bus lock.
#[inline(always)]
pub fn increment(word: &AtomicUsize) {
    // SAFETY: the word is valid and aligned, so this is an atomic load and an atomic store.
    unsafe { asm!("inc qword ptr [{}]", in(reg) word.as_ptr(), options(nostack)) };
}
