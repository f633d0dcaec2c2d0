//! One user task and the kernel threads take turns with the timer off, so that every count is exact.

use crate::work::{self, disk, packets};
use crate::{counters, cpus, tasks, user};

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

/// The kernel threads only yield, so nothing else touches either CPU's registers.
pub fn migrate() {
    tasks::spawn_user(tasks::USERS[0], user::migrate);
    cpus::start_second(|| {
        super::start_cpu().expect("the CPUs are alike");
        loop {
            tasks::yield_now();
        }
    });
    while tasks::users_remain() {
        tasks::yield_now();
    }
    counters::end_phase("migrate");
}

/// The kernel's first request comes from a system call, with the task's registers live.
pub fn first_request() {
    tasks::spawn_user(tasks::USERS[0], user::set_up_key);
    tasks::yield_now();
    counters::end_phase("first-request");
}
