//! The whole FPU state, and the floating-point controls.

use core::arch::asm;

use super::layout::{DEFAULT_MXCSR, STALE_X87_POINTERS, XSAVEOPT};
use crate::arch::{FloatInit, Layout};

/// Runs one of the XSAVE family with the layout's mask, or else its FXSAVE counterpart.
macro_rules! transfer {
    ($xsave:literal, $fxsave:literal, $state:expr, $layout:expr) => {
        match $layout.xsave_mask() {
            Some(mask) => asm!(concat!($xsave, " [rdi]"), in("rdi") $state, in("eax") mask as u32,
                in("edx") 0, clobber_abi("sysv64"), options(nostack)),
            None => asm!(concat!($fxsave, " [rdi]"), in("rdi") $state, clobber_abi("sysv64"),
                options(nostack)),
        }
    };
}

/// The XSAVE header of `state` must be valid, as it is when zeroed.
#[inline]
pub unsafe fn save_state(state: *mut u8, layout: Layout) {
    // SAFETY: the contract of `arch`.
    unsafe { transfer!("xsave64", "fxsave64", state, layout) }
}

/// Like [`save_state`], but may skip what has not changed since `state` was restored. So `state`
/// must not have been written since, not even wiped.
#[inline]
pub unsafe fn update_state(state: *mut u8, layout: Layout) {
    // SAFETY: the contract of `arch`.
    unsafe {
        if layout.has(XSAVEOPT) {
            transfer!("xsaveopt64", "fxsave64", state, layout);
        } else {
            save_state(state, layout);
        }
    }
}

#[inline]
pub unsafe fn restore_state(state: *mut u8, layout: Layout) {
    // SAFETY: the contract of `arch`. The restore replaces all else that FNINIT changes.
    unsafe {
        if layout.has(STALE_X87_POINTERS) {
            // They would tell this task where the last one's code and data lie. FNINIT zeroes them,
            // and does not raise an exception that the last task left pending.
            asm!("fninit", clobber_abi("sysv64"), options(nostack));
        }
        transfer!("xrstor64", "fxrstor64", state, layout)
    }
}

#[repr(C)]
pub struct FloatControls {
    mxcsr: u32,
    /// As FNSAVE writes it: with the x87 registers, which a task may have left full.
    x87: [u8; 108],
}

#[inline]
pub unsafe fn reset_float(saved: *mut FloatControls, init: FloatInit) {
    // SAFETY: the contract of `arch`. The new settings are those that Rust code assumes.
    unsafe {
        if init != FloatInit::X87 {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut (*saved).mxcsr,
                in(reg) &DEFAULT_MXCSR, options(nostack));
        }
        if init != FloatInit::Mxcsr {
            // FNSAVE ends as FNINIT does.
            asm!("fnsave [rdi]", in("rdi") &raw mut (*saved).x87, clobber_abi("sysv64"),
                options(nostack));
        }
    }
}

#[inline]
pub unsafe fn restore_float(saved: *mut FloatControls, init: FloatInit) {
    // SAFETY: the contract of `arch`: `reset_float` stored the same parts.
    unsafe {
        if init != FloatInit::X87 {
            asm!("ldmxcsr [{}]", in(reg) &raw const (*saved).mxcsr, options(nostack));
        }
        if init != FloatInit::Mxcsr {
            asm!("frstor [rdi]", in("rdi") &raw const (*saved).x87, clobber_abi("sysv64"),
                options(nostack));
        }
    }
}
