//! The one platform in force, as plain functions.

use core::time::Duration;

use super::kernel_guard::KernelGuard;
use super::os::binding;
use super::{Platform, SaveInstruction, softirq_hold};
use crate::arch::{Cpuid, Features};
use crate::percpu::{Context, Cpu};

/// The link name of the bound platform. Versions that Cargo keeps apart must not share it.
#[doc(hidden)]
#[macro_export]
macro_rules! __platform_symbol {
    () => {
        "kcrypt_core_0_1_platform"
    };
}

/// What only core's own adapters can ask of it.
#[derive(Debug)]
pub struct AdapterItems {
    pub(crate) kernel_guard: Option<KernelGuard>,
    pub(crate) needs_task_hooks: bool,
    /// Its scheduler is known to heed a mask of softirqs, with no guard beside it.
    pub(crate) mask_holds_preemption: bool,
}

impl AdapterItems {
    pub(crate) const NONE: Self = Self {
        kernel_guard: None,
        needs_task_hooks: false,
        mask_holds_preemption: false,
    };

    pub(crate) const HEEDS_MASKS: Self = Self {
        mask_holds_preemption: true,
        ..Self::NONE
    };
}

macro_rules! binding {
    (
        const { $($getter:ident = $constant:ident: $type:ty;)* }
        safe { $($safe:ident() -> $safe_result:ty;)* }
        unsafe { $($unsafe:ident() -> $unsafe_result:ty;)* }
    ) => {
        /// A platform's items, in a form that can cross a link-time boundary.
        #[derive(Debug)]
        pub struct Binding {
            adapter_items: AdapterItems,
            mask_softirqs: fn(),
            unmask_softirqs: unsafe fn(),
            $($getter: $type,)*
            $($safe: fn() -> $safe_result,)*
            $($unsafe: unsafe fn() -> $unsafe_result,)*
        }

        impl Binding {
            /// The items of `P`.
            pub const fn of<P: Platform>() -> Self {
                Self {
                    adapter_items: P::ADAPTER_ITEMS,
                    mask_softirqs: softirq_hold::begin::<P>,
                    unmask_softirqs: softirq_hold::end::<P>,
                    $($getter: P::$constant,)* $($safe: P::$safe,)* $($unsafe: P::$unsafe,)*
                }
            }
        }

        $(#[inline(always)]
        pub(crate) fn $getter() -> $type {
            binding().$getter
        })*

        $(#[inline(always)]
        pub(crate) fn $safe() -> $safe_result {
            (binding().$safe)()
        })*

        $(#[inline(always)]
        pub(crate) unsafe fn $unsafe() -> $unsafe_result {
            // SAFETY: the caller keeps the contract of the trait method of this name.
            unsafe { (binding().$unsafe)() }
        })*
    };
}

binding! {
    const {
        this_cpu = THIS_CPU: Option<fn() -> &'static Cpu>;
        preemptible_sections = PREEMPTIBLE_SECTIONS: bool;
        save_instruction = SAVE_INSTRUCTION: SaveInstruction;
    }
    safe {
        features() -> Features;
        cpuid() -> Cpuid;
        fpu_ready() -> bool;
        interrupts_enabled() -> bool;
        disable_interrupts() -> ();
        context() -> Context;
        softirqs_masked() -> bool;
        disable_preemption() -> ();
        wants_yield() -> bool;
        task_waiting() -> bool;
        clock() -> Option<Duration>;
        reschedule() -> ();
        wake_softirq_thread() -> ();
        task_registers_live() -> bool;
    }
    unsafe {
        lift_fpu_trap() -> bool;
        restore_fpu_trap() -> ();
        enable_interrupts() -> ();
        enable_preemption() -> ();
        save_task_registers() -> ();
    }
}

#[inline(always)]
pub(crate) fn mask_softirqs() {
    (binding().mask_softirqs)()
}

#[inline(always)]
pub(crate) unsafe fn unmask_softirqs() {
    // SAFETY: the caller undoes one `mask_softirqs` of its own.
    unsafe { (binding().unmask_softirqs)() }
}

#[inline(always)]
pub(crate) fn kernel_guard() -> Option<&'static KernelGuard> {
    binding().adapter_items.kernel_guard.as_ref()
}

#[inline(always)]
pub(crate) fn needs_task_hooks() -> bool {
    binding().adapter_items.needs_task_hooks
}

/// The state of the CPU that the caller is on, or was on if it can migrate.
#[inline(always)]
pub(crate) fn cpu() -> Option<&'static Cpu> {
    this_cpu().map(|this_cpu| this_cpu())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_symbol_carries_the_version() {
        let version = match env!("CARGO_PKG_VERSION_MAJOR") {
            "0" => concat!("0_", env!("CARGO_PKG_VERSION_MINOR")),
            major => major,
        };
        assert_eq!(
            __platform_symbol!(),
            std::format!("kcrypt_core_{version}_platform")
        );
    }
}
