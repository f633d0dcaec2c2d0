//! AArch64: the 32 NEON registers, FPCR and FPSR.

mod control;

use core::arch::asm;
use core::sync::atomic::AtomicUsize;

pub use control::*;

use super::{FloatInit, Layout};

const VECTOR_BYTES: usize = 32 * 16;
/// The vectors, then FPCR and FPSR.
pub const STATE_CAPACITY: usize = VECTOR_BYTES + 16;
pub const INITIAL_STATE: [u8; STATE_CAPACITY] = [0; STATE_CAPACITY];

#[repr(C, align(64))]
pub struct VectorArea([u8; VECTOR_BYTES]);

#[derive(Clone, Copy, Default)]
pub struct SavedVectors;

/// FPCR and FPSR.
pub type FloatControls = [u64; 2];

/// `asm!` with NEON allowed, also on a soft-float target.
macro_rules! neon_asm {
    ([$($line:literal),* $(,)?], $($operands:tt)*) => {
        asm!(".arch_extension fp", ".arch_extension simd", $($line,)* $($operands)*)
    };
}

/// The same, for code that writes every vector register. A soft-float compiler is not told: it
/// keeps nothing there, and must not save and restore d8-d15 around the write.
macro_rules! loading_asm {
    ($lines:tt, $($operands:tt)*) => {{
        #[cfg(target_feature = "neon")]
        neon_asm!($lines, $($operands)*, clobber_abi("C"), out("v8") _, out("v9") _,
            out("v10") _, out("v11") _, out("v12") _, out("v13") _, out("v14") _,
            out("v15") _, options(nostack));
        #[cfg(not(target_feature = "neon"))]
        neon_asm!($lines, $($operands)*, options(nostack));
    }};
}

impl Layout {
    pub fn state_len(self) -> usize {
        STATE_CAPACITY
    }

    pub fn xsave_mask(self) -> Option<u64> {
        None
    }

    /// Reserved bits of FPCR and FPSR are ignored, not refused.
    pub fn can_load(self, _state: &[u8], _mxcsr_mask: impl FnOnce() -> u32) -> bool {
        true
    }
}

#[inline(always)]
pub unsafe fn save_vectors(area: *mut VectorArea, _layout: Layout) -> SavedVectors {
    // SAFETY: the module's contract.
    unsafe {
        neon_asm!([
            "stp q0, q1, [x0]", "stp q2, q3, [x0, #32]", "stp q4, q5, [x0, #64]",
            "stp q6, q7, [x0, #96]", "stp q8, q9, [x0, #128]", "stp q10, q11, [x0, #160]",
            "stp q12, q13, [x0, #192]", "stp q14, q15, [x0, #224]", "stp q16, q17, [x0, #256]",
            "stp q18, q19, [x0, #288]", "stp q20, q21, [x0, #320]", "stp q22, q23, [x0, #352]",
            "stp q24, q25, [x0, #384]", "stp q26, q27, [x0, #416]", "stp q28, q29, [x0, #448]",
            "stp q30, q31, [x0, #480]",
        ], in("x0") area, options(nostack, preserves_flags));
    }
    SavedVectors
}

#[inline(always)]
unsafe fn load_vectors(area: *mut VectorArea) {
    // SAFETY: the module's contract.
    unsafe {
        loading_asm!([
            "ldp q0, q1, [x0]", "ldp q2, q3, [x0, #32]", "ldp q4, q5, [x0, #64]",
            "ldp q6, q7, [x0, #96]", "ldp q8, q9, [x0, #128]", "ldp q10, q11, [x0, #160]",
            "ldp q12, q13, [x0, #192]", "ldp q14, q15, [x0, #224]", "ldp q16, q17, [x0, #256]",
            "ldp q18, q19, [x0, #288]", "ldp q20, q21, [x0, #320]", "ldp q22, q23, [x0, #352]",
            "ldp q24, q25, [x0, #384]", "ldp q26, q27, [x0, #416]", "ldp q28, q29, [x0, #448]",
            "ldp q30, q31, [x0, #480]",
        ], in("x0") area);
    }
}

/// Reloads the registers and wipes the area.
#[inline(always)]
pub unsafe fn restore_vectors(area: *mut VectorArea, _saved: SavedVectors) {
    // SAFETY: the module's contract; the stores cover exactly the area.
    unsafe {
        load_vectors(area);
        asm!(".rept 32", "stp xzr, xzr, [{0}], #16", ".endr", inout(reg) area => _,
            options(nostack, preserves_flags));
    }
}

pub unsafe fn save_state(state: *mut u8, layout: Layout) {
    // SAFETY: the module's contract; the controls follow the vectors.
    unsafe {
        save_vectors(state.cast(), layout);
        read_controls(state.add(VECTOR_BYTES).cast());
    }
}

pub use save_state as update_state;

pub unsafe fn restore_state(state: *mut u8, _layout: Layout) {
    // SAFETY: the module's contract; the controls follow the vectors.
    unsafe {
        write_controls(state.add(VECTOR_BYTES).cast());
        load_vectors(state.cast());
    }
}

#[inline]
unsafe fn read_controls(controls: *mut FloatControls) {
    // SAFETY: the module's contract.
    unsafe {
        neon_asm!(["mrs {0}, fpcr", "mrs {1}, fpsr", "stp {0}, {1}, [{2}]"],
            out(reg) _, out(reg) _, in(reg) controls, options(nostack));
    }
}

#[inline]
unsafe fn write_controls(controls: *const FloatControls) {
    // SAFETY: the module's contract.
    unsafe {
        neon_asm!(["ldp {0}, {1}, [{2}]", "msr fpcr, {0}", "msr fpsr, {1}"],
            out(reg) _, out(reg) _, in(reg) controls, options(nostack));
    }
}

#[inline]
pub unsafe fn reset_float(saved: *mut FloatControls, _init: FloatInit) {
    // SAFETY: the module's contract; zeros are the defaults.
    unsafe {
        read_controls(saved);
        write_controls(&[0; 2]);
    }
}

#[inline]
pub unsafe fn restore_float(saved: *mut FloatControls, _init: FloatInit) {
    // SAFETY: the module's contract.
    unsafe { write_controls(saved) }
}

/// Only x86 has MXCSR.
pub unsafe fn read_mxcsr_mask() -> u32 {
    0
}

#[inline(always)]
pub fn increment(word: &AtomicUsize) {
    super::update_atomically(word, |count| count.wrapping_add(1));
}
