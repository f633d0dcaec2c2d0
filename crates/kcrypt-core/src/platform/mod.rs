//! What ties the section to a kernel or an operating system.
//!
//! Under an operating system the hosted platform is built in. On bare metal x86-64 and AArch64 the
//! kernel names one in [`bind_platform!`](crate::bind_platform). Other bare-metal architectures have
//! no vector drivers, and neither need nor use a platform.
//!
//! **A kernel should implement one of the [adapters](crate::adapter)**, in which nothing can be left
//! out. [`Platform`] is the layer beneath them, for one that must also replace the interrupt mask,
//! the FPU trap or the save instruction. Its items go together like this:
//!
//! | In place of | Supply |
//! |---|---|
//! | `StackSaving` | [`PREEMPTIBLE_SECTIONS`](Platform::PREEMPTIBLE_SECTIONS), or the two preemption methods |
//! | `CoreContexts` | [`THIS_CPU`](Platform::THIS_CPU), and calls to the same hooks |
//! | `OwnContexts` | `THIS_CPU`, the six methods from [`context`](Platform::context) to [`enable_preemption`](Platform::enable_preemption), **and** [`save_task_registers`](Platform::save_task_registers) |
//!
//! For a kernel that never switches tasks in the middle of kernel code:
//!
//! ```
//! struct Kernel;
//! // SAFETY: no task switch happens while kernel code runs.
//! unsafe impl kcrypt_core::platform::Platform for Kernel {
//!     const PREEMPTIBLE_SECTIONS: bool = true;
//! }
//! kcrypt_core::bind_platform!(Kernel);
//! ```

// The trait's defaults run softirqs as a mask ends, and that loop masks through the trait. So the
// masks and the loop are in this layer, and `context` and `softirq` are their public faces.

#![allow(unsafe_code)]

#[macro_use]
mod binding;
pub(crate) mod budget;
pub(crate) mod cpu_info;
pub(crate) mod kernel_guard;
mod masks;
// The one place that tells bare metal from an operating system. Both files offer the same items.
#[cfg_attr(any(target_os = "none", target_os = "uefi"), path = "bare_metal.rs")]
pub(crate) mod os;
pub(crate) mod readiness;
pub(crate) mod refusal;
mod registers;
mod softirq_hold;
pub(crate) mod softirq_loop;

use core::time::Duration;

#[doc(hidden)]
pub use binding::Binding;
pub(crate) use binding::*;
pub(crate) use cpu_info::{layout, usable_features};
pub(crate) use masks::*;
pub(crate) use os::HOSTED;
pub(crate) use refusal::SimdUnusable;
pub(crate) use registers::*;

pub use crate::arch::SaveInstruction;
use crate::arch::{self, Cpuid, Features};
use crate::percpu::{Context, Cpu};

/// A kernel, as the section sees it. Every item has a default, which suits ring 0 or EL1 and
/// core's own model of contexts.
///
/// # Safety
/// Each item must do what its documentation says, from any context, and:
/// - none may use vector registers for its own ends, or panic;
/// - code that has preemption disabled or softirqs masked, or whose [`context`](Self::context) is
///   not `Task`, is neither switched out nor migrated, even if it faults or asks to sleep. On core's
///   model that means switching only where [`context::preemptible`](crate::context::preemptible)
///   says so. A platform with `PREEMPTIBLE_SECTIONS` and no `THIS_CPU` need not mask anything;
/// - a CPU's features and XCR0 stay fixed while SIMD is usable. If CPUs may differ, each calls
///   [`cpu::bring_online`](crate::cpu::bring_online), or without `THIS_CPU`
///   [`cpu::check`](crate::cpu::check), and no request is migrated to one that is refused;
/// - vector registers that hold a task's state are covered by the [`task`](crate::task) hooks or by
///   [`save_task_registers`](Self::save_task_registers), unless the policy is `SaveOnStack` and
///   safe code cannot change it: that is, without `THIS_CPU` or with `PREEMPTIBLE_SECTIONS`;
/// - SVE and SME state, which a NEON write would cut short, is not live when a section opens.
pub unsafe trait Platform {
    /// Finds the state of the CPU that calls it: a different one for each CPU, and always the same.
    ///
    /// With `None` every section is `SaveOnStack`, and there are no counters, softirq vectors or
    /// task hooks.
    const THIS_CPU: Option<fn() -> &'static Cpu> = None;

    /// The promise that lets a `SaveOnStack` section be preempted: every task switch that can
    /// happen inside one saves and restores the live vector registers, for kernel threads and
    /// lazily loaded tasks too, and resumes the task with the FPU trap lifted if it left it so.
    ///
    /// That includes a switch for a fault that blocks, or for a closure that sleeps. With
    /// `THIS_CPU`, [`task::switch_to`](crate::task::switch_to) does it all.
    const PREEMPTIBLE_SECTIONS: bool = false;

    /// The newest save instruction that core may use, if the CPU has it.
    const SAVE_INSTRUCTION: SaveInstruction = SaveInstruction::Xsaveopt;

    #[doc(hidden)]
    const ADAPTER_ITEMS: AdapterItems = AdapterItems::NONE;

    /// The features that drivers may use: some or all of those that the CPU has.
    fn features() -> Features {
        os::detect()
    }

    /// This CPU's true CPUID and XCR0 values. It is called only on x86-64.
    fn cpuid() -> Cpuid {
        Cpuid::native()
    }

    /// Whether this CPU's FPU is set up. It is asked only without [`THIS_CPU`](Self::THIS_CPU),
    /// in place of [`cpu::bring_online`](crate::cpu::bring_online). The default goes by every
    /// [`Control`](crate::cpu::Control). On x86-64 the first CPU must set XCR0 before CR4.OSFXSR, or
    /// make no request between the two, or AVX goes unused. On AArch64 the default can look only
    /// if [`features`](Self::features) has read the ID registers at EL1 or above, and is otherwise true.
    fn fpu_ready() -> bool {
        readiness::check_controls().is_ok()
    }

