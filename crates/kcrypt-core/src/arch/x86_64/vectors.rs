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

/// The body of `$function`, which leaves the stack alone: a landing pad and then `$file`, with an
/// unwind entry in the object format's own kind. The file returns by `{this}ret`, which can go
/// through Linux's return thunk.
macro_rules! leaf_asm {
    ($function:ident, $file:literal) => {
        naked_asm!(
            ".if {seh}\n.seh_proc {this}\n.seh_endprologue\n.else\n.cfi_startproc\n.endif",
            ".macro {this}ret",
            ".if {return_thunk}\njmp __x86_return_thunk\n.else\nret\n.endif",
            ".endm",
            "endbr64",
            include_str!($file),
            ".if {seh}\n.seh_endproc\n.else\n.cfi_endproc\n.endif",
            seh = const cfg!(any(windows, target_os = "uefi", target_os = "cygwin")) as u8,
            return_thunk = const cfg!(kcrypt_return_thunk) as u8,
            this = sym $function,
            YMM = const YMM,
            ZMM = const ZMM,
            EVEX = const EVEX,
            UPPERS_CLEAN = const UPPERS_CLEAN,
            HIGH_CLEAN = const HIGH_CLEAN,
        )
    };
}

/// # Safety
/// The contract of `arch`.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn save_vectors(area: *mut VectorArea, layout: Layout) -> SavedVectors {
    leaf_asm!(save_vectors, "save_vectors.s")
}

/// Reloads the registers and wipes the area.
///
/// # Safety
/// The contract of `arch`.
#[unsafe(naked)]
pub unsafe extern "sysv64" fn restore_vectors(area: *mut VectorArea, saved: SavedVectors) {
    leaf_asm!(restore_vectors, "restore_vectors.s")
}
