//! One user task and one kernel thread take turns with the timer off, so that every count is exact.

use crate::work::{self, disk, packets};
use crate::{counters, tasks, user};

pub fn run() {
    let encrypt = || {
        for _ in 0..10 {
            disk::TASKS[0].write(false);
            packets::exchange();
        }
    };
    encrypt();
    counters::end_phase("kernel-thread");

    tasks::spawn(1, user::step_by_step);
    tasks::yield_now();
    // The task has yielded for the first time, and gets the CPU back untouched.
    tasks::yield_now();
    encrypt();
    tasks::yield_now();
    assert!(!tasks::users_remain());
    work::report();
}
