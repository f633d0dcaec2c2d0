//! Tasks' vector registers. A user task's are saved when something else needs the real ones, and
//! come back as it returns to user mode.

use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

use spin::Mutex;

use super::fpu::Guard;
use crate::machine::registers::Registers;
use crate::tasks;

/// Whether the CPU, and not `SAVED`, holds each task's own registers. Never so for a kernel thread.
static LIVE: [AtomicBool; tasks::COUNT] = [const { AtomicBool::new(false) }; _];
/// Locked only by a section, or where none can open but on the stack.
static SAVED: [Mutex<Registers>; tasks::COUNT] = [const { Mutex::new(Registers::INITIAL) }; _];

pub fn user_registers_live() -> bool {
    LIVE[tasks::current_number()].load(SeqCst)
}

pub fn save_user_registers() {
    let task = tasks::current_number();
    if LIVE[task].swap(false, SeqCst) {
        SAVED[task].lock().store();
    }
}

pub fn load_user_registers() {
    let task = tasks::current_number();
    if !LIVE[task].swap(true, SeqCst) {
        SAVED[task].lock().load();
    }
}

pub fn with_user_registers(f: impl FnOnce()) {
    let guard = Guard::take();
    load_user_registers();
    f();
    guard.release();
}

/// A task switch that keeps only a user task's own registers, so no section may be open.
pub fn switch_user_registers(switch_stacks: impl FnOnce()) {
    save_user_registers();
    switch_stacks();
}

/// A task switch that keeps whatever is in the registers, for kernel threads too.
pub fn switch_live_registers(switch_stacks: impl FnOnce()) {
    let mut live = Registers::INITIAL;
    live.store();
    switch_stacks();
    live.load();
}
