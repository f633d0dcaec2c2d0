//! Lazy task state, with MXCSR as the canary: it is the one register that the compiler leaves alone.

use kcrypt_core::{
    context, counters,
    fpu::{self, EntryCost, Policy, SimdUnusable},
    task::{self, FpuState, InvalidState, Task},
};

use super::{
    float::{DEFAULT_MXCSR, ODD_MXCSR, mxcsr, set_mxcsr},
    on_new_cpu,
};

const JUNK_MXCSR: u32 = 0x3f80;
const MXCSR_BYTES: std::ops::Range<usize> = 24..28;

fn switch_to(next: &'static Task) {
    // SAFETY: interrupts are off, the task never moves, and no test runs one on two CPUs at once.
    context::with_interrupts_masked(|| unsafe { task::switch_to(next) });
}

fn return_to_user() {
    // SAFETY: interrupts are off, and no section is open.
    context::with_interrupts_masked(|| unsafe { task::return_to_user() });
}

/// Makes `task` run in user mode and set its canary.
fn start(task: &'static Task) {
    switch_to(task);
    return_to_user();
    assert_eq!(mxcsr(), DEFAULT_MXCSR);
    set_mxcsr(ODD_MXCSR);
}

fn spoil_registers() {
    fpu::with_section(|_| set_mxcsr(JUNK_MXCSR)).unwrap();
}

/// The saves, reloads and skipped reloads that `f` causes.
fn count(f: impl FnOnce()) -> [u64; 3] {
    let before = counters::read();
    f();
    let counted = counters::read().since(&before);
    [
        counted.task_saves,
        counted.task_reloads,
        counted.skipped_reloads,
    ]
}

#[test]
fn many_sections_cost_one_save_and_one_reload() {
    static USER: Task = Task::user();
    start(&USER);
    assert_eq!(fpu::entry_cost(), EntryCost::FullSave);
    let system_call = || {
        (0..5).for_each(|_| spoil_registers());
        assert_eq!(fpu::entry_cost(), EntryCost::Free);
        return_to_user();
    };
    assert_eq!((count(system_call), mxcsr()), ([1, 1, 0], ODD_MXCSR));
    assert_eq!(count(return_to_user), [0, 0, 0]);
}

#[test]
fn the_reload_is_skipped_only_while_this_cpu_holds_the_registers() {
    static USER: Task = Task::user();
    static THREAD: Task = Task::kernel_thread();
    start(&USER);
    let away = |meanwhile: fn()| {
        count(|| {
            switch_to(&THREAD);
            assert_eq!(count(meanwhile), [0, 0, 0]);
            switch_to(&USER);
            return_to_user();
        })
    };
    assert_eq!(away(|| ()), [1, 0, 1]);
    assert_eq!((away(spoil_registers), mxcsr()), ([1, 1, 0], ODD_MXCSR));
    assert_eq!(away(|| USER.migrate()), [1, 1, 0]);
    let run_elsewhere = || {
        on_new_cpu(|| {
            static IDLE: Task = Task::kernel_thread();
            switch_to(&USER);
            return_to_user();
            set_mxcsr(JUNK_MXCSR);
            switch_to(&IDLE);
        });
    };
    assert_eq!((away(run_elsewhere), mxcsr()), ([1, 1, 0], JUNK_MXCSR));
}

#[test]
fn a_switch_in_mid_section_carries_the_live_registers() {
    static THREAD: Task = Task::kernel_thread();
    static USER: Task = Task::user();
    fpu::set_policy(Policy::SaveOnStack).unwrap();
    switch_to(&THREAD);
    let section = |_: fpu::Section<'_>| {
        set_mxcsr(JUNK_MXCSR);
        start(&USER);
        assert!(!fpu::in_section());
        switch_to(&THREAD);
        (mxcsr(), fpu::in_section())
    };
    assert_eq!(fpu::with_section(section), Ok((JUNK_MXCSR, true)));
    switch_to(&USER);
    return_to_user();
    assert_eq!(mxcsr(), ODD_MXCSR);
}

