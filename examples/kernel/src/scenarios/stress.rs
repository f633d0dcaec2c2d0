//! Everything at once: two user tasks, a kernel thread, softirqs, nested ticks, NMIs and page faults.

use crate::counters::{self, CANARY_CHECKS, PACKETS_EXCHANGED, TICKS_IN_DRIVER};
use crate::machine::timers;
use crate::work::{self, disk};
use crate::{interrupts, tasks, user};

/// How the time divides between kinds of work depends on the policy and on the drivers' speed.
pub fn is_over() -> bool {
    TICKS_IN_DRIVER.get() >= 10_000 && PACKETS_EXCHANGED.get() >= 100 && CANARY_CHECKS.get() >= 100
}

pub fn run() {
    (1..tasks::COUNT).for_each(|number| tasks::spawn(number, user::stress));
    timers::start_nmis();
    interrupts::start_ticks(701);
    while tasks::users_remain() {
        disk::TASKS[0].write(false);
    }
    interrupts::stop_ticks();
    counters::end_phase("stress");
    work::report();
}
