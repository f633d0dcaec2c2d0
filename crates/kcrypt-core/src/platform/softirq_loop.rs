//! The loop that runs softirq handlers.

use super::budget::{Budget, PASS_LIMIT};
use super::{FiqState, mask_interrupts, os, with_interrupt_mask};
use crate::guard::OnExit;
use crate::percpu::{Context, Cpu, Vector};
use crate::platform;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Task,
    /// A task that is about to remove this vector's handler, and drop its work.
    ScopeEnd(Vector),
    Interrupt,
}

#[inline]
pub fn pending() -> bool {
    platform::cpu().is_some_and(|cpu| cpu.pending.get() != 0)
}

/// Runs pending softirqs if the caller's context allows it.
#[inline(always)]
pub fn poll() {
    if pending() {
        poll_pending();
    }
}

#[cold]
#[inline(never)]
fn poll_pending() {
    poll_as(Caller::Task);
}

pub fn poll_as(caller: Caller) {
    // A second panic would abort.
    if os::panicking() || !platform::interrupts_enabled() {
        return;
    }
    // SAFETY: interrupts are off in the closure, and were on before it.
    with_interrupt_mask(|fiqs| platform::cpu().map(|cpu| unsafe { serve(cpu, caller, fiqs) }));
    // The handlers hold preemption off, and that mask ends with interrupts off.
    platform::maybe_reschedule();
}

/// Whether [`serve`] would run anything.
pub fn runnable(cpu: &Cpu, caller: Caller) -> bool {
    ready(cpu, caller) != 0
        && cpu.serving.get() == 0
        && platform::context() == Context::Task
        && !platform::softirqs_masked()
}

fn ready(cpu: &Cpu, caller: Caller) -> usize {
    match caller {
        Caller::Task | Caller::ScopeEnd(_) => cpu.pending.get(),
        Caller::Interrupt => cpu.pending.get() & cpu.handlers.at_interrupt_exit.get(),
    }
}

/// # Safety
/// `cpu` is this CPU. Interrupts are off, and may be turned on meanwhile. `fiqs` is from that mask.
pub unsafe fn serve(cpu: &Cpu, caller: Caller, fiqs: FiqState) {
    if !runnable(cpu, caller) {
        return;
    }
    platform::disable_preemption();
    cpu.serving.set(1);
    let _done = OnExit(|| {
        cpu.serving.set(0);
        // SAFETY: undoes the call above, once.
        unsafe { platform::enable_preemption() };
    });
    let run = || {
        let (budget, mut passes) = (Budget::start(), 0);
        let cause = loop {
            // SAFETY: the caller's promise.
            unsafe { pass(cpu, caller, fiqs) };
            passes += 1;
            let left = ready(cpu, caller);
            if left == 0 {
                return;
            }
            if passes == PASS_LIMIT {
                break &cpu.counters.pass_limit_hits;
            }
            let can_wait = !matches!(caller, Caller::ScopeEnd(vector) if left & vector.bit() != 0);
            if can_wait && budget.is_spent() {
                break &cpu.counters.early_stops;
            }
        };
        cause.increment();
        platform::wake_softirq_thread();
    };
    os::preserving_errno(run);
}

/// Runs each vector that was ready as the pass began. A bit is cleared only as its handler
/// starts, so a panic loses no other vector.
///
/// # Safety
/// As for [`serve`].
unsafe fn pass(cpu: &Cpu, caller: Caller, fiqs: FiqState) {
    let batch = ready(cpu, caller);
    for index in (0..Vector::COUNT).filter(|index| batch >> index & 1 != 0) {
        cpu.pending.assign_atomically(1 << index, false);
        if let Some(handler) = cpu.handlers.function(index) {
            cpu.counters.softirqs_run.increment();
            let _off_again = OnExit(|| _ = mask_interrupts());
            // SAFETY: the caller's promise.
            unsafe {
                fiqs.restore();
                platform::enable_interrupts();
            }
            handler();
        }
    }
}
