//! Everything at once: user tasks, kernel threads, softirqs, nested ticks, NMIs and page faults.

use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::counters::{self, CANARY_CHECKS, PACKETS_EXCHANGED, TICKS_IN_DRIVER};
use crate::machine::{cpu, timers};
use crate::work::{self, disk};
use crate::{cpus, interrupts, tasks, user};

static SECOND_THREAD_BUSY: AtomicBool = AtomicBool::new(false);

/// How the time divides between kinds of work depends on the policy and on the drivers' speed.
pub fn is_over() -> bool {
    TICKS_IN_DRIVER.get() >= 10_000 && PACKETS_EXCHANGED.get() >= 100 && CANARY_CHECKS.get() >= 100
}

pub fn run_on_two_cpus() {
    static ONLINE: AtomicBool = AtomicBool::new(false);
    SECOND_THREAD_BUSY.store(true, SeqCst);
    cpus::start_second(|| {
        super::start_cpu().expect("the CPUs are alike");
        ONLINE.store(true, SeqCst);
        super::wait_until(tasks::users_remain);
        encrypt_while_users_remain();
        SECOND_THREAD_BUSY.store(false, SeqCst);
        cpu::idle()
    });
    super::wait_until(|| ONLINE.load(SeqCst));
    run();
}

pub fn run() {
    for number in tasks::USERS {
        tasks::spawn_user(number, user::stress);
    }
    encrypt_while_users_remain();
    // This CPU's softirq thread must not be left switched out with its packet.
    loop {
        cpu::disable_interrupts();
        if !(SECOND_THREAD_BUSY.load(SeqCst) || work::packets::is_busy()) {
            break;
        }
        cpu::enable_interrupts();
        tasks::yield_now();
    }
    interrupts::stop_ticks();
    counters::end_phase("stress");
    work::report();
}

/// What each kernel thread does, starting with its CPU's interrupts.
fn encrypt_while_users_remain() {
    timers::start_nmis();
    interrupts::start_ticks(587);
    while tasks::users_remain() {
        (0..8).for_each(|_| disk::TASKS[tasks::current_number()].write(false));
        disk::write_volume();
    }
}
