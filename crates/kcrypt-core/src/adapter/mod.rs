//! The four ways to tie kcrypt to a kernel.
//!
//! A kernel implements one of these traits and names it in
//! [`bind_platform!`](crate::bind_platform). No item has a default, so the compiler asks for all
//! that the kernel must supply. Take the first that fits:
//!
//! | The kernel | Adapter | Policies |
//! |---|---|---|
//! | has an FPU guard of its own, as Linux does | [`FpuGuard`] | the guard's |
//! | wants each request to save the registers on the stack, as firmware does | [`StackSaving`] | `SaveOnStack` |
//! | has no softirqs or preemption counts, and wants kcrypt's | [`CoreContexts`] | all |
//! | has its own contexts and guards, and wants kcrypt's policies | [`OwnContexts`] | all |
//!
//! All four run in ring 0, or at EL1 and above. [`Platform`](crate::platform::Platform) is the
//! layer beneath them, for a kernel that needs its own interrupt mask or FPU trap.
//!
//! # Safety
//! Every adapter promises that:
//! - each item does what its documentation says, from any context, without panicking or using a
//!   vector register for its own ends;
//! - a CPU's XCR0 does not change while it is inside a section, or online;
//! - on AArch64 the FP trap of the kernel's own level is not turned on for a task in the middle of a
//!   request, except by an `FpuGuard`'s `end`, and is off in the [`task`](crate::task) hooks;
//! - no task is moved in the middle of a request to a CPU that [`cpu::check`](crate::cpu::check)
//!   refuses, since only a request's start can fail;
//! - SVE and SME state, which a NEON write would cut short, is not live in a section.

#![allow(unsafe_code)]

#[macro_use]
mod hardware;

mod core_contexts;
mod fpu_guard;
mod own_contexts;
mod stack_saving;

pub use core_contexts::CoreContexts;
pub use fpu_guard::FpuGuard;
pub use hardware::Hardware;
pub use own_contexts::{OwnContexts, Softirqs};
pub use stack_saving::{Preemption, StackSaving};

pub use crate::platform::kernel_guard::FpuAccess;

/// The `Platform` that each adapter makes, under the name by which `bind_platform!` finds it.
#[doc(hidden)]
pub mod platforms {
    pub use super::core_contexts::AsPlatform as CoreContexts;
    pub use super::fpu_guard::AsPlatform as FpuGuard;
    pub use super::own_contexts::AsPlatform as OwnContexts;
    pub use super::stack_saving::AsPlatform as StackSaving;
}

/// Makes a type the platform of the whole binary: `bind_platform!(Kernel: StackSaving)` for one that
/// implements an [adapter](crate::adapter), or `bind_platform!(Kernel)` for a
/// [`Platform`](crate::platform::Platform).
///
/// A bare-metal binary that opens a section without one fails to link, for want of the symbol
/// `kcrypt_core_0_1_platform`. Under an operating system it has no effect.
#[macro_export]
macro_rules! bind_platform {
    ($platform:ty) => {
        const _: () = {
            #[allow(unsafe_code)]
            #[unsafe(export_name = $crate::__platform_symbol!())]
            static BINDING: $crate::platform::Binding =
                $crate::platform::Binding::of::<$platform>();
        };
    };
    ($kernel:ty: $adapter:ident) => {
        $crate::bind_platform!($crate::adapter::platforms::$adapter<$kernel>);
    };
}
