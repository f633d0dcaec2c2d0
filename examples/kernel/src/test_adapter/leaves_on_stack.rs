//! Supplied CPUID leaves, under a `StackSaving` adapter. Unlike `adapter/stack_saving.rs`, it has a
//! preemption guard, and its task switch keeps only user tasks' own registers.

#![no_std]
#![no_main]

use kcrypt_core::adapter::{Hardware, Preemption, StackSaving};
use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::Policy;
use kernel::{hooks::Hooks, leaves, own::levels};

struct Kernel;

// SAFETY: the scheduler honours the guard, and the leaves claim nothing that the CPU lacks.
unsafe impl StackSaving for Kernel {
    const HARDWARE: Hardware = leaves::HARDWARE;
    const PREEMPTION: Preemption = Preemption::Guard {
        disable: levels::disable_preemption,
        enable: levels::enable_preemption,
    };
}

kcrypt_core::bind_platform!(Kernel: StackSaving);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, _: Policy) -> Result<(), NotReady> {
        // SAFETY: this CPU is the caller's, and nothing is using its registers yet.
        unsafe { cpu::enable_simd() }
    }
}

kernel::bind_hooks!(Kernel);
