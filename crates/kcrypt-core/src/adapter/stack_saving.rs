//! The adapter whose sections save the registers on the stack.

use core::marker::PhantomData;

use super::Hardware;
use crate::platform::Platform;

/// Firmware, or a small kernel or hypervisor. Each request saves the vector registers on its stack
/// and puts them back, so it works in any context, NMIs included. There is no per-CPU state and no
/// hook to call.
///
/// ```
/// use kcrypt_core::adapter::{Hardware, Preemption, StackSaving};
///
/// struct Firmware;
///
/// // SAFETY: there are no tasks to switch between, and all CPUs are of one kind.
/// unsafe impl StackSaving for Firmware {
///     const HARDWARE: Hardware = Hardware::NATIVE;
///     const PREEMPTION: Preemption = Preemption::KeepsRegisters;
/// }
///
/// kcrypt_core::bind_platform!(Firmware: StackSaving);
/// ```
///
/// # Safety
/// [The module's promises](super#safety), and those of the chosen [`Preemption`]. Each request
/// checks its CPU's controls and XCR0, but CPUID is too slow for that. So if CPUs may differ in
/// features, each calls [`cpu::check`](crate::cpu::check) or
/// [`cpu::enable_simd`](crate::cpu::enable_simd) once it is set up, before it makes a request.
pub unsafe trait StackSaving {
    /// How kcrypt learns what the CPUs can do.
    const HARDWARE: Hardware;

    /// What keeps a task switch from losing a section's registers.
    const PREEMPTION: Preemption;
}

/// What keeps a task switch from losing the registers of a section that saves on the stack.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Preemption {
    /// The kernel holds task switches off, even if the section faults. Calls count, and come from
    /// any context.
    Guard {
        /// Adds one to the count.
        disable: fn(),
        /// Undoes one `disable` of the caller's. It may switch tasks only if interrupts are on.
        enable: unsafe fn(),
    },
    /// No task switch happens in kernel code. Or each one, by preemption or for a fault that
    /// blocks, saves and restores the live vector registers, **for kernel threads too**, and does
    /// not resume a task with the FPU trap set unless the task left it so.
    KeepsRegisters,
}

#[doc(hidden)]
#[derive(Debug)]
pub struct AsPlatform<K>(PhantomData<K>);

// SAFETY: without `THIS_CPU` every section saves on the stack, and `Preemption` protects it.
unsafe impl<K: StackSaving> Platform for AsPlatform<K> {
    const PREEMPTIBLE_SECTIONS: bool = matches!(K::PREEMPTION, Preemption::KeepsRegisters);

    hardware_methods!(K::HARDWARE);

    fn disable_preemption() {
        if let Preemption::Guard { disable, .. } = K::PREEMPTION {
            disable();
        }
    }

    unsafe fn enable_preemption() {
        if let Preemption::Guard { enable, .. } = K::PREEMPTION {
            // SAFETY: passed on to the caller.
            unsafe { enable() }
        }
    }
}
