//! `os` on bare metal, where the kernel binds the platform.

use super::Binding;
use crate::arch::{self, Features};

pub const HOSTED: bool = false;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub fn binding() -> &'static Binding {
    // SAFETY: only `bind_platform!` defines this symbol, with this type.
    unsafe extern "Rust" {
        #[link_name = __platform_symbol!()]
        safe static BINDING: Binding;
    }
    &BINDING
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[inline(always)]
pub fn binding() -> &'static Binding {
    struct NoVectors;
    // SAFETY: no feature is ever reported here, so a section guards no register.
    unsafe impl super::Platform for NoVectors {
        const PREEMPTIBLE_SECTIONS: bool = true;
    }
    const { &Binding::of::<NoVectors>() }
}

pub fn detect() -> Features {
    arch::detect(super::cpuid)
}

#[inline(always)]
pub fn panicking() -> bool {
    false
}

#[cfg(target_has_atomic = "ptr")]
#[inline(always)]
pub fn cpu_relax() {
    core::hint::spin_loop();
}

#[inline(always)]
pub fn preserving_errno<R>(f: impl FnOnce() -> R) -> R {
    f()
}