#[test]
fn signal_delivery_can_hold_the_registers_or_edit_the_saved_state() {
    static USER: Task = Task::user();
    fpu::set_policy(Policy::NestedSave).unwrap();
    start(&USER);
    spoil_registers();
    // SAFETY: this is the current task.
    let held = unsafe { task::with_registers(|| (mxcsr(), fpu::with_section(|_| ()))) };
    assert_eq!(held, Ok((ODD_MXCSR, Err(SimdUnusable::Busy))));

    let edit = |state: &mut FpuState| {
        let mut frame = state.as_bytes().to_vec();
        assert_eq!(frame[MXCSR_BYTES], ODD_MXCSR.to_le_bytes());
        frame[MXCSR_BYTES].copy_from_slice(&JUNK_MXCSR.to_le_bytes());
        state.set_bytes(&frame).unwrap();
    };
    // SAFETY: as above.
    unsafe { task::with_saved_state(edit) }.unwrap();
    return_to_user();
    assert_eq!(mxcsr(), JUNK_MXCSR);
}

#[test]
fn a_bad_frame_is_refused_and_changes_nothing() {
    let mut state = FpuState::new();
    let good = state.as_bytes().to_vec();
    for wrong in [&good[1..], &[&good[..], &[0]].concat()] {
        assert_eq!(state.set_bytes(wrong), Err(InvalidState::Length));
    }
    // MXCSR's top bit; then in the XSAVE header MPX, AMX, the compacted form and padding.
    for (offset, bit) in [(27, 7), (512, 3), (514, 1), (513, 0), (527, 7), (575, 7)] {
        let mut bad = good.clone();
        let Some(byte) = bad.get_mut(offset) else {
            continue;
        };
        *byte |= 1 << bit;
        assert_eq!(
            state.set_bytes(&bad),
            Err(InvalidState::ReservedBits),
            "byte {offset}"
        );
        assert_eq!(state.as_bytes(), good);
    }
}

#[test]
fn mxcsr_may_have_just_the_bits_that_this_cpu_allows() {
    const MASK_BYTES: std::ops::Range<usize> = 28..32;
    static USER: Task = Task::user();
    start(&USER);
    // SAFETY: this is the current task.
    let mut frame = unsafe { task::with_saved_state(|state| state.as_bytes().to_vec()) }.unwrap();
    let allowed = u32::from_le_bytes(frame[MASK_BYTES].try_into().unwrap());
    // The frame's own mask is the task's to forge.
    frame[MASK_BYTES].fill(0xff);
    for bit in 0..32 {
        let value = DEFAULT_MXCSR | 1 << bit;
        frame[MXCSR_BYTES].copy_from_slice(&value.to_le_bytes());
        // SAFETY: as above.
        let result = unsafe { task::with_saved_state(|state| state.set_bytes(&frame)) }.unwrap();
        assert_eq!(result.is_ok(), allowed >> bit & 1 != 0, "bit {bit}");
        return_to_user();
        assert_eq!(mxcsr() == value, result.is_ok(), "bit {bit}");
    }
    // Under an OS the FPU is there even while the CPU is offline.
    // SAFETY: this is a task, outside any section.
    unsafe { kcrypt_core::cpu::take_offline() };
    frame[MXCSR_BYTES].copy_from_slice(&allowed.to_le_bytes());
    assert_eq!(FpuState::new().set_bytes(&frame), Ok(()));
}

/// A kernel's own guard may turn interrupts on again before the section ends.
#[test]
fn a_section_opened_with_interrupts_off_holds_preemption_off_too() {
    static THREAD: Task = Task::kernel_thread();
    // With a current task, sections take the same path as on bare metal.
    switch_to(&THREAD);
    for policy in [
        Policy::MaskSoftirqs,
        Policy::PreemptOnly,
        Policy::NestedSave,
    ] {
        fpu::set_policy(policy).unwrap();
        let section = || fpu::with_section(|_| context::preemptible());
        assert_eq!(
            context::with_interrupts_masked(section),
            Ok(false),
            "{policy}"
        );
        assert!(context::preemptible());
    }
}

/// A section that closes on another CPU, unseen by the task hooks, leaves both CPUs' counts wrong.
#[test]
fn coming_online_forgets_sections_that_migrated() {
    static TASKS: [Task; 2] = [const { Task::kernel_thread() }; 2];
    fpu::set_policy(Policy::SaveOnStack).unwrap();
    switch_to(&TASKS[0]);
    fpu::with_section(|_| switch_to(&TASKS[1])).unwrap();
    assert!(fpu::in_section());
    // SAFETY: the FPU is set up, and the section has closed.
    unsafe { kcrypt_core::cpu::bring_online(Policy::MaskSoftirqs) };
    assert_eq!(fpu::with_section(|_| ()), Ok(()));
}
