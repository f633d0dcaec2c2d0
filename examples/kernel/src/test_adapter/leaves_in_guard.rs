//! Supplied CPUID leaves, under an `FpuGuard` adapter. Unlike `adapter/fpu_guard.rs`, it offers its
//! guard even on a CPU that kcrypt has found fault with.

#![no_std]
#![no_main]

use kcrypt_core::adapter::{FpuAccess, FpuGuard, Hardware};
use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::{Policy, SimdUnusable};
use kernel::own::{fpu, vectors};
use kernel::{hooks::Hooks, leaves};

struct Kernel;

// SAFETY: as in `adapter/fpu_guard.rs`, and the leaves claim nothing that the CPU lacks.
unsafe impl FpuGuard for Kernel {
    const HARDWARE: Hardware = leaves::HARDWARE;
    type Token = fpu::Guard;

    fn access() -> Result<FpuAccess, SimdUnusable> {
        match (fpu::is_set_up(), fpu::is_busy()) {
            (false, _) => Err(SimdUnusable::Offline),
            (true, true) => Err(SimdUnusable::Busy),
            (true, false) => Ok(FpuAccess::TaskRegistersLive),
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
        let verdict = unsafe { cpu::enable_simd() };
        fpu::mark_set_up();
        verdict
    }
}

kernel::bind_hooks!(Kernel);
