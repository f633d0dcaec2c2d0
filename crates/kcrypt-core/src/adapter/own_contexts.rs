//! The adapter for a kernel that has its own contexts, and takes only the policies from core.

use core::marker::PhantomData;

use super::Hardware;
use crate::percpu::{Context, Cpu};
use crate::platform::{AdapterItems, Platform};

/// A kernel that has its own interrupt levels, guards and task state, but no FPU guard. Its
/// interrupt entry and scheduler do not change: it calls only
/// [`cpu::bring_online`](crate::cpu::bring_online) on each CPU.
///
/// ```
/// use kcrypt_core::adapter::{Hardware, OwnContexts, Softirqs};
/// use kcrypt_core::{context::Context, cpu::Cpu};
/// # mod kernel {
/// #     pub fn cpu_number() -> usize { 0 }
/// #     pub fn level() -> kcrypt_core::context::Context { kcrypt_core::context::Context::Task }
/// #     pub fn bottom_halves_blocked() -> bool { false }
/// #     pub fn disable_bottom_halves() {}
/// #     pub fn enable_bottom_halves() {}
/// #     pub fn disable_preemption() {}
/// #     pub fn enable_preemption() {}
/// #     pub fn user_fpu_is_loaded() -> bool { false }
/// #     pub fn unload_user_fpu() {}
/// # }
///
/// static CPUS: [Cpu; 4] = [const { Cpu::new() }; 4];
///
/// struct Kernel;
///
/// // SAFETY: the scheduler honours both guards, and never switches a handler out.
/// unsafe impl OwnContexts for Kernel {
///     const HARDWARE: Hardware = Hardware::NATIVE;
///     const SOFTIRQS: Softirqs = Softirqs::Interrupts {
///         masked: kernel::bottom_halves_blocked,
///         mask: kernel::disable_bottom_halves,
///         unmask: kernel::enable_bottom_halves,
///     };
///     const PREEMPTIBLE_SECTIONS: bool = false;
///
///     fn this_cpu() -> &'static Cpu {
///         &CPUS[kernel::cpu_number()]
///     }
///
///     fn context() -> Context {
///         kernel::level()
///     }
///
///     fn disable_preemption() {
///         kernel::disable_preemption();
///     }
///
///     unsafe fn enable_preemption() {
///         kernel::enable_preemption();
///     }
///
///     fn task_registers_live() -> bool {
///         kernel::user_fpu_is_loaded()
///     }
///
///     unsafe fn save_task_registers() {
///         kernel::unload_user_fpu();
///     }
/// }
///
/// kcrypt_core::bind_platform!(Kernel: OwnContexts);
/// ```
///
/// An adapter that says nothing of its tasks' registers does not build:
///
/// ```compile_fail,E0046
/// # use kcrypt_core::{adapter::*, context::Context, cpu::Cpu};
/// # struct Kernel;
/// unsafe impl OwnContexts for Kernel {
///     // ... all but `save_task_registers`
/// #   const HARDWARE: Hardware = Hardware::NATIVE;
/// #   const SOFTIRQS: Softirqs = Softirqs::Threads { preemption_disabled: || false };
/// #   const PREEMPTIBLE_SECTIONS: bool = false;
/// #   fn this_cpu() -> &'static Cpu { static CPU: Cpu = Cpu::new(); &CPU }
/// #   fn context() -> Context { Context::Task }
/// #   fn disable_preemption() {}
/// #   unsafe fn enable_preemption() {}
/// #   fn task_registers_live() -> bool { false }
/// }
/// ```
///
/// # Safety
/// [The module's promises](super#safety), and those of the chosen [`Softirqs`]. Interrupt and NMI
/// handlers, and code that has preemption disabled, are neither switched out nor migrated, even if
/// they fault or ask to sleep. The kernel itself loads or saves a task's registers only with
/// interrupts off or softirqs masked, which for [`Softirqs::Threads`] means preemption disabled.
pub unsafe trait OwnContexts {
    /// How kcrypt learns what the CPUs can do.
    const HARDWARE: Hardware;

    /// How the kernel runs its softirqs.
    const SOFTIRQS: Softirqs;

