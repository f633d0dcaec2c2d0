//! Calls made while the FPU is not ready: before it is set up, with CR0.TS set, and offline.

use kcrypt::AesGcm;
use kcrypt_core::{cpu, fpu::Policy, task::FpuState};
use x86_64::registers::control::{Cr0, Cr0Flags};

use crate::work::{self, disk, packets};
use crate::{adapter, report};

pub fn too_early() {
    try_key_set_up("early");
    try_saved_state("early");
}

pub fn run(policy: Policy) {
    // SAFETY: the flag only makes vector instructions trap, and only kcrypt uses them here.
    let set_trap = |on| unsafe { Cr0::update(|cr0| cr0.set(Cr0Flags::TASK_SWITCHED, on)) };
    let is_trapping = || Cr0::read().contains(Cr0Flags::TASK_SWITCHED);
    set_trap(true);
    disk::TASKS[0].write(false);
    try_saved_state("trapping");
    report!("trap-kept={}", is_trapping());
    if policy == Policy::SaveOnStack {
        // Another task sets the trap while this one is switched out in mid-section.
        let other_task = || {
            set_trap(true);
            adapter::switch(0, || ());
        };
        let resumed = kcrypt::with_section(|_| {
            adapter::switch(1, other_task);
            is_trapping()
        });
        report!("trap-on-resuming={}", resumed.expect("the CPU is online"));
    }
    set_trap(false);

    // SAFETY: this is the only task, and it is not inside a section.
    unsafe { cpu::take_offline() };
    try_key_set_up("offline");
    // SAFETY: as above, and the FPU is still set up.
    unsafe { cpu::bring_online(policy) };
    packets::exchange();
    work::report();
}

fn try_key_set_up(when: &str) {
    match AesGcm::new(&[0; 16]) {
        Ok(_) => report!("{when}=accepted"),
        Err(error) => report!("{when}={error}"),
    }
}

/// Checking a state asks the FPU for its MXCSR mask, which must not fault.
fn try_saved_state(when: &str) {
    let result = FpuState::new().set_bytes(FpuState::new().as_bytes());
    report!("{when}-state-accepted={}", result.is_ok());
}
