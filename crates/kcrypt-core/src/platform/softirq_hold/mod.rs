//! Masking softirqs for a section or a scope.
//!
//! The default [`Platform::mask_softirqs`] only counts, and a scheduler may heed nothing but its own
//! guard. So core takes that too. The default cannot, because the guard may be built on it.

use super::{Platform, maybe_reschedule};
use crate::guard::OnExit;
use crate::percpu::Cpu;

#[inline]
pub(super) fn begin<P: Platform>() {
    let Some(this_cpu) = this_cpu_if_guarded::<P>() else {
        return P::mask_softirqs();
    };
    // First, since only the mask's effect tells whether it is the default.
    P::disable_preemption();
    P::mask_softirqs();
    if !is_default_mask(this_cpu()) {
        // SAFETY: it undoes the call above. The platform's own mask holds preemption back.
        unsafe { P::enable_preemption() }
    }
}

/// # Safety
/// It undoes one [`begin`] of the caller's.
#[inline]
pub(super) unsafe fn end<P: Platform>() {
    // SAFETY: `begin` masked them.
    let unmask = || unsafe { P::unmask_softirqs() };
    let cpu = this_cpu_if_guarded::<P>().map(|this_cpu| this_cpu());
    let Some(cpu) = cpu.filter(|cpu| is_default_mask(cpu)) else {
        return unmask();
    };
    // SAFETY: `begin` found the same mask, and so kept the guard.
    let end_guard = || unsafe { P::enable_preemption() };
    // A scheduler that heeds core's guard heeds its mask. In this order, softirqs are served once.
    if cpu.preemption_masks.get() != 0 {
        end_guard();
        return unmask();
    }
    // Pending softirqs run under a kernel's guard, but no switch may be offered there.
    cpu.preemption_masks.update(|masks| masks + 1);
    let guard = OnExit(|| {
        cpu.preemption_masks.update(|masks| masks - 1);
        end_guard();
    });
    unmask();
    drop(guard);
    maybe_reschedule();
}

/// `THIS_CPU`, if a mask of softirqs may need the guard beside it.
#[inline]
fn this_cpu_if_guarded<P: Platform>() -> Option<fn() -> &'static Cpu> {
    P::THIS_CPU.filter(|_| !P::ADAPTER_ITEMS.mask_holds_preemption)
}

/// Whether the mask in force is the trait's default. No other raises this count.
#[inline]
fn is_default_mask(cpu: &Cpu) -> bool {
    cpu.softirq_masks.get() != 0
}

#[cfg(test)]
mod tests;
