//! Masking softirqs for a section or a scope.
//!
//! The default [`Platform::mask_softirqs`] only counts, and a scheduler may heed nothing but its own
//! guard. So core takes that too. The default cannot, because the guard may be built on it.

use super::{Platform, maybe_reschedule, with_cpu};
use crate::guard::OnExit;
use crate::percpu::Cpu;

#[inline]
pub(super) fn begin<P: Platform>() {
    let mask_and_guard = |cpu: &Cpu| {
        P::mask_softirqs();
        if is_default_mask(cpu) {
            P::disable_preemption();
        }
    };
    if P::ADAPTER_ITEMS.mask_holds_preemption || with_cpu(mask_and_guard).is_none() {
        P::mask_softirqs();
    }
}

/// # Safety
/// It undoes one [`begin`] of the caller's.
#[inline]
pub(super) unsafe fn end<P: Platform>() {
    // SAFETY: `begin` masked them.
    let unmask = || unsafe { P::unmask_softirqs() };
    let this_cpu = P::THIS_CPU.filter(|_| !P::ADAPTER_ITEMS.mask_holds_preemption);
    let Some(cpu) = this_cpu.map(|it| it()).filter(|cpu| is_default_mask(cpu)) else {
        return unmask();
    };
    // Core's own guard offers a switch as it ends. A kernel's knows nothing of that.
    let guard_is_cores = cpu.preemption_masks.get() != 0;
    // Pending softirqs run under the guard, but no switch may be offered there.
    cpu.preemption_masks.update(|masks| masks + 1);
    let guard = OnExit(|| {
        cpu.preemption_masks.update(|masks| masks - 1);
        // SAFETY: `begin` found the same mask, and so disabled it.
        unsafe { P::enable_preemption() }
    });
    unmask();
    drop(guard);
    if !guard_is_cores {
        maybe_reschedule();
    }
}

/// Whether the mask in force is the trait's default. No other raises this count.
fn is_default_mask(cpu: &Cpu) -> bool {
    cpu.softirq_masks.get() != 0
}

#[cfg(test)]
mod tests;
