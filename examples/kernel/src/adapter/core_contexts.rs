//! For a kernel with no softirqs or preemption counts. It calls kcrypt's hooks, and kcrypt keeps
//! the contexts and the tasks' registers.

#![no_std]
#![no_main]

use core::time::Duration;

use kcrypt_core::adapter::{CoreContexts, Hardware};
use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_core::task::{self, Task};
use kcrypt_core::{context, fpu::Policy};
use kernel::{cpus::PerCpu, hooks::Hooks, interrupts, tasks, work::packets};

const PACKETS: Vector = Vector::new(0);

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);
static TASKS: [Task; 4] = [
    Task::kernel_thread(),
    Task::kernel_thread(),
    Task::user(),
    Task::user(),
];

struct Kernel;

// SAFETY: each CPU has its own `Cpu`. The kernel calls the hooks below, and preempts only where
// `preemptible` allows.
unsafe impl CoreContexts for Kernel {
    const HARDWARE: Hardware = Hardware::NATIVE;

    fn this_cpu() -> &'static Cpu {
        CPUS.get()
    }

    fn clock() -> Option<Duration> {
        Some(interrupts::uptime())
    }

    fn task_waiting() -> bool {
        tasks::switch_wanted()
    }

    fn reschedule() {
        tasks::preempt();
    }

    /// There is no such thread: what is left runs as the next tick ends.
    fn wake_softirq_thread() {}
}

kcrypt_core::bind_platform!(Kernel: CoreContexts);

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, with interrupts off.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
            task::switch_to(&TASKS[tasks::current_number()]);
        }
        softirq::register(PACKETS, Handler::new(&packets::exchange)).expect("the vector is free");
        Ok(())
    }

    unsafe fn hardirq(&self, handler: &mut dyn FnMut()) {
        // SAFETY: the interrupted code had interrupts on, and the handler acknowledges this one.
        unsafe { context::hardirq(handler) }
    }

    fn nmi(&self, handler: &mut dyn FnMut()) {
        context::nmi(handler);
    }

    fn raise_softirq(&self) {
        softirq::raise(PACKETS);
    }

    fn preemptible(&self) -> bool {
        context::preemptible()
    }

    unsafe fn switch(&self, next: usize, switch_stacks: &mut dyn FnMut()) {
        // SAFETY: interrupts are off, no mask is held, and no other CPU is running `next`.
        unsafe { task::switch_to(&TASKS[next]) };
        switch_stacks();
    }

    unsafe fn return_to_user(&self) {
        // SAFETY: this is the last step before user mode, with interrupts off.
        unsafe { task::return_to_user() }
    }

    unsafe fn with_task_registers(&self, f: &mut dyn FnMut()) {
        // SAFETY: the caller is a system call, and this kernel never borrows a task's saved state.
        unsafe { task::with_registers(f) }.expect("no section is open");
    }
}

kernel::bind_hooks!(Kernel);
