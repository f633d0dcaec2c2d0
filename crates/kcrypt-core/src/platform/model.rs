//! Core's own model of contexts and masks, behind the platform trait's defaults.

use super::host;
use crate::{
    context::{self, Context, pinned},
    cpu::{Cpu, status},
    fpu::Policy,
    local::Local,
    softirq,
};

#[inline]
pub fn context(cpu: &Cpu) -> Context {
    let word = cpu.status.get();
    if word & status::NMI != 0 {
        Context::Nmi
    } else if word & status::HARDIRQ != 0 {
        Context::Hardirq
    } else if cpu.serving.get() != 0 {
        Context::Softirq
    } else {
        Context::Task
    }
}

#[inline]
pub fn softirqs_masked(cpu: &Cpu) -> bool {
    cpu.softirq_masks.get() != 0
        || (cpu.status.any(status::INLINE) && cpu.policy() == Policy::MaskSoftirqs)
}

#[inline]
pub fn preemptible(cpu: &Cpu) -> bool {
    cpu.preemption_masks.get() == 0
        && cpu.softirq_masks.get() == 0
        && !cpu.status.any(status::INLINE)
        && context(cpu) == Context::Task
}

#[inline]
pub fn mask(count: impl FnOnce(&Cpu) -> &Local) {
    pinned(|cpu| count(cpu).update(|masks| masks + 1));
}

#[inline]
pub fn unmask(count: impl FnOnce(&Cpu) -> &Local) {
    // The mask itself keeps the caller on this CPU.
    if let Some(cpu) = host::cpu() {
        count(cpu).update(|masks| masks - 1);
        catch_up();
    }
}

/// Does what had to wait for a mask to end.
#[inline]
pub fn catch_up() {
    softirq::poll();
    offer_switch();
}

#[inline]
pub fn offer_switch() {
    if !crate::HOSTED && host::interrupts_enabled() && context::preemptible() {
        host::reschedule();
    }
}
