//! Counts of what happened, for the host to judge.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kcrypt_core::counters::{self, Counters};
use spin::Mutex;

use crate::report;

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    /// Adds one, and returns the new count.
    pub fn count(&self) -> u64 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

fn report_kcrypt_counters(phase: &str) {
    static EARLIER: Mutex<Option<Counters>> = Mutex::new(None);
    let now = counters::read();
    let counts = now.since(&EARLIER.lock().replace(now).unwrap_or_default());
    report!("{phase}.sections={}", counts.sections);
    report!("{phase}.saves={}", counts.task_saves);
    report!("{phase}.reloads={}", counts.task_reloads);
    report!("{phase}.reloads-skipped={}", counts.skipped_reloads);
}

macro_rules! counters {
    ($($(#[$doc:meta])* $counter:ident = $name:literal;)*) => {
        $($(#[$doc])* pub static $counter: Counter = Counter::new();)*

        /// Reports each counter as `PHASE.NAME=COUNT`, and starts it again from zero.
        pub fn end_phase(phase: &str) {
            $(report!("{phase}.{}={}", $name, $counter.0.swap(0, Relaxed));)*
            report_kcrypt_counters(phase);
        }
    };
}

counters! {
    /// Timer interrupts that stopped a driver, and so landed inside a section.
    TICKS_IN_DRIVER = "ticks-in-driver";
    /// Preemptions of a kernel thread in the middle of a driver.
    THREAD_SWITCHES = "thread-switches-in-driver";
    /// The same, of a user task that had been switched out since it last ran in ring 3.
    UNLOADED_SWITCHES = "unloaded-switches-in-driver";
    /// Preemptions of a softirq, which only a softirq thread allows.
    SOFTIRQ_SWITCHES = "softirq-switches";
    /// Times that a task went on, or started, on another CPU.
    MIGRATIONS = "migrations";
    /// Those of a task that had been preempted in the middle of a driver.
    MIGRATIONS_IN_DRIVER = "migrations-in-driver";
    /// Requests whose driver was seen on both CPUs. Unless sections are preemptible, they moved at
    /// a yield.
    SPLIT_REQUESTS = "split-requests";
    /// Times that kcrypt took the kernel's preemption guard, under an adapter that counts them.
    GUARDS_TAKEN = "guards-taken";
    CANARY_CHECKS = "canary-checks";
    CANARIES_BROKEN = "canaries-broken";
    PACKETS_EXCHANGED = "packets-exchanged";
    /// Packets that did not open to what was sealed.
    PACKETS_BROKEN = "packets-broken";
    FAST_FRAMES = "fast-frames";
    SLOW_FRAMES = "slow-frames";
    BAD_FRAMES = "bad-frames";
}
