//! The smallest `Platform`, which does what `adapter/stack_saving.rs` does.

#![no_std]
#![no_main]

use kcrypt::kcrypt_core::cpu::{self, NotReady};
use kcrypt::kcrypt_core::{bind_platform, fpu::Policy, platform::Platform};
use kernel::{hooks::Hooks, own::vectors};

struct Kernel;

// SAFETY: every task switch saves and restores the live vector registers: see `switch`.
unsafe impl Platform for Kernel {
    const PREEMPTIBLE_SECTIONS: bool = true;
}

bind_platform!(Kernel);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, _: Policy) -> Result<(), NotReady> {
        // SAFETY: this CPU is the caller's, and nothing is using its registers yet.
        unsafe { cpu::enable_simd() }
    }

    unsafe fn switch(&self, _next: usize, switch_stacks: &mut dyn FnMut()) {
        vectors::switch_live_registers(switch_stacks);
    }
}

kernel::bind_hooks!(Kernel);
