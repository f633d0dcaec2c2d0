//! Reaching the vector registers from outside a section, and saving a task's.

use crate::guard::OnExit;
use crate::percpu::{Cpu, NO_ID};
use crate::{arch, platform};

/// Runs `f` with the FPU trap lifted.
///
/// # Safety
/// The caller keeps whatever the registers hold from being lost.
pub unsafe fn without_fpu_trap<R>(f: impl FnOnce() -> R) -> R {
    // SAFETY: passed on to the caller.
    let lifted = unsafe { platform::lift_fpu_trap() };
    let _restore = OnExit(|| {
        if lifted {
            // SAFETY: undoes the call above.
            unsafe { platform::restore_fpu_trap() }
        }
    });
    f()
}

/// Frees the registers for other use.
#[inline]
pub fn evict_task(cpu: &Cpu) {
    if cpu.tasks.loaded() {
        unload_task(cpu);
    }
    cpu.tasks.owner.set(NO_ID);
}

/// Saves the current task's loaded state, which also stays in the registers.
pub fn unload_task(cpu: &Cpu) {
    let tasks = &cpu.tasks;
    if let Some(task) = tasks.current() {
        let area = task.user_state.get().cast();
        // SAFETY: the area is the current task's, and is not lent out while it is loaded. It has
        // not been written since the registers were last loaded from it or saved to it.
        unsafe { without_fpu_trap(|| arch::update_state(area, platform::layout())) };
        tasks.owner.set(task.id.get());
        task.last_cpu.set(tasks.id.get());
        cpu.counters.task_saves.increment();
    }
    tasks.loaded.set(0);
}
