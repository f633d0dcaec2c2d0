//! A task that is not current may move, end or be replaced. MXCSR is the canary.

use std::mem;

use kcrypt_core::{
    context, counters,
    fpu::{self, Policy},
    task::{self, Task},
};

use super::{
    float::{DEFAULT_MXCSR, mxcsr, set_mxcsr},
    on_new_cpu,
};

const CANARIES: [u32; 2] = [0x3f80, 0x5f80];

/// Lets `task` set `canary` in user mode, switches it out, and tells what it found there.
fn run(task: &Task, canary: u32) -> u32 {
    thread_local!(static IDLE: Task = const { Task::kernel_thread() });
    // SAFETY: interrupts are off, `task` is current only while it is borrowed, and the idle task
    // lasts as long as its CPU.
    context::with_interrupts_masked(|| unsafe {
        task::switch_to(task);
        task::return_to_user();
        let found = mxcsr();
        set_mxcsr(canary);
        IDLE.with(|idle| task::switch_to(idle));
        found
    })
}

/// Two tasks that have run here, of which the CPU still holds the second.
fn two_tasks() -> [Task; 2] {
    let tasks = [Task::user(), Task::user()];
    for (task, canary) in tasks.iter().zip(CANARIES) {
        assert_eq!(run(task, canary), DEFAULT_MXCSR);
    }
    tasks
}

#[test]
fn swapped_tasks_keep_their_own_registers() {
    let mut tasks = two_tasks();
    run(&tasks[1], CANARIES[1]);
    tasks.swap(0, 1);
    assert_eq!(run(&tasks[1], DEFAULT_MXCSR), CANARIES[0]);
    assert_eq!(run(&tasks[0], DEFAULT_MXCSR), CANARIES[1]);
}

#[test]
fn a_task_inherits_nothing_from_the_one_whose_place_it_takes() {
    let [survivor, mut place] = two_tasks();
    run(&place, CANARIES[1]);
    place = survivor;
    assert_eq!(run(&place, CANARIES[0]), CANARIES[0]);
    place = Task::user();
    assert_eq!(run(&place, DEFAULT_MXCSR), DEFAULT_MXCSR);
}

#[test]
fn a_move_costs_no_reload_and_the_next_save_is_whole() {
    let [other, task] = two_tasks();
    let (moved, before) = (Box::new(task), counters::read());
    assert_eq!(run(&moved, CANARIES[0]), CANARIES[1]);
    assert_eq!(counters::read().since(&before).skipped_reloads, 1);
    run(&other, DEFAULT_MXCSR);
    assert_eq!(run(&moved, DEFAULT_MXCSR), CANARIES[0]);
}

/// A new thread often gets the storage of one that has just ended.
#[test]
fn a_new_cpu_is_not_taken_for_a_dead_one() {
    let (mut place, mut aside) = (Task::user(), Task::user());
    on_new_cpu(|| _ = run(&aside, CANARIES[0]));
    on_new_cpu(|| {
        run(&place, CANARIES[1]);
        mem::swap(&mut place, &mut aside);
        assert_eq!(run(&place, DEFAULT_MXCSR), CANARIES[0]);
    });
}

#[test]
fn a_task_may_move_while_it_is_switched_out_in_mid_section() {
    static OTHER: Task = Task::kernel_thread();
    // SAFETY: interrupts are off, and a task moves only while `OTHER` is current.
    let switch_to =
        |next: &Task| context::with_interrupts_masked(|| unsafe { task::switch_to(next) });
    fpu::set_policy(Policy::SaveOnStack).unwrap();
    let mut tasks = [Task::kernel_thread(), Task::kernel_thread()];
    switch_to(&tasks[0]);
    let resumed = fpu::with_section(|_| {
        set_mxcsr(CANARIES[0]);
        switch_to(&OTHER);
        set_mxcsr(CANARIES[1]);
        tasks.swap(0, 1);
        switch_to(&tasks[1]);
        mxcsr()
    });
    switch_to(&OTHER);
    assert_eq!(resumed, Ok(CANARIES[0]));
}
