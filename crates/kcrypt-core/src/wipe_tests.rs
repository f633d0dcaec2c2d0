//! Each save area holds registers while it is in use, and nothing afterwards.

#![allow(unsafe_code)]

use core::arch::asm;
use core::mem::MaybeUninit;
use core::slice;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::arch::{STATE_CAPACITY, VectorArea};
use crate::fpu::entry::{Plan, Save};
use crate::fpu::frame::{Frame, claim};
use crate::fpu::{self, Policy};
use crate::task::{self, Task};
use crate::{context, platform};

/// Puts ones in a register that compiled code seldom needs, so that a save has something to store.
fn dirty_a_register() {
    // SAFETY: the register is declared clobbered.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("pcmpeqd xmm15, xmm15", out("xmm15") _);
        #[cfg(target_arch = "aarch64")]
        asm!("movi v31.16b, #0xff", out("v31") _);
    }
}

/// # Safety
/// `area` has `len` initialised bytes, which nothing writes meanwhile.
unsafe fn is_wiped(area: *const u8, len: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(area, len) }
        .iter()
        .all(|&byte| byte == 0)
}

#[test]
fn a_frame_wipes_its_area_on_the_stack() {
    let mut area = MaybeUninit::<VectorArea>::zeroed();
    let area = area.as_mut_ptr();
    let frame = Frame::new(Plan::on_stack(), area.cast());
    // SAFETY: the area is initialised, and only the frame writes it.
    let wiped = || unsafe { is_wiped(area.cast(), size_of::<VectorArea>()) };
    platform::with_cpu(|cpu| claim(cpu, Save::Stack));
    dirty_a_register();
    frame.save();
    assert!(!wiped());
    frame.restore();
    assert!(wiped());
}

#[test]
fn the_per_cpu_area_is_wiped_as_its_section_ends_or_unwinds() {
    // SAFETY: the area is this thread's.
    let wiped = || unsafe { is_wiped(platform::cpu().unwrap().nested.get(), STATE_CAPACITY) };
    fpu::set_policy(Policy::NestedSave).unwrap();
    for unwind in [false, true] {
        let mut wiped_inside = None;
        let inner = |_: fpu::Section<'_>| {
            wiped_inside = Some(wiped());
            assert!(!unwind, "in a section");
        };
        let outer = |_: fpu::Section<'_>| {
            dirty_a_register();
            fpu::with_section(inner)
        };
        let result = catch_unwind(AssertUnwindSafe(|| fpu::with_section(outer)));
        assert_eq!((result.is_err(), wiped_inside), (unwind, Some(false)));
        assert!(wiped());
    }
}

#[test]
fn a_preempted_sections_registers_are_wiped_as_it_resumes() {
    static TASKS: [Task; 2] = [const { Task::kernel_thread() }; 2];
    // SAFETY: interrupts are off, and the tasks are this test's alone.
    let switch_to = |next| context::with_interrupts_masked(|| unsafe { task::switch_to(next) });
    // SAFETY: only this thread's switches write the area.
    let wiped = || unsafe { is_wiped(TASKS[0].section_state.get().cast(), STATE_CAPACITY) };
    fpu::set_policy(Policy::SaveOnStack).unwrap();
    switch_to(&TASKS[0]);
    // The second save goes to an area that has been wiped.
    for _ in 0..2 {
        let section = |_: fpu::Section<'_>| {
            dirty_a_register();
            switch_to(&TASKS[1]);
            let while_away = wiped();
            switch_to(&TASKS[0]);
            (while_away, wiped())
        };
        assert_eq!(fpu::with_section(section), Ok((false, true)));
    }
}