    /// Whether a `SaveOnStack` section may be preempted, which makes the promise of
    /// [`Preemption::KeepsRegisters`](super::Preemption::KeepsRegisters). False is always safe.
    const PREEMPTIBLE_SECTIONS: bool;

    /// The state of the CPU that calls it: a different one for each CPU, and always the same.
    fn this_cpu() -> &'static Cpu;

    /// The caller's context.
    fn context() -> Context;

    /// Holds preemption off. Calls count, and may come with interrupts off.
    fn disable_preemption();

    /// Takes one off that count. It may switch tasks only if interrupts are on.
    ///
    /// # Safety
    /// It undoes one [`disable_preemption`](Self::disable_preemption) of the caller's.
    unsafe fn enable_preemption();

    /// Whether [`save_task_registers`](Self::save_task_registers) would have to save anything.
    fn task_registers_live() -> bool;

    /// A section is about to overwrite the vector registers. The kernel saves any task's state that
    /// they hold, and forgets whose they were, so that it reloads them on the way to user mode.
    ///
    /// # Safety
    /// The caller has claimed this CPU's vector registers for a section.
    unsafe fn save_task_registers();
}

/// How a kernel runs its softirqs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Softirqs {
    /// They interrupt tasks, and neither they nor code that masks them is ever switched out.
    Interrupts {
        /// Whether they are masked or being served, like Linux's `softirq_count`.
        masked: fn() -> bool,
        /// Holds them and preemption back. Calls count, and may come with interrupts off.
        mask: fn(),
        /// Undoes one `mask` of the caller's. At zero, with interrupts on, it runs pending ones.
        unmask: unsafe fn(),
    },
    /// They run in threads that can be preempted, as under Linux's PREEMPT_RT, or there are none.
    ///
    /// Masking them there would not stop a task switch. So core takes a softirq for a task, and
    /// disables preemption wherever it would mask softirqs.
    Threads {
        /// Whether the count of [`OwnContexts::disable_preemption`] is above zero.
        preemption_disabled: fn() -> bool,
    },
}

#[doc(hidden)]
#[derive(Debug)]
pub struct AsPlatform<K>(PhantomData<K>);

// SAFETY: the kernel's guards hold what `Platform` asks. Where its softirqs can be switched out,
// they count as tasks.
unsafe impl<K: OwnContexts> Platform for AsPlatform<K> {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(K::this_cpu);
    const PREEMPTIBLE_SECTIONS: bool = K::PREEMPTIBLE_SECTIONS;
    const ADAPTER_ITEMS: AdapterItems = AdapterItems::HEEDS_MASKS;

    hardware_methods!(K::HARDWARE);

    fn context() -> Context {
        match (K::context(), K::SOFTIRQS) {
            (Context::Softirq, Softirqs::Threads { .. }) => Context::Task,
            (context, _) => context,
        }
    }

    fn softirqs_masked() -> bool {
        match K::SOFTIRQS {
            Softirqs::Interrupts { masked, .. } => masked(),
            Softirqs::Threads {
                preemption_disabled,
            } => preemption_disabled(),
        }
    }

    fn mask_softirqs() {
        match K::SOFTIRQS {
            Softirqs::Interrupts { mask, .. } => mask(),
            Softirqs::Threads { .. } => K::disable_preemption(),
        }
    }

    unsafe fn unmask_softirqs() {
        // SAFETY: the caller undoes one `mask_softirqs`, which took the same branch.
        unsafe {
            match K::SOFTIRQS {
                Softirqs::Interrupts { unmask, .. } => unmask(),
                Softirqs::Threads { .. } => K::enable_preemption(),
            }
        }
    }

    fn disable_preemption() {
        K::disable_preemption();
    }

    unsafe fn enable_preemption() {
        // SAFETY: passed on to the caller.
        unsafe { K::enable_preemption() }
    }

    fn task_registers_live() -> bool {
        K::task_registers_live()
    }

    unsafe fn save_task_registers() {
        // SAFETY: passed on to the caller.
        unsafe { K::save_task_registers() }
    }
}
