//! The bottom half as a preemptible thread on each CPU, as under Linux's PREEMPT_RT.

use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::levels;
use crate::cpus::PerCpu;
use crate::machine::{cpu, without_interrupts};
use crate::tasks::{self, SOFTIRQ_THREADS};

static EXISTS: AtomicBool = AtomicBool::new(false);
/// How many guards on this CPU have its bottom half disabled.
static HOLDS: PerCpu<AtomicUsize> = PerCpu([const { AtomicUsize::new(0) }; _]);

/// Moves this CPU's bottom half to a thread. Every CPU must do so as it starts, or none.
pub fn spawn() {
    tasks::spawn_pinned(SOFTIRQ_THREADS[cpu::number()], run);
    EXISTS.store(true, SeqCst);
}

pub fn exists() -> bool {
    EXISTS.load(SeqCst)
}

pub(super) fn wake() {
    let thread = tasks::get(SOFTIRQ_THREADS[cpu::number()]);
    thread.runnable.store(true, SeqCst);
    tasks::want_switch(true);
}

/// Keeps the thread from starting more work. The caller stays on this CPU, but can be preempted.
pub(super) fn hold_back() {
    tasks::current().pins.fetch_add(1, SeqCst);
    HOLDS.get().fetch_add(1, SeqCst);
}

pub(super) fn release() {
    HOLDS.get().fetch_sub(1, SeqCst);
    tasks::current().pins.fetch_sub(1, SeqCst);
}

fn run() -> ! {
    loop {
        without_interrupts(|| {
            if HOLDS.get().load(SeqCst) == 0 {
                levels::run_bottom_half();
                tasks::current().runnable.store(false, SeqCst);
            }
            tasks::yield_now();
        });
    }
}
