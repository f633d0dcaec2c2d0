//! Masking softirqs for a section or a scope.
//!
//! The default [`Platform::mask_softirqs`] only counts, and a scheduler may heed nothing but its own
//! guard. So core takes that too. The default cannot, because the guard may be built on it.

use super::Platform;
use crate::guard::OnExit;
use crate::percpu::Cpu;
use crate::platform;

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
    // The count always falls under the guard, so on the CPU that raised it.
    if cpu.preemption_masks.get() != 0 {
        // Core's guard serves softirqs as it ends, and they get only one budget.
        cpu.softirq_masks.update(|masks| masks + 1);
        unmask();
        cpu.softirq_masks.update(|masks| masks - 1);
        return end_guard();
    }
    // Pending softirqs run under a kernel's guard, but no switch may be offered there.
    cpu.preemption_masks.update(|masks| masks + 1);
    let guard = OnExit(|| {
        cpu.preemption_masks.update(|masks| masks - 1);
        end_guard();
    });
    unmask();
    let unserved = kernel_holds_softirqs(cpu);
    drop(guard);
    if unserved {
        platform::run_deferred_work();
    } else {
        platform::maybe_reschedule();
    }
}

/// A guard may also turn interrupts off, or mask softirqs in the kernel's own way.
#[inline]
fn kernel_holds_softirqs(cpu: &Cpu) -> bool {
    !platform::interrupts_enabled() || (platform::softirqs_masked() && !is_default_mask(cpu))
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
