//! The adapter for a kernel with no softirq machinery: kcrypt's own model does all the bookkeeping.

use core::time::Duration;

use kcrypt_core::cpu::{self, Cpu};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_core::task::{self, Task};
use kcrypt_core::{context, fpu::Policy, platform::Platform};

use crate::{interrupts, tasks, work::packets};

pub use context::{nmi, preemptible};

const PACKETS: Vector = Vector::new(0);

static CPU: Cpu = Cpu::new();
static TASKS: [Task; tasks::COUNT] = [Task::kernel_thread(), Task::user(), Task::user()];

struct Kernel;

// SAFETY: there is one CPU. The scheduler asks `preemptible`, and calls the hooks below.
unsafe impl Platform for Kernel {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| &CPU);
    const PREEMPTIBLE_SECTIONS: bool = true;

    fn task_waiting() -> bool {
        interrupts::switch_wanted()
    }

    fn clock() -> Option<Duration> {
        Some(interrupts::uptime())
    }
}

kcrypt_core::bind_platform!(Kernel);

pub fn init(policy: Policy) {
    // SAFETY: the boot thread has set the FPU up, and has interrupts off.
    unsafe {
        cpu::bring_online(policy);
        task::switch_to(&TASKS[0]);
    }
    softirq::register(PACKETS, Handler::new(&packets::exchange)).expect("the vector is free");
}

pub fn hardirq(handler: impl FnOnce()) {
    // SAFETY: only the timer comes here, so interrupts were on, and its handler acknowledges it.
    unsafe { context::hardirq(handler) }
}

pub fn raise_softirq() {
    softirq::raise(PACKETS);
}

/// `switch_stacks` goes to task `next`, and returns when the caller is next run.
pub fn switch(next: usize, switch_stacks: impl FnOnce()) {
    // SAFETY: the scheduler has interrupts off, and no one yields inside a mask.
    unsafe { task::switch_to(&TASKS[next]) };
    switch_stacks();
}

pub fn return_to_user() {
    // SAFETY: this is the last step before ring 3, with interrupts off.
    unsafe { task::return_to_user() }
}

pub fn with_task_registers<R>(f: impl FnOnce() -> R) -> R {
    // SAFETY: only system calls come here, and this kernel never borrows a task's saved state.
    unsafe { task::with_registers(f) }.expect("no section is open")
}
