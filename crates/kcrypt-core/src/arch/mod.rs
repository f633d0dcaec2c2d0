//! CPU features, registers and privileged instructions. Each architecture offers the same items.
//!
//! The functions that move registers share one contract: the FPU is on and does not trap, the
//! pointer is valid and aligned to 64, the layout is this machine's, and a restore reads what the
//! matching save wrote.
//!
//! To a hard-float caller they clobber every vector register, and say so. Only where the compiler
//! leaves those registers alone does a save and a restore preserve them.

#![allow(unsafe_code)]

mod control;
mod cpuid;
mod features;
// An architecture with vector drivers puts its own file in place of `generic.rs`.
#[cfg_attr(
    all(
        target_arch = "x86_64",
        target_pointer_width = "64",
        not(target_env = "sgx"),
        not(miri)
    ),
    path = "x86_64/mod.rs"
)]
#[cfg_attr(
    all(target_arch = "aarch64", target_pointer_width = "64", not(miri)),
    path = "aarch64/mod.rs"
)]
mod generic;

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::SeqCst;

pub use control::Control;
pub use cpuid::Cpuid;
pub use features::Features;
pub use generic::*;

/// The x86 instructions that save a whole FPU state, oldest first. Others ignore the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SaveInstruction {
    /// FXSAVE. It knows only the xmm registers, so AVX and all above it are then not used.
    Fxsave,
    /// XSAVE.
    Xsave,
    /// XSAVEOPT for a task's state, and XSAVE for the rest.
    Xsaveopt,
}

/// Which floating-point controls to reset. On AArch64 each choice resets FPCR and FPSR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatInit {
    /// MXCSR, which governs SSE and AVX arithmetic.
    Mxcsr,
    /// The x87 unit, which takes much longer.
    X87,
    /// MXCSR and the x87 unit.
    Both,
}

/// Whether this target's vector registers are saved, and so whether it reports any feature.
#[allow(dead_code, reason = "only detection under an OS asks")]
pub const HAS_VECTORS: bool = STATE_CAPACITY != 0;

/// Which registers exist and how to save them, in bits that each architecture defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Layout(pub u8);

/// Space for one whole state, zero while unused. It aligns itself, because not every system honours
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

/// Changes `word` in a step that no interrupt can split, and returns the old value.
#[inline]
pub fn update_atomically(word: &AtomicUsize, change: impl Fn(usize) -> usize) -> usize {
    #[cfg(target_has_atomic = "ptr")]
    let (Ok(old) | Err(old)) = word.fetch_update(SeqCst, SeqCst, |old| Some(change(old)));
    // No such target has per-CPU state, so nothing can interrupt.
    #[cfg(not(target_has_atomic = "ptr"))]
    let old = word.load(SeqCst);
    #[cfg(not(target_has_atomic = "ptr"))]
    word.store(change(old), SeqCst);
    old
}
