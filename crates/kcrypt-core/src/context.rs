//! Execution contexts, and closure-scoped masks.
//!
//! Masks nest, end in order, and end when a panic unwinds through them. As one ends, softirqs
//! that are pending and no longer masked run.
//!
//! An [adapter](crate::adapter) without per-CPU state tells core nothing of the kernel's softirqs, so
//! there only [`with_interrupts_masked`] holds back more than its preemption guard does, if it has one.

#![allow(unsafe_code)]

use crate::guard::OnExit;
pub use crate::percpu::Context;
use crate::percpu::status;
use crate::platform::softirq_loop::{self, Caller};
use crate::platform::{self, with_interrupt_mask, with_status, without_interrupts};

/// The context of the caller.
#[inline]
pub fn current() -> Context {
    platform::context()
}

/// Whether a mask or a section is holding softirqs back.
#[inline]
pub fn softirqs_masked() -> bool {
    platform::softirqs_masked()
}

/// Whether interrupts are on.
#[inline]
pub fn interrupts_enabled() -> bool {
    platform::interrupts_enabled()
}

/// Whether a kernel on core's model may switch tasks now. It asks after [`hardirq`] returns.
///
/// The state of interrupts plays no part in the answer.
#[inline]
pub fn preemptible() -> bool {
    platform::preemptible()
}

/// Runs `f` without being switched out.
#[inline]
pub fn with_preemption_masked<R>(f: impl FnOnce() -> R) -> R {
    platform::disable_preemption();
    // SAFETY: undoes the call above, once.
    let _mask = OnExit(|| unsafe { platform::enable_preemption() });
    f()
}

/// Runs `f` with softirqs held back, and without being switched out.
#[inline]
pub fn with_softirqs_masked<R>(f: impl FnOnce() -> R) -> R {
    platform::mask_softirqs();
    // SAFETY: undoes the call above, once.
    let _mask = OnExit(|| unsafe { platform::unmask_softirqs() });
    f()
}

/// Runs `f` with interrupts off. Under an OS that is a flag: a signal taken as a hardirq is
/// noted, and its handler runs afterwards.
#[inline]
pub fn with_interrupts_masked<R>(f: impl FnOnce() -> R) -> R {
    let _deferred_work = OnExit(platform::run_deferred_work);
    without_interrupts(f)
}

/// The interrupt entry and exit hook of core's model: runs `handler` as a hardirq, and then
/// pending softirqs, unless the interrupted code masks or serves them.
///
/// Under an OS only [signal-safe](crate::softirq::Handler::signal_safe) softirq handlers run here.
///
/// # Safety
/// Softirqs run with interrupts on, so the interrupted code must have had them on, and the
/// interrupt must have been acknowledged by the time `handler` returns.
pub unsafe fn hardirq<R>(handler: impl FnOnce() -> R) -> R {
    with_interrupt_mask(|fiqs| {
        let result = with_status(status::HARDIRQ, handler);
        if let Some(cpu) = platform::cpu() {
            // SAFETY: interrupts are off, and the caller allows them on.
            unsafe { softirq_loop::serve(cpu, Caller::Interrupt, fiqs) };
        }
        result
    })
}

/// The NMI entry and exit hook of core's model: runs `handler` as an NMI.
///
/// Under an OS it is also the simplest way to test code where SIMD is unusable.
pub fn nmi<R>(handler: impl FnOnce() -> R) -> R {
    without_interrupts(|| with_status(status::NMI, handler))
}
