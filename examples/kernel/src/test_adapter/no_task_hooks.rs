//! A half-written adapter. Do not copy it.
//!
//! It is a `CoreContexts` in a kernel that keeps tasks' registers itself, and never calls
//! `task::switch_to`. kcrypt would not know to save them, so it must refuse.

#![no_std]
#![no_main]

use core::time::Duration;

use kcrypt_core::adapter::{CoreContexts, Hardware};
use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::fpu::Policy;
use kernel::{cpus::PerCpu, hooks::Hooks};

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);

struct Kernel;

// SAFETY: it breaks the contract, and that is its purpose.
unsafe impl CoreContexts for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;

    fn this_cpu() -> &'static Cpu {
        CPUS.get()
    }

    fn clock() -> Option<Duration> {
        None
    }

    fn task_waiting() -> bool {
        false
    }

    fn reschedule() {}

    fn wake_softirq_thread() {}
}

kcrypt_core::bind_platform!(Kernel: CoreContexts);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, with interrupts off.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
        }
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