    /// Stops vector instructions from trapping, and tells whether they did. The default clears
    /// CR0.TS on x86-64, and does nothing on AArch64.
    ///
    /// # Safety
    /// The caller keeps whatever the registers hold from being lost.
    unsafe fn lift_fpu_trap() -> bool {
        // SAFETY: passed on to the caller.
        unsafe { arch::lift_fpu_trap() }
    }

    /// Makes vector instructions trap again.
    ///
    /// # Safety
    /// It undoes one [`lift_fpu_trap`](Self::lift_fpu_trap) that returned true.
    unsafe fn restore_fpu_trap() {
        // SAFETY: passed on to the caller.
        unsafe { arch::restore_fpu_trap() }
    }

    /// Whether this CPU takes interrupts.
    fn interrupts_enabled() -> bool {
        arch::interrupts_enabled()
    }

    /// Turns interrupts off. Calls do not count. On AArch64 the default masks IRQs, and core then
    /// masks FIQs too, for as long.
    fn disable_interrupts() {
        arch::disable_interrupts();
    }

    /// Turns interrupts on.
    ///
    /// # Safety
    /// No code on this CPU relies on their being off.
    unsafe fn enable_interrupts() {
        // SAFETY: passed on to the caller.
        unsafe { arch::enable_interrupts() }
    }

    /// The caller's context.
    fn context() -> Context {
        with_cpu(Cpu::context).unwrap_or(Context::Task)
    }

    /// Whether softirqs are masked, by core or by the kernel, or the kernel is serving its own.
    fn softirqs_masked() -> bool {
        with_cpu(Cpu::softirqs_masked).unwrap_or(false)
    }

    /// Holds softirqs and preemption back. Calls count, and may come with interrupts off.
    ///
    /// Without `THIS_CPU` core knows of no softirqs, and the default only disables preemption. With
    /// it the default only counts, and core calls [`disable_preemption`](Self::disable_preemption) too.
    fn mask_softirqs() {
        match Self::THIS_CPU {
            Some(_) => mask(|cpu| &cpu.softirq_masks),
            None => Self::disable_preemption(),
        }
    }

    /// Takes one off that count. At zero, with interrupts on, runs pending softirqs. Guards that
    /// the kernel has taken meanwhile stay in force.
    ///
    /// # Safety
    /// It undoes one [`mask_softirqs`](Self::mask_softirqs) of the caller's.
    unsafe fn unmask_softirqs() {
        match Self::THIS_CPU {
            Some(_) => unmask(|cpu| &cpu.softirq_masks),
            // SAFETY: `mask_softirqs` disabled it.
            None => unsafe { Self::enable_preemption() },
        }
    }

    /// Holds preemption off. Calls count, and may come with interrupts off.
    ///
    /// [`with_softirqs_masked`](crate::context::with_softirqs_masked) and `SoftirqLock` may take this
    /// guard, so it must not be built on them.
    ///
    /// An adapter that leaves no way to protect a section does not build:
    ///
    /// ```compile_fail,E0080
    /// struct Kernel;
    /// unsafe impl kcrypt_core::platform::Platform for Kernel {}
    /// kcrypt_core::bind_platform!(Kernel);
    /// ```
    fn disable_preemption() {
        const {
            assert!(
                Self::THIS_CPU.is_some() || Self::PREEMPTIBLE_SECTIONS,
                "a platform needs THIS_CPU, PREEMPTIBLE_SECTIONS or its own disable_preemption"
            );
        }
        mask(|cpu| &cpu.preemption_masks);
    }

    /// Takes one off that count. It may switch tasks only if interrupts are on.
    ///
    /// # Safety
    /// It undoes one [`disable_preemption`](Self::disable_preemption) of the caller's.
    unsafe fn enable_preemption() {
        unmask(|cpu| &cpu.preemption_masks);
    }

    /// Whether another task, or one of the kernel's own softirqs, is waiting for this CPU.
    /// [`Section::yield_now`](crate::fpu::Section::yield_now) is nearly free when this is false.
    fn wants_yield() -> bool {
        true
    }

    /// Whether the scheduler wants this CPU for another task, like Linux's `need_resched`. If so,
    /// core's softirqs start no further pass. It is asked with interrupts off.
    fn task_waiting() -> bool {
        false
    }

    /// The time since any fixed moment, by a clock that does not go back on one CPU. Without one,
    /// core's softirqs have no [`TIME_LIMIT`](crate::softirq::TIME_LIMIT).
    ///
    /// It is read only where they run, with interrupts off. A count of timer ticks will do.
    fn clock() -> Option<Duration> {
        None
    }

    /// On core's model: a mask has ended, with interrupts on, and the task may be switched out.
    fn reschedule() {}

    /// On core's model: softirq work is pending that no interrupt exit is about to run, so
    /// something should soon call [`softirq::run_pending`](crate::softirq::run_pending).
    fn wake_softirq_thread() {}

    /// Whether [`save_task_registers`](Self::save_task_registers) would have to save anything.
    fn task_registers_live() -> bool {
        with_cpu(|cpu| cpu.tasks.loaded()).unwrap_or(false)
    }

    /// A section is about to overwrite the vector registers without saving them. A kernel that
    /// manages task state itself saves them here, and forgets whose they were.
    ///
    /// # Safety
    /// The caller has claimed this CPU's vector registers for a section.
    unsafe fn save_task_registers() {
        if let Some(cpu) = cpu() {
            evict_task(cpu);
        }
    }
}
