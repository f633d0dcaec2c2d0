//! `OwnContexts`, for a kernel whose softirqs are preemptible threads, as under PREEMPT_RT.

#![no_std]
#![no_main]

use kcrypt_core::adapter::{Hardware, OwnContexts, Softirqs};
use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::{context::Context, fpu::Policy};
use kernel::own::levels::{self, Level};
use kernel::own::{softirq_thread, vectors};
use kernel::{cpus::PerCpu, hooks::Hooks};

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);

struct Kernel;

// SAFETY: each CPU has its own `Cpu`, and the scheduler honours the preemption guard.
unsafe impl OwnContexts for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;
    const SOFTIRQS: Softirqs = Softirqs::Threads {
        preemption_disabled: levels::preemption_disabled,
    };
    const PREEMPTIBLE_SECTIONS: bool = false;

    fn this_cpu() -> &'static Cpu {
        CPUS.get()
    }

    fn context() -> Context {
        match levels::current() {
            Level::Task => Context::Task,
            Level::BottomHalf => Context::Softirq,
            Level::Interrupt => Context::Hardirq,
            Level::Nmi => Context::Nmi,
        }
    }

    fn disable_preemption() {
        levels::disable_preemption();
    }

    unsafe fn enable_preemption() {
        levels::enable_preemption();
    }

    fn task_registers_live() -> bool {
        vectors::user_registers_live()
    }

    unsafe fn save_task_registers() {
        vectors::save_user_registers();
    }
}

kcrypt_core::bind_platform!(Kernel: OwnContexts);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, and no section is open.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
        }
        softirq_thread::spawn();
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
