//! Interrupt levels, counted guards, and one bottom half.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

use x86_64::instructions::interrupts;

use crate::work::packets;

/// The sum of the constants below, one for each guard or handler that is active.
static COUNTS: AtomicU32 = AtomicU32::new(0);
static PENDING: AtomicBool = AtomicBool::new(false);

const NO_PREEMPTION: u32 = 1;
const IN_BOTTOM_HALF: u32 = 1 << 8;
const NO_BOTTOM_HALF: u32 = 2 << 8;
const IN_INTERRUPT: u32 = 1 << 16;
const IN_NMI: u32 = 1 << 24;

#[derive(Clone, Copy)]
pub enum Level {
    Task,
    BottomHalf,
    Interrupt,
    Nmi,
}

pub fn current() -> Level {
    match COUNTS.load(SeqCst) {
        IN_NMI.. => Level::Nmi,
        IN_INTERRUPT.. => Level::Interrupt,
        counts if counts & IN_BOTTOM_HALF != 0 => Level::BottomHalf,
        _ => Level::Task,
    }
}

pub fn preemptible() -> bool {
    COUNTS.load(SeqCst) == 0
}

/// Whether the bottom half is disabled, or already running.
pub fn bottom_half_blocked() -> bool {
    COUNTS.load(SeqCst) & 0xff00 != 0
}

pub fn disable_preemption() {
    COUNTS.fetch_add(NO_PREEMPTION, SeqCst);
}

pub fn enable_preemption() {
    COUNTS.fetch_sub(NO_PREEMPTION, SeqCst);
}

pub fn disable_bottom_half() {
    COUNTS.fetch_add(NO_BOTTOM_HALF, SeqCst);
}

pub fn enable_bottom_half() {
    COUNTS.fetch_sub(NO_BOTTOM_HALF, SeqCst);
    if interrupts::are_enabled() {
        interrupts::without_interrupts(run_bottom_half);
    }
}

pub fn raise_softirq() {
    PENDING.store(true, SeqCst);
}

pub fn hardirq(handler: impl FnOnce()) {
    at(IN_INTERRUPT, handler);
    run_bottom_half();
}

pub fn nmi(handler: impl FnOnce()) {
    at(IN_NMI, handler);
}

/// Interrupts are off on entry and on return, but may be turned on.
fn run_bottom_half() {
    if COUNTS.load(SeqCst) < IN_BOTTOM_HALF && PENDING.swap(false, SeqCst) {
        at(IN_BOTTOM_HALF, || {
            interrupts::enable();
            packets::exchange();
            interrupts::disable();
        });
    }
}

fn at(level: u32, handler: impl FnOnce()) {
    COUNTS.fetch_add(level, SeqCst);
    handler();
    COUNTS.fetch_sub(level, SeqCst);
}
