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

    tasks::spawn_user(tasks::USERS[0], user::step_by_step);
    tasks::yield_now();
    // The task has yielded for the first time, and gets the CPU back untouched.
    tasks::yield_now();
    encrypt();
    tasks::yield_now();
    assert!(!tasks::users_remain());
    work::report();
}

/// The kernel's first request comes from a system call, with the task's registers live.
pub fn first_request() {
    tasks::spawn_user(tasks::USERS[0], user::set_up_key);
    tasks::yield_now();
    counters::end_phase("first-request");
}
