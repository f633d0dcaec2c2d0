//! A deliberately broken adapter. Do not copy it.
//!
//! It is `adapter/softirq_threads.rs`, but says that softirqs run as interrupts. So sections rely
//! on the bottom half's guard, which in this kernel does not hold preemption off.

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

// SAFETY: it is not safe, and that is its purpose.
unsafe impl OwnContexts for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;
    const SOFTIRQS: Softirqs = Softirqs::Interrupts {
        masked: levels::bottom_half_blocked,
        mask: levels::disable_bottom_half,
        unmask: levels::enable_bottom_half,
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
