//! The adapter for a kernel with its own interrupt levels, guards and task state: it delegates.

use kcrypt_core::cpu::{self, Cpu};
use kcrypt_core::{context::Context, fpu::Policy, platform::Platform};

use crate::own::{levels, vectors};

static CPU: Cpu = Cpu::new();

struct Kernel;

// SAFETY: there is one CPU, and the scheduler honours both guards. Every task switch saves and
// restores the live vector registers.
unsafe impl Platform for Kernel {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| &CPU);
    const PREEMPTIBLE_SECTIONS: bool = true;

    fn context() -> Context {
        match levels::current() {
            levels::Level::Task => Context::Task,
            levels::Level::BottomHalf => Context::Softirq,
            levels::Level::Interrupt => Context::Hardirq,
            levels::Level::Nmi => Context::Nmi,
        }
    }

    fn softirqs_masked() -> bool {
        levels::bottom_half_blocked()
    }

    fn mask_softirqs() {
        levels::disable_bottom_half();
    }

    unsafe fn unmask_softirqs() {
        levels::enable_bottom_half();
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

kcrypt_core::bind_platform!(Kernel);

pub fn init(policy: Policy) {
    // SAFETY: the boot thread has set the FPU up, and no section is open.
    unsafe { cpu::bring_online(policy) }
}
