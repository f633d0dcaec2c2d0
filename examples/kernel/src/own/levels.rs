//! Interrupt levels, counted guards, and one bottom half for each CPU.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

use super::softirq_thread;
use crate::cpus::PerCpu;
use crate::machine::{cpu, without_interrupts};
use crate::{tasks, work::packets};

/// For each task, the sum of the constants below: one for each guard or handler on its stack.
static COUNTS: [AtomicU32; tasks::COUNT] = [const { AtomicU32::new(0) }; _];
static PENDING: PerCpu<AtomicBool> = PerCpu([const { AtomicBool::new(false) }; _]);

const NO_PREEMPTION: u32 = 1;
const PREEMPTION_BITS: u32 = 0xff;
const IN_BOTTOM_HALF: u32 = 1 << 8;
const NO_BOTTOM_HALF: u32 = 2 << 8;
const BOTTOM_HALF_BITS: u32 = 0xff << 8;
const IN_INTERRUPT: u32 = 1 << 16;
const IN_NMI: u32 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Task,
    BottomHalf,
    Interrupt,
    Nmi,
}

fn counts() -> &'static AtomicU32 {
    &COUNTS[tasks::current_number()]
}

pub fn current() -> Level {
    match counts().load(SeqCst) {
        IN_NMI.. => Level::Nmi,
        IN_INTERRUPT.. => Level::Interrupt,
        counts if counts & IN_BOTTOM_HALF != 0 => Level::BottomHalf,
        _ => Level::Task,
    }
}

/// Where the bottom half is a thread, neither running nor disabling it holds preemption off.
pub fn preemptible() -> bool {
    let ignored = if softirq_thread::exists() {
        BOTTOM_HALF_BITS
    } else {
        0
    };
    counts().load(SeqCst) & !ignored == 0
}

pub fn preemption_disabled() -> bool {
    counts().load(SeqCst) & PREEMPTION_BITS != 0
}

/// Whether the bottom half is disabled, or already running.
pub fn bottom_half_blocked() -> bool {
    counts().load(SeqCst) & BOTTOM_HALF_BITS != 0
}

pub fn disable_preemption() {
    counts().fetch_add(NO_PREEMPTION, SeqCst);
}

pub fn enable_preemption() {
    counts().fetch_sub(NO_PREEMPTION, SeqCst);
    if cpu::interrupts_enabled() {
        tasks::preempt();
    }
}

pub fn disable_bottom_half() {
    counts().fetch_add(NO_BOTTOM_HALF, SeqCst);
    if softirq_thread::exists() {
        softirq_thread::hold_back();
    }
}

pub fn enable_bottom_half() {
    if softirq_thread::exists() {
        softirq_thread::release();
    }
    counts().fetch_sub(NO_BOTTOM_HALF, SeqCst);
    if cpu::interrupts_enabled() {
        without_interrupts(run_pending);
        tasks::preempt();
    }
}

pub fn raise_softirq() {
    if softirq_thread::exists() {
        softirq_thread::wake();
    } else {
        PENDING.get().store(true, SeqCst);
    }
}

pub fn hardirq(handler: impl FnOnce()) {
    at(IN_INTERRUPT, handler);
    run_pending();
}

pub fn nmi(handler: impl FnOnce()) {
    at(IN_NMI, handler);
}

/// Interrupts are off on entry and on return, but may be turned on.
fn run_pending() {
    if counts().load(SeqCst) < IN_BOTTOM_HALF && PENDING.get().swap(false, SeqCst) {
        run_bottom_half();
    }
}

/// As for [`run_pending`].
pub(super) fn run_bottom_half() {
    at(IN_BOTTOM_HALF, || {
        cpu::enable_interrupts();
        packets::exchange();
        cpu::disable_interrupts();
    });
}

fn at(level: u32, handler: impl FnOnce()) {
    let counts = counts();
    counts.fetch_add(level, SeqCst);
    handler();
    counts.fetch_sub(level, SeqCst);
}
