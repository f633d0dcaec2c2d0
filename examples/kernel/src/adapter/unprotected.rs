//! A deliberately broken adapter, to show that the checks can fail. Do not copy it.
//!
//! It takes the section's protection out: softirqs are not held back, interrupts find the
//! registers free, and a task's registers are not saved.

use kcrypt_core::cpu::{self, Cpu};
use kcrypt_core::{fpu::Policy, platform::Platform};

use crate::own::levels::{self, Level};

static FOR_TASKS: Cpu = Cpu::new();
static FOR_INTERRUPTS: Cpu = Cpu::new();

struct Kernel;

// SAFETY: it is not safe, and that is its purpose.
unsafe impl Platform for Kernel {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| match levels::current() {
        Level::Task => &FOR_TASKS,
        _ => &FOR_INTERRUPTS,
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

pub fn init(policy: Policy) {
    // SAFETY: as above.
    let bring_online = || unsafe { cpu::bring_online(policy) };
    bring_online();
    levels::nmi(bring_online);
}
