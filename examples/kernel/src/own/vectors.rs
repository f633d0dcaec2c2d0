//! Vector registers the simple way: every task switch saves and restores whatever is in them.

use spin::Mutex;

use super::levels;
use crate::machine::registers::Registers;
use crate::tasks;

/// A user task's registers, while the kernel is borrowing the real ones.
struct Borrowed {
    saved: bool,
    registers: Registers,
}

/// Locked only by a section, or where none can open but on the stack.
static USERS: [Mutex<Borrowed>; tasks::COUNT] = [const {
    Mutex::new(Borrowed {
        saved: false,
        registers: Registers::INITIAL,
    })
}; _];

pub fn user_registers_live() -> bool {
    let number = tasks::current_number();
    number != 0 && USERS[number].try_lock().is_some_and(|user| !user.saved)
}

pub fn save_user_registers() {
    if user_registers_live() {
        let mut user = USERS[tasks::current_number()].lock();
        user.registers.store();
        user.saved = true;
    }
}

pub fn return_to_user() {
    let mut user = USERS[tasks::current_number()].lock();
    if core::mem::take(&mut user.saved) {
        user.registers.load();
    }
}

pub fn with_task_registers<R>(f: impl FnOnce() -> R) -> R {
    levels::disable_bottom_half();
    return_to_user();
    let result = f();
    levels::enable_bottom_half();
    result
}

pub fn switch(_next: usize, switch_stacks: impl FnOnce()) {
    let mut live = Registers::INITIAL;
    live.store();
    Registers::INITIAL.load(); // for a task that has not run yet
    switch_stacks();
    live.load();
}
