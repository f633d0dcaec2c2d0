//! Saving the vector and mask registers with plain moves.
//!
//! Most code leaves the upper parts of registers 0-15, and all of 16-31, zero. Each group is then
//! left out. That is found by testing the registers, since XGETBV takes longer than the whole save.

use core::arch::naked_asm;

use super::layout::{EVEX, YMM, ZMM};
use crate::arch::Layout;

/// Registers 0-15 packed at their saved width from 0, zmm16-31 from 1024, and k0-7 from 2048.
#[repr(C, align(64))]
pub struct VectorArea([u8; 2112]);

/// The layout's bits, and what the save left out.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct SavedVectors(u8);

/// Registers 0-15 were zero above their xmm parts.
const UPPERS_CLEAN: u8 = 1 << 7;
/// Registers 16-31 were zero.
const HIGH_CLEAN: u8 = 1 << 6;

/// # Safety
/// The contract of `arch`.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn save_vectors(area: *mut VectorArea, layout: Layout) -> SavedVectors {
    naked_asm!(
        include_str!("save_vectors.s"),
        YMM = const YMM,
        ZMM = const ZMM,
        EVEX = const EVEX,
        UPPERS_CLEAN = const UPPERS_CLEAN,
        HIGH_CLEAN = const HIGH_CLEAN,
    )
}

/// Reloads the registers and wipes the area.
///
/// # Safety
/// The contract of `arch`.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn restore_vectors(area: *mut VectorArea, saved: SavedVectors) {
    naked_asm!(
        include_str!("restore_vectors.s"),
        YMM = const YMM,
        ZMM = const ZMM,
        EVEX = const EVEX,
        UPPERS_CLEAN = const UPPERS_CLEAN,
        HIGH_CLEAN = const HIGH_CLEAN,
    )
}
