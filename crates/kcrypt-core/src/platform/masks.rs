//! Masking interrupts, and the counted masks behind the platform trait's defaults.

use super::HOSTED;
use super::softirq_loop;
use crate::guard::OnExit;
use crate::percpu::{Cpu, Local};
use crate::{arch, platform};

/// Runs `f` with `flag` set in this CPU's status. The caller cannot migrate.
pub fn with_status<R>(flag: usize, f: impl FnOnce() -> R) -> R {
    let Some(cpu) = platform::cpu() else {
        return f();
    };
    let was_set = cpu.status.any(flag);
    cpu.status.assign(flag, true);
    let _restore = OnExit(|| cpu.status.assign(flag, was_set));
    f()
}

/// Runs `f` with interrupts off, without running softirqs afterwards.
#[inline]
pub fn without_interrupts<R>(f: impl FnOnce() -> R) -> R {
    with_interrupt_mask(|_| f())
}

/// [`without_interrupts`], for a scope that lets interrupts in again for a while.
#[inline]
pub fn with_interrupt_mask<R>(f: impl FnOnce(FiqState) -> R) -> R {
    let were_on = platform::interrupts_enabled();
    let fiqs = mask_interrupts();
    // SAFETY: each kind was on when this scope began.
    let _restore = OnExit(|| unsafe {
        fiqs.restore();
        if were_on {
            platform::enable_interrupts();
        }
    });
    f(fiqs)
}

#[inline(always)]
pub fn mask_interrupts() -> FiqState {
    platform::disable_interrupts();
    FiqState {
        were_on: !HOSTED && arch::disable_fiqs(),
    }
}

/// How a mask found Arm's second kind of interrupt. A kernel may keep FIQs masked while IRQs are on,
/// so core unmasks them only where it has masked them itself.
#[derive(Clone, Copy, Default)]
pub struct FiqState {
    were_on: bool,
}

impl FiqState {
    /// # Safety
    /// No code inside that mask relies on it now.
    #[inline(always)]
    pub unsafe fn restore(self) {
        if self.were_on {
            // SAFETY: the caller's promise, and code outside the mask had them on.
            unsafe { arch::enable_fiqs() }
        }
    }
}

/// Runs the short function `f` on this CPU's state, if there is any, without migrating.
#[inline(always)]
pub fn with_cpu<R>(f: impl FnOnce(&'static Cpu) -> R) -> Option<R> {
    let this_cpu = platform::this_cpu()?;
    Some(if HOSTED {
        f(this_cpu())
    } else {
        without_interrupts(|| f(this_cpu()))
    })
}

#[inline]
pub(super) fn mask(count: impl FnOnce(&Cpu) -> &Local) {
    with_cpu(|cpu| count(cpu).update(|masks| masks + 1));
}

#[inline]
pub(super) fn unmask(count: impl FnOnce(&Cpu) -> &Local) {
    // The mask itself keeps the caller on this CPU.
    if let Some(cpu) = platform::cpu() {
        count(cpu).update(|masks| masks - 1);
        run_deferred_work();
    }
}

/// Does what had to wait for a mask to end.
#[inline]
pub fn run_deferred_work() {
    softirq_loop::poll();
    maybe_reschedule();
}

#[inline]
pub fn maybe_reschedule() {
    if !HOSTED && platform::interrupts_enabled() && preemptible() {
        platform::reschedule();
    }
}

#[inline]
pub fn preemptible() -> bool {
    with_cpu(Cpu::preemptible).unwrap_or(true)
}
