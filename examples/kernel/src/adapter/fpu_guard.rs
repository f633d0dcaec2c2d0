//! For a kernel that has an FPU guard of its own. kcrypt takes that guard, and keeps no state.

#![no_std]
#![no_main]

use kcrypt_core::adapter::{FpuAccess, FpuGuard, Hardware};
use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::{Policy, SimdUnusable};
use kernel::hooks::Hooks;
use kernel::own::{fpu, vectors};

struct Kernel;

// SAFETY: the guard's holder is not preempted, and whatever interrupts it finds the guard busy.
// `begin` saves a user task's registers.
unsafe impl FpuGuard for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;
    type Token = fpu::Guard;

    fn access() -> Result<FpuAccess, SimdUnusable> {
        if !fpu::is_set_up() {
            Err(SimdUnusable::Offline)
        } else if fpu::is_busy() {
            // We are in an NMI, or on top of the guard's holder, so we cannot be switched out.
            Ok(FpuAccess::SaveOnStack)
        } else if vectors::user_registers_live() {
            Ok(FpuAccess::TaskRegistersLive)
        } else {
            Ok(FpuAccess::Free)
        }
    }

    unsafe fn begin() -> fpu::Guard {
        let guard = fpu::Guard::take();
        vectors::save_user_registers();
        guard
    }

    unsafe fn end(guard: fpu::Guard) {
        guard.release();
    }
}

kcrypt_core::bind_platform!(Kernel: FpuGuard);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, _: Policy) -> Result<(), NotReady> {
        // SAFETY: this CPU is the caller's, and nothing is using its registers yet.
        unsafe { cpu::enable_simd() }?;
        fpu::mark_set_up();
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
