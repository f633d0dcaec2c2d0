//! Registers and privileged instructions. Each architecture offers the same items.
//!
//! The functions that move registers share one contract: the FPU is on and does not trap, the
//! pointer is valid and aligned to 64, the layout is this machine's, and a restore reads what the
//! matching save wrote.
//!
//! To a hard-float caller they clobber every vector register, and say so. Only where the compiler
//! leaves those registers alone does a save and a restore preserve them.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;

core::cfg_select! {
    all(target_arch = "x86_64", target_pointer_width = "64", not(target_env = "sgx"), not(miri)) => {
        mod x86_64;
        pub use x86_64::*;
    }
    all(target_arch = "aarch64", target_pointer_width = "64", not(miri)) => {
        mod aarch64;
        pub use aarch64::*;
    }
    _ => {
        mod other;
        pub use other::*;
    }
}

/// Which registers exist and how to save them, in bits that each architecture defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Layout(pub u8);

/// Room for one whole state, zero while unused. It aligns itself, because not every system honours
/// the alignment of a thread-local.
pub struct NestedArea(UnsafeCell<[u8; STATE_CAPACITY + 63]>);

// SAFETY: only the area's own CPU touches it, after claiming it in its status word.
unsafe impl Sync for NestedArea {}

impl NestedArea {
    pub const fn new() -> Self {
        Self(UnsafeCell::new([0; STATE_CAPACITY + 63]))
    }

    pub fn get(&self) -> *mut u8 {
        self.0
            .get()
            .cast::<u8>()
            .map_addr(|address| address.next_multiple_of(64))
    }
}

/// # Safety
/// See the module's contract.
pub unsafe fn restore_and_wipe_state(state: *mut u8, layout: Layout) {
    // SAFETY: passed on to the caller.
    unsafe { restore_state(state, layout) };
    // Volatile words: `memset` might use the registers that were just restored.
    for word in 0..layout.state_len() / 8 {
        // SAFETY: the state is that long, and aligned.
        unsafe { state.cast::<u64>().add(word).write_volatile(0) };
    }
}
