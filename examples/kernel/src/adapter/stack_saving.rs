//! For a kernel that wants no bookkeeping. Every section saves the registers on its own stack.

#![no_std]
#![no_main]

use kcrypt_core::adapter::{Hardware, Preemption, StackSaving};
use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::Policy;
use kernel::hooks::Hooks;
use kernel::own::vectors;

struct Kernel;

// SAFETY: every task switch saves and restores the live vector registers: see `switch`.
unsafe impl StackSaving for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;
    const PREEMPTION: Preemption = Preemption::KeepsRegisters;
}

kcrypt_core::bind_platform!(Kernel: StackSaving);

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
