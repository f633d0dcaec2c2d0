//! A deliberately broken adapter, to show that the checks can fail. Do not copy it.
//!
//! It takes the section's protection out: softirqs are not held back, interrupts find the
//! registers free, and a task's registers are not saved.

#![no_std]
#![no_main]

use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::{fpu::Policy, platform::Platform};
use kernel::own::levels::{self, Level};
use kernel::{cpus::PerCpu, hooks::Hooks};

static FOR_TASKS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);
static FOR_INTERRUPTS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);

struct Kernel;

// SAFETY: it is not safe, and that is its purpose.
unsafe impl Platform for Kernel {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| match levels::current() {
        Level::Task => FOR_TASKS.get(),
        _ => FOR_INTERRUPTS.get(),
    });

    fn mask_softirqs() {
        levels::disable_preemption();
    }

    unsafe fn unmask_softirqs() {
        levels::enable_preemption();
    }

    unsafe fn save_task_registers() {}
}

kcrypt_core::bind_platform!(Kernel);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, and no section is open.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
            levels::nmi(|| cpu::bring_online(policy));
        }
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
