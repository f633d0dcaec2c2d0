//! A `Platform` with `THIS_CPU`, its own preemption guard, and the default `mask_softirqs`.
//!
//! It uses kcrypt's interrupt hooks and softirqs, but its scheduler never asks about kcrypt's masks.
//! So a section is safe only if it takes the kernel's guard.

#![no_std]
#![no_main]

use kcrypt_core::context::{self, Context};
use kcrypt_core::cpu::{self, Cpu, NotReady};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_core::{fpu::Policy, platform::Platform};
use kernel::own::{levels, vectors};
use kernel::{counters::GUARDS_TAKEN, cpus::PerCpu, hooks::Hooks, work::packets};

const PACKETS: Vector = Vector::new(0);

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);

struct Kernel;

// SAFETY: each CPU has its own `Cpu`. The scheduler honours the guard, and leaves handlers alone.
unsafe impl Platform for Kernel {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| CPUS.get());

    fn disable_preemption() {
        levels::disable_preemption();
        if context::current() == Context::Task {
            GUARDS_TAKEN.count();
        }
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

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, and no section is open.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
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
        levels::preemptible() && context::current() == Context::Task
    }

    unsafe fn with_task_registers(&self, f: &mut dyn FnMut()) {
        context::with_softirqs_masked(|| vectors::with_user_registers(f));
    }
}

kernel::bind_hooks!(Kernel);
