//! Supplied CPUID leaves, under an adapter with per-CPU state. It is only for scenarios with no
//! interrupts and no task switch.

#![no_std]
#![no_main]

mod plain_contexts;

use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::Policy;
use kcrypt_core::task::{self, Task};
use kernel::{cpus::PerCpu, hooks::Hooks};

use plain_contexts::Kernel;

static THREADS: PerCpu<Task> = PerCpu([const { Task::kernel_thread() }; _]);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, with interrupts off.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
            task::switch_to(THREADS.get());
        }
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
