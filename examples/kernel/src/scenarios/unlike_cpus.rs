//! CPUs with less than was expected, such as a second that cannot run the keys of the first.

use kcrypt_core::cpu;
use kcrypt_core::fpu::{self, PolicyError};

use super::{policy, report_outcome, start_cpu};
use crate::machine::{self, registers};
use crate::work::{self, disk};
use crate::{cpus, leaves, own};

/// Its firmware has left AVX off. Then it is brought up properly.
pub fn smaller_xcr0() -> ! {
    on_second_cpu(|| {
        registers::turn_on_without_avx();
        // What a kernel with its own guard does next.
        own::fpu::mark_set_up();
        _ = cpu::check();
        try_online("without-avx");
        report_outcome("start", start_cpu());
        try_request("started");
        finish()
    })
}

/// Its leaves show no AES. The kernel goes on in spite of the error.
pub fn fewer_features() -> ! {
    on_second_cpu(|| {
        leaves::hide_on_this_cpu(leaves::AES);
        report_outcome("start", start_cpu());
        try_online("started");
        finish()
    })
}

/// Runs whichever drivers the leaves allowed.
pub fn work_and_report() {
    disk::TASKS[0].write(false);
    work::packets::exchange();
    work::report();
}

fn on_second_cpu(thread: fn() -> !) -> ! {
    disk::TASKS[0].write(false);
    cpus::start_second(thread);
    machine::cpu::idle()
}

fn try_online(when: &str) {
    if fpu::set_policy(policy()) != Err(PolicyError::NoCpuState) {
        // SAFETY: no section is open, and the adapter has per-CPU state, so the CPU may be unlike
        // the first.
        unsafe { cpu::bring_online(policy()) };
    }
    try_request(when);
}

fn try_request(when: &str) {
    report_outcome(when, work::seal_nothing());
    disk::TASKS[1].write(false);
}

fn finish() -> ! {
    work::report();
    crate::finish()
}
