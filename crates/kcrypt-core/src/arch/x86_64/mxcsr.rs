//! Which bits of MXCSR this CPU lets software set.

use core::arch::asm;

/// What a CPU allows if FXSAVE stores no mask. Every CPU allows that much.
const DEFAULT_MASK: u32 = 0xffbf;
const MASK_OFFSET: usize = 28;

#[repr(C, align(16))]
struct FxsaveArea([u32; 128]);

pub fn or_default(mask: u32) -> u32 {
    if mask == 0 { DEFAULT_MASK } else { mask }
}

/// MXCSR_MASK, which is never zero.
///
/// # Safety
/// The FPU is on and does not trap.
pub unsafe fn read_mxcsr_mask() -> u32 {
    // SAFETY: passed on to the caller.
    or_default(unsafe { read_mask(&mut FxsaveArea([0; 128])) })
}

/// Leaves `area` wiped, since FXSAVE also stores whatever the registers hold.
///
/// # Safety
/// The FPU is on and does not trap.
unsafe fn read_mask(area: &mut FxsaveArea) -> u32 {
    // SAFETY: the caller's promise, and the area has FXSAVE's size and alignment.
    unsafe { asm!("fxsave64 [{}]", in(reg) &raw mut *area, options(nostack, preserves_flags)) };
    let mask = area.0[MASK_OFFSET / 4];
    for word in &mut area.0 {
        // SAFETY: a reference is valid and aligned.
        unsafe { core::ptr::write_volatile(word, 0) };
    }
    mask
}

#[cfg(test)]
#[test]
fn reading_the_mask_leaves_no_register_behind() {
    let mut area = FxsaveArea([0; 128]);
    // SAFETY: the OS has set the FPU up.
    assert_eq!(unsafe { read_mask(&mut area) } & DEFAULT_MASK, DEFAULT_MASK);
    assert_eq!(area.0, [0; 128]);
}
