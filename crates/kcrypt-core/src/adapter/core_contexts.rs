//! The adapter for a kernel that takes its contexts and softirqs from core.

use core::marker::PhantomData;
use core::time::Duration;

use super::Hardware;
use crate::percpu::Cpu;
use crate::platform::{AdapterItems, Platform};

/// A kernel that has no softirqs or preemption counts of its own. Core keeps the interrupt level,
/// the masks, the softirqs and each task's registers, and the kernel calls its hooks:
///
/// | When | Hook |
/// |---|---|
/// | a CPU's FPU has been set up, and as it goes down | [`cpu::bring_online`](crate::cpu::bring_online), [`cpu::take_offline`](crate::cpu::take_offline) |
/// | an interrupt or an NMI arrives | [`context::hardirq`](crate::context::hardirq), [`context::nmi`](crate::context::nmi) |
/// | it would preempt a task | [`context::preemptible`](crate::context::preemptible) |
/// | it switches tasks, and once as each CPU starts | [`task::switch_to`](crate::task::switch_to) |
/// | it returns to user mode | [`task::return_to_user`](crate::task::return_to_user) |
///
/// A CPU refuses requests until it has called `switch_to`, so that a kernel which leaves the task
/// hooks out loses no task's registers. One that keeps task state itself is an
/// [`OwnContexts`](super::OwnContexts).
///
/// ```
/// use core::time::Duration;
/// use kcrypt_core::adapter::{CoreContexts, Hardware};
/// use kcrypt_core::cpu::Cpu;
/// # mod kernel {
/// #     pub fn cpu_number() -> usize { 0 }
/// #     pub fn uptime() -> core::time::Duration { Default::default() }
/// #     pub fn switch_wanted() -> bool { false }
/// #     pub fn switch_if_wanted() {}
/// #     pub fn wake_softirq_thread() {}
/// # }
///
/// static CPUS: [Cpu; 4] = [const { Cpu::new() }; 4];
///
/// struct Kernel;
///
/// // SAFETY: the trap handlers and the scheduler call the hooks.
/// unsafe impl CoreContexts for Kernel {
///     const HARDWARE: Hardware = Hardware::NATIVE;
///
///     fn this_cpu() -> &'static Cpu {
///         &CPUS[kernel::cpu_number()]
///     }
///
///     fn clock() -> Option<Duration> {
///         Some(kernel::uptime())
///     }
///
///     fn task_waiting() -> bool {
///         kernel::switch_wanted()
///     }
///
///     fn reschedule() {
///         kernel::switch_if_wanted();
///     }
///
///     fn wake_softirq_thread() {
///         kernel::wake_softirq_thread();
///     }
/// }
///
/// kcrypt_core::bind_platform!(Kernel: CoreContexts);
/// ```
///
/// # Safety
/// [The module's promises](super#safety). The kernel calls every hook above, and switches a task
/// out only where `preemptible` says so, even if it faults or asks to sleep. It runs no task on a CPU
/// that `bring_online` has left offline, where [`cpu::check`](crate::cpu::check) gives an error other
/// than `NoTask`.
pub unsafe trait CoreContexts {
    /// How kcrypt learns what the CPUs can do.
    const HARDWARE: Hardware;

    /// The state of the CPU that calls it: a different one for each CPU, and always the same.
    fn this_cpu() -> &'static Cpu;

    /// The time since any fixed moment, by a clock that does not go back on one CPU. With `None`,
    /// softirqs have no [`TIME_LIMIT`](crate::softirq::TIME_LIMIT). Interrupts are off.
    fn clock() -> Option<Duration>;

    /// Whether the scheduler wants this CPU for another task, like Linux's `need_resched`. If so,
    /// softirqs start no further pass. Interrupts are off.
    fn task_waiting() -> bool;

    /// A mask has ended, with interrupts on, and the task may be switched out.
    fn reschedule();

    /// Softirq work is pending that no interrupt exit is about to run, so something on this CPU
    /// should soon call [`softirq::run_pending`](crate::softirq::run_pending).
    fn wake_softirq_thread();
}

#[doc(hidden)]
#[derive(Debug)]
pub struct AsPlatform<K>(PhantomData<K>);

// SAFETY: the kernel keeps to core's model, and `switch_to` carries a preempted section's registers.
unsafe impl<K: CoreContexts> Platform for AsPlatform<K> {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(K::this_cpu);
    const PREEMPTIBLE_SECTIONS: bool = true;
    const ADAPTER_ITEMS: AdapterItems = AdapterItems {
        needs_task_hooks: true,
        ..AdapterItems::HEEDS_MASKS
    };

    hardware_methods!(K::HARDWARE);

    fn clock() -> Option<Duration> {
        K::clock()
    }

    fn task_waiting() -> bool {
        K::task_waiting()
    }

    fn reschedule() {
        K::reschedule();
    }

    fn wake_softirq_thread() {
        K::wake_softirq_thread();
    }
}
