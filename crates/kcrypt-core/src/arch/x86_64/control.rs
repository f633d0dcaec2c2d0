//! Control registers and the interrupt flag, for ring 0.

use core::arch::asm;

const CR0_EM: u64 = 1 << 2;
const CR0_TS: u64 = 1 << 3;
const CR4_OSFXSR: u64 = 1 << 9;
const RFLAGS_IF: u64 = 1 << 9;

#[inline]
fn cr0() -> u64 {
    let value;
    // SAFETY: reading CR0 has no effect. Outside ring 0 it faults, which is defined.
    unsafe { asm!("mov {}, cr0", out(reg) value, options(nostack)) };
    value
}

#[inline]
pub fn fpu_ready() -> bool {
    let cr4: u64;
    // SAFETY: as for CR0.
    unsafe { asm!("mov {}, cr4", out(reg) cr4, options(nostack)) };
    cr4 & CR4_OSFXSR != 0 && cr0() & CR0_EM == 0
}

#[inline]
pub unsafe fn lift_fpu_trap() -> bool {
    let trapping = cr0() & CR0_TS != 0;
    if trapping {
        // SAFETY: the caller looks after the registers that the trap protected.
        unsafe { asm!("clts", options(nostack, preserves_flags)) };
    }
    trapping
}

#[inline]
pub unsafe fn restore_fpu_trap() {
    // SAFETY: only TS changes, back to what the kernel had set.
    unsafe { asm!("mov cr0, {}", in(reg) cr0() | CR0_TS, options(nostack)) };
}

#[inline]
pub fn interrupts_enabled() -> bool {
    let flags: u64;
    // SAFETY: the push is popped again.
    unsafe { asm!("pushfq", "pop {}", out(reg) flags, options(preserves_flags)) };
    flags & RFLAGS_IF != 0
}

#[inline]
pub fn disable_interrupts() {
    // SAFETY: masking interrupts breaks no invariant.
    unsafe { asm!("cli", options(nostack, preserves_flags)) };
}

#[inline]
pub unsafe fn enable_interrupts() {
    // SAFETY: the caller allows it.
    unsafe { asm!("sti", options(nostack, preserves_flags)) };
}

/// Only Arm has them.
#[inline(always)]
pub fn disable_fiqs() -> bool {
    false
}

pub unsafe fn enable_fiqs() {}
