//! Calls made while the FPU is not ready: before it is set up, with its trap on, and offline.

use kcrypt::AesGcm;
use kcrypt_core::{cpu, task::FpuState};

use super::{policy, report_outcome};
use crate::hooks::hooks;
use crate::machine::registers::{self, is_trapping, set_trap};
use crate::report;
use crate::work::{self, disk, packets};

pub fn too_early() {
    try_requests("early");
    registers::turn_off();
    try_requests("turned-off");
    // SAFETY: this is the only task, and it is not inside a section.
    unsafe { cpu::bring_online(policy()) };
    try_requests("online-too-early");
    // SAFETY: as above.
    unsafe { cpu::take_offline() };
}

pub fn run() {
    set_trap(true);
    try_requests("trapping");
    disk::TASKS[0].write(false);
    report!("trap-kept={}", is_trapping());
    set_trap(false);
    try_requests("ready");

    // SAFETY: this is the only task, and it is not inside a section.
    unsafe { cpu::take_offline() };
    try_requests("offline");
    // SAFETY: as above, and the FPU is still set up.
    unsafe { cpu::bring_online(policy()) };
    disk::TASKS[0].write(false);
    packets::exchange();
    work::report();
}

/// Another task sets the trap while this one is switched out in mid-section. It needs x86, whose
/// trap kcrypt lifts, the task hooks, and `SaveOnStack`.
pub fn resume_under_trap() {
    set_trap(true);
    let resumed = kcrypt::with_section(|_| {
        // SAFETY: interrupts are off, sections are preemptible, and there is one CPU.
        unsafe {
            hooks().switch(1, &mut || {
                set_trap(true);
                hooks().switch(0, &mut || ());
            });
        }
        is_trapping()
    });
    report!("trap-on-resuming={}", resumed.expect("the CPU is online"));
}

/// Checking a saved state asks an x86 FPU for its MXCSR mask, which must not fault either.
fn try_requests(when: &str) {
    report_outcome(when, AesGcm::new(&[0; 16]));
    let result = FpuState::new().set_bytes(FpuState::new().as_bytes());
    report!("{when}-state-accepted={}", result.is_ok());
}
