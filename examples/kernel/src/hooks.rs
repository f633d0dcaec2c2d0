//! The places where an adapter may step in. The defaults are the kernel's [own](crate::own)
//! machinery, which knows nothing of kcrypt.

use kcrypt_core::{cpu::NotReady, fpu::Policy};

use crate::own::{levels, vectors};

/// What the kernel calls. A binary names its implementation in [`bind_hooks!`](crate::bind_hooks).
pub trait Hooks: Sync {
    /// Makes SIMD usable on this CPU.
    ///
    /// # Safety
    /// The caller is the CPU's first thread, with interrupts off and no section open. Every CPU gets
    /// the same policy.
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady>;

    /// Runs an interrupt's handler, and then the softirq if it is due.
    ///
    /// # Safety
    /// The interrupted code had interrupts on, and `handler` acknowledges the interrupt.
    unsafe fn hardirq(&self, handler: &mut dyn FnMut()) {
        levels::hardirq(handler);
    }

    fn nmi(&self, handler: &mut dyn FnMut()) {
        levels::nmi(handler);
    }

    fn raise_softirq(&self) {
        levels::raise_softirq();
    }

    fn preemptible(&self) -> bool {
        levels::preemptible()
    }

    /// `switch_stacks` goes to task `next`, and returns when the caller is next run, on any CPU.
    ///
    /// # Safety
    /// Interrupts are off, the caller may be preempted, and no other CPU is running `next`.
    unsafe fn switch(&self, _next: usize, switch_stacks: &mut dyn FnMut()) {
        vectors::switch_user_registers(switch_stacks);
    }

    /// # Safety
    /// This is the last step before user mode, with interrupts off.
    unsafe fn return_to_user(&self) {
        vectors::load_user_registers();
    }

    /// Runs `f` with the task's own registers loaded, and kept so.
    ///
    /// # Safety
    /// The caller is a system call, with no section open.
    unsafe fn with_task_registers(&self, f: &mut dyn FnMut()) {
        vectors::with_user_registers(f);
    }
}

#[macro_export]
macro_rules! bind_hooks {
    ($hooks:expr) => {
        #[unsafe(no_mangle)]
        static KERNEL_HOOKS: &dyn $crate::hooks::Hooks = &$hooks;
    };
}

pub(crate) fn hooks() -> &'static dyn Hooks {
    // SAFETY: only `bind_hooks!` defines this symbol, with this type.
    unsafe extern "Rust" {
        safe static KERNEL_HOOKS: &'static dyn Hooks;
    }
    KERNEL_HOOKS
}
