//! Control registers and the interrupt flag, for ring 0.

use core::arch::asm;

use super::layout::{XSAVE, YMM, ZMM, widths};
use crate::arch::cpuid::{XCR0_YMM, XCR0_ZMM, read_xcr0};
use crate::arch::{Control, Cpuid, Layout};

const CR0_MP: u64 = 1 << 1;
const CR0_EM: u64 = 1 << 2;
const CR0_TS: u64 = 1 << 3;
const CR0_NE: u64 = 1 << 5;
const CR4_OSFXSR: u64 = 1 << 9;
const CR4_OSXMMEXCPT: u64 = 1 << 10;
const CR4_OSXSAVE: u64 = 1 << 18;
const XCR0_X87_AND_SSE: u64 = 0b11;
const RFLAGS_IF: u64 = 1 << 9;

#[inline]
fn cr0() -> u64 {
    let value;
    // SAFETY: reading CR0 has no effect. Outside ring 0 it faults, which is defined.
    unsafe { asm!("mov {}, cr0", out(reg) value, options(nostack)) };
    value
}

#[inline]
fn cr4() -> u64 {
    let value;
    // SAFETY: as for CR0.
    unsafe { asm!("mov {}, cr4", out(reg) value, options(nostack)) };
    value
}

#[inline]
fn in_ring_0() -> bool {
    let selector: u32;
    // SAFETY: reading CS has no effect.
    unsafe { asm!("mov {:e}, cs", out(reg) selector, options(nomem, nostack, preserves_flags)) };
    selector & 3 == 0
}

/// XCR0, or zero where XSAVE is off.
pub fn enabled_xcr0() -> u64 {
    if cr4() & CR4_OSXSAVE == 0 {
        return 0;
    }
    // SAFETY: OSXSAVE is set.
    unsafe { read_xcr0() }
}

/// CR0.TS is apart from the controls, which stay as they are once set up.
pub const CONTROLS_ARE_ALSO_THE_TRAP: bool = false;

/// Whether this CPU's registers are on, and as wide as the `first` CPU saves them. Wider ones would lose
/// their upper parts to a VEX write, though not to an SSE one.
#[inline]
pub fn check_controls(first: Option<Layout>) -> Result<(), Control> {
    // Elsewhere they can be neither read nor changed.
    if !in_ring_0() {
        return Ok(());
    }
    let (cr4, layout) = (cr4(), first.unwrap_or(Layout(0)));
    if cr0() & CR0_EM != 0 {
        Err(Control::Cr0Em)
    } else if cr4 & CR4_OSFXSR == 0 {
        Err(Control::Cr4Osfxsr)
    } else if !layout.has(XSAVE) {
        Ok(())
    } else if cr4 & CR4_OSXSAVE == 0 {
        Err(Control::Cr4Osxsave)
    // SAFETY: OSXSAVE is set.
    } else if widths(unsafe { read_xcr0() }) != layout.0 & (YMM | ZMM) {
        Err(Control::Xcr0)
    } else {
        Ok(())
    }
}

pub unsafe fn enable_simd(cpuid: fn() -> Cpuid, first: Option<Layout>) {
    let supported = u64::from(cpuid().leaf13_0_eax);
    let state = [(XCR0_ZMM, ZMM), (XCR0_YMM, YMM)]
        .into_iter()
        .find(|&(state, width)| supported & state == state && first.is_none_or(|it| it.has(width)));
    // SAFETY: the caller owns these controls. Every x86-64 CPU has SSE, and XCR0 gets only whole
    // groups that CPUID lists, with all that they depend on.
    unsafe {
        asm!("mov cr0, {}", in(reg) cr0() & !(CR0_EM | CR0_TS) | CR0_MP | CR0_NE, options(nostack));
        if let Some((state, _)) = state {
            asm!("mov cr4, {}", in(reg) cr4() | CR4_OSXSAVE, options(nostack));
            let xcr0 = read_xcr0() & !XCR0_ZMM | XCR0_X87_AND_SSE | state;
            asm!("xsetbv", in("ecx") 0, in("eax") xcr0 as u32, in("edx") (xcr0 >> 32) as u32,
                options(nostack, preserves_flags));
        }
        // Last, since an interrupt's request takes it as the sign that the rest is done.
        asm!("mov cr4, {}", in(reg) cr4() | CR4_OSFXSR | CR4_OSXMMEXCPT, options(nostack));
    }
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
