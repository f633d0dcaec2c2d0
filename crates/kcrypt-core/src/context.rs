//! Execution contexts, and closure-scoped masks.
//!
//! Masks nest, end in order, and end when a panic unwinds through them. As one ends, softirqs
//! that are pending and no longer masked run.
//!
//! The [least adapter](crate::platform) tells core nothing of the kernel's scheduler or softirqs,
//! so there only [`with_interrupts_masked`] holds back more than its preemption methods do.

#![allow(unsafe_code)]

use crate::{
    OnExit, arch,
    cpu::{Cpu, status},
    platform::{host, model},
    softirq,
};

/// What the CPU is running. Each context can interrupt those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Context {
    /// Ordinary code, masked or not.
    Task,
    /// A softirq handler.
    Softirq,
    /// An interrupt handler.
    Hardirq,
    /// The handler of a non-maskable interrupt.
    Nmi,
}

/// The context of the caller.
#[inline]
pub fn current() -> Context {
    host::context()
}

/// Whether a mask or a section is holding softirqs back.
#[inline]
pub fn softirqs_masked() -> bool {
    host::softirqs_masked()
}

/// Whether interrupts are on.
#[inline]
pub fn interrupts_enabled() -> bool {
    host::interrupts_enabled()
}

/// Whether a kernel on core's model may switch tasks now. It asks after [`hardirq`] returns.
///
/// The state of interrupts plays no part in the answer.
#[inline]
pub fn preemptible() -> bool {
    pinned(model::preemptible).unwrap_or(true)
}

/// Runs `f` without being switched out.
#[inline]
pub fn with_preemption_masked<R>(f: impl FnOnce() -> R) -> R {
    host::disable_preemption();
    // SAFETY: undoes the call above, once.
    let _mask = OnExit(|| unsafe { host::enable_preemption() });
    f()
}

/// Runs `f` with softirqs held back, and without being switched out.
#[inline]
pub fn with_softirqs_masked<R>(f: impl FnOnce() -> R) -> R {
    host::mask_softirqs();
    // SAFETY: undoes the call above, once.
    let _mask = OnExit(|| unsafe { host::unmask_softirqs() });
    f()
}

/// Runs `f` with interrupts off. Under an OS that is a flag: a signal taken as a hardirq is
/// noted, and its handler runs afterwards.
#[inline]
pub fn with_interrupts_masked<R>(f: impl FnOnce() -> R) -> R {
    let _catch_up = OnExit(model::catch_up);
    without_interrupts(f)
}

/// The interrupt entry and exit hook of core's model: runs `handler` as a hardirq, and then
/// pending softirqs, unless the interrupted code masks or serves them.
///
/// Under an OS only [signal-safe](softirq::Handler::signal_safe) softirq handlers run here.
///
/// # Safety
/// Softirqs run with interrupts on, so the interrupted code must have had them on, and the
/// interrupt must have been acknowledged by the time `handler` returns.
pub unsafe fn hardirq<R>(handler: impl FnOnce() -> R) -> R {
    with_interrupt_mask(|fiqs| {
        let result = flagged(status::HARDIRQ, handler);
        if let Some(cpu) = host::cpu() {
            // SAFETY: interrupts are off, and the caller allows them on.
            unsafe { softirq::serve(cpu, softirq::Caller::Interrupt, fiqs) };
        }
        result
    })
}

/// The NMI entry and exit hook of core's model: runs `handler` as an NMI.
///
/// Under an OS it is also the simplest way to test code where SIMD is unusable.
pub fn nmi<R>(handler: impl FnOnce() -> R) -> R {
    without_interrupts(|| flagged(status::NMI, handler))
}

/// Runs `f` with `flag` set in this CPU's status. The caller cannot migrate.
pub(crate) fn flagged<R>(flag: usize, f: impl FnOnce() -> R) -> R {
    let Some(cpu) = host::cpu() else { return f() };
    let was_set = cpu.status.any(flag);
    cpu.status.assign(flag, true);
    let _restore = OnExit(|| cpu.status.assign(flag, was_set));
    f()
}

/// [`with_interrupts_masked`], without running softirqs afterwards.
#[inline]
pub(crate) fn without_interrupts<R>(f: impl FnOnce() -> R) -> R {
    with_interrupt_mask(|_| f())
}

/// [`without_interrupts`], for a scope that lets interrupts in again for a while.
#[inline]
pub(crate) fn with_interrupt_mask<R>(f: impl FnOnce(Fiqs) -> R) -> R {
    let were_on = host::interrupts_enabled();
    let fiqs = mask_interrupts();
    // SAFETY: each kind was on when this scope began.
    let _restore = OnExit(|| unsafe {
        fiqs.restore();
        if were_on {
            host::enable_interrupts();
        }
    });
    f(fiqs)
}

#[inline(always)]
pub(crate) fn mask_interrupts() -> Fiqs {
    host::disable_interrupts();
    Fiqs {
        were_on: arch::disable_fiqs(),
    }
}

/// How a mask found Arm's second kind of interrupt. A kernel may keep FIQs masked while IRQs are on,
/// so core unmasks them only where it has masked them itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fiqs {
    were_on: bool,
}

impl Fiqs {
    /// # Safety
    /// No code inside that mask relies on it now.
    #[inline(always)]
    pub(crate) unsafe fn restore(self) {
        if self.were_on {
            // SAFETY: the caller's promise, and code outside the mask had them on.
            unsafe { arch::enable_fiqs() }
        }
    }
}

/// Runs the short function `f` on this CPU's state, if there is any, without migrating.
#[inline(always)]
pub(crate) fn pinned<R>(f: impl FnOnce(&'static Cpu) -> R) -> Option<R> {
    let this_cpu = host::this_cpu()?;
    Some(if crate::HOSTED {
        f(this_cpu())
    } else {
        without_interrupts(|| f(this_cpu()))
    })
}
