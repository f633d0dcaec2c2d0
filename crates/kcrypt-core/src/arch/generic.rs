//! Miri, and architectures without vector drivers: no feature is reported, so no register needs
//! saving.

use core::sync::atomic::AtomicUsize;

use super::{Control, Cpuid, Features, FloatInit, Layout, SaveInstruction};

pub const STATE_CAPACITY: usize = 0;
pub const INITIAL_STATE: [u8; STATE_CAPACITY] = [];

pub struct VectorArea;
pub struct FloatControls;
#[derive(Clone, Copy, Default)]
pub struct SavedVectors;

impl Layout {
    pub fn state_len(self) -> usize {
        STATE_CAPACITY
    }

    pub fn xsave_mask(self) -> Option<u64> {
        None
    }

    pub fn can_load(self, _state: &[u8], _mxcsr_mask: impl FnOnce() -> u32) -> bool {
        true
    }
}

pub fn detect(_cpuid: impl FnOnce() -> Cpuid) -> Features {
    Features::NONE
}

pub fn probe(
    _permitted: Features,
    _cpuid: fn() -> Cpuid,
    _newest: SaveInstruction,
) -> (Features, Layout) {
    (Features::NONE, Layout(0))
}

pub unsafe fn save_vectors(_area: *mut VectorArea, _layout: Layout) -> SavedVectors {
    SavedVectors
}

pub unsafe fn restore_vectors(_area: *mut VectorArea, _saved: SavedVectors) {}
pub unsafe fn save_state(_state: *mut u8, _layout: Layout) {}
pub unsafe fn update_state(_state: *mut u8, _layout: Layout) {}
pub unsafe fn restore_state(_state: *mut u8, _layout: Layout) {}
pub unsafe fn reset_float(_saved: *mut FloatControls, _init: FloatInit) {}
pub unsafe fn restore_float(_saved: *mut FloatControls, _init: FloatInit) {}

/// Only x86 has MXCSR.
pub unsafe fn read_mxcsr_mask() -> u32 {
    0
}

pub const CONTROLS_ARE_ALSO_THE_TRAP: bool = false;

pub fn enabled_xcr0() -> u64 {
    0
}

pub fn check_controls(_first: Option<Layout>) -> Result<(), Control> {
    Ok(())
}

pub unsafe fn enable_simd(_cpuid: fn() -> Cpuid, _first: Option<Layout>) {}

pub unsafe fn lift_fpu_trap() -> bool {
    false
}

pub unsafe fn restore_fpu_trap() {}

pub fn interrupts_enabled() -> bool {
    true
}

pub fn disable_interrupts() {}
pub unsafe fn enable_interrupts() {}

#[inline(always)]
pub fn disable_fiqs() -> bool {
    false
}

pub unsafe fn enable_fiqs() {}

#[inline(always)]
pub fn increment(word: &AtomicUsize) {
    super::update_atomically(word, |count| count.wrapping_add(1));
}
