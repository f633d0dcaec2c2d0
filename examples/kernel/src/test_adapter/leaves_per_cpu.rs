//! Supplied CPUID leaves, under an adapter with per-CPU state. It is only for scenarios with no
//! interrupts and no task switch.

#![no_std]
#![no_main]

use core::time::Duration;

use kcrypt_core::adapter::{CoreContexts, Hardware};
use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::fpu::Policy;
use kcrypt_core::task::{self, Task};
use kernel::{cpus::PerCpu, hooks::Hooks, leaves};

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);
static THREADS: PerCpu<Task> = PerCpu([const { Task::kernel_thread() }; _]);

struct Kernel;

// SAFETY: each CPU has its own `Cpu`, and runs one thread that nothing interrupts.
unsafe impl CoreContexts for Kernel {
    const HARDWARE: Hardware = leaves::HARDWARE;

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
            task::switch_to(THREADS.get());
        }
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
