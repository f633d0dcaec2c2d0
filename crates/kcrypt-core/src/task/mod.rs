//! A task's own FPU state, saved when the kernel needs the registers and reloaded lazily.
//!
//! Any number of sections in one kernel entry cost one save and one reload. A task that comes
//! back to a CPU which still holds its registers needs no reload, and kernel threads need neither.
//!
//! A kernel calls [`switch_to`] at each task switch and [`return_to_user`] on each way out to
//! user mode. One that manages task state itself leaves this module alone, and implements
//! [`Platform::save_task_registers`](crate::platform::Platform::save_task_registers).
//!
//! The state covers x87, SSE, AVX and AVX-512, or NEON with FPCR and FPSR. Anything else that the
//! kernel turns on, such as AMX, PKRU or SVE, is the kernel's to switch.

#![allow(unsafe_code)]

mod identity;
mod state;

use core::{
    cell::UnsafeCell,
    fmt, ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
};

use identity::{Identity, NOBODY};
pub use state::{FpuState, InvalidState, StateFormat};

use crate::{
    OnExit, arch,
    context::{self, flagged, without_interrupts},
    cpu::{Cpu, Profile, status},
    fpu::SimdUnusable,
    local::Local,
    platform::host,
};

/// What core keeps for one task. It may move or be dropped, except while the task is current or
/// inside [`with_saved_state`].
pub struct Task {
    identity: Identity,
    has_user_state: bool,
    user_state: UnsafeCell<FpuState>,
    /// The identity of the CPU whose registers last matched `user_state`.
    last_cpu: Local,
    /// For a task that was switched out inside preemptible sections: their count as in the
    /// status word, the live registers, whether its own were loaded beneath them, and whether vector
    /// instructions trapped.
    open_sections: Local,
    section_state: UnsafeCell<FpuState>,
    was_loaded: Local,
    was_trapping: Local,
}

// SAFETY: the two areas are touched only by the CPU on which the task is current, which
// `switch_to` requires to be one at a time.
unsafe impl Sync for Task {}

impl Task {
    /// A task that runs in user mode. Its registers start as zeros, with default controls.
    pub const fn user() -> Self {
        Self::new(true)
    }

    /// A task that never leaves the kernel.
    pub const fn kernel_thread() -> Self {
        Self::new(false)
    }

    const fn new(has_user_state: bool) -> Self {
        Self {
            identity: Identity::new(),
            has_user_state,
            user_state: UnsafeCell::new(FpuState::new()),
            last_cpu: Local::new(NOBODY),
            open_sections: Local::new(0),
            section_state: UnsafeCell::new(FpuState::new()),
            was_loaded: Local::new(0),
            was_trapping: Local::new(0),
        }
    }

    /// The migration hook: forgets that any CPU holds this task's registers, so that its next
    /// return to user mode reloads them.
    ///
    /// Running on another CPU is noticed without it. Call it if the old CPU may lose its
    /// registers behind core's back, as in a deep sleep.
    pub fn migrate(&self) {
        self.last_cpu.set(NOBODY);
    }

    #[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    pub(crate) fn section_area(&self) -> *const u8 {
        self.section_state.get().cast()
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("user", &self.has_user_state)
            .finish_non_exhaustive()
    }
}

/// One CPU's view of tasks. It changes only with interrupts off or the registers claimed.
pub(crate) struct Tasks {
    /// The CPU's own.
    identity: Identity,
    current: AtomicPtr<Task>,
    /// The identity of the task whose state the registers last matched. It may be long gone.
    owner: Local,
    /// Whether the registers, rather than its area, hold the current task's state.
    loaded: Local,
}

impl Tasks {
    pub const fn new() -> Self {
        Self {
            identity: Identity::new(),
            current: AtomicPtr::new(ptr::null_mut()),
            owner: Local::new(NOBODY),
            loaded: Local::new(0),
        }
    }

    #[inline]
    pub fn loaded(&self) -> bool {
        self.loaded.get() != 0
    }

    /// Frees the registers for other use.
    #[inline]
    pub fn evict(&self, cpu: &Cpu) {
        if self.loaded() {
            self.unload(cpu);
        }
        self.owner.set(NOBODY);
    }

    fn current(&self) -> Option<&Task> {
        // SAFETY: the caller of `switch_to` keeps the task in place while it is current.
        unsafe { self.current.load(Relaxed).as_ref() }
    }

    fn current_user(&self) -> Option<&Task> {
        self.current().filter(|task| task.has_user_state)
    }

    /// Saves the loaded state, which also stays in the registers.
    fn unload(&self, cpu: &Cpu) {
        if let Some(task) = self.current() {
            // SAFETY: the area is the current task's, and is not lent out while it is loaded. It
            // has not been written since the registers were last loaded from it or saved to it.
            untrapped(|layout| unsafe { arch::update_state(task.user_state.get().cast(), layout) });
            self.owner.set(task.identity.get());
            task.last_cpu.set(self.identity.get());
            cpu.tally.task_saves.increment();
        }
        self.loaded.set(0);
    }

    fn load(&self, cpu: &Cpu) {
        let Some(task) = self.current_user().filter(|_| !self.loaded()) else {
            return;
        };
        if self.owner.get() == task.identity.get() && task.last_cpu.get() == self.identity.get() {
            cpu.tally.skipped_reloads.increment();
        } else {
            // SAFETY: the area is the current task's, and an `FpuState` is always valid.
            untrapped(|layout| unsafe {
                arch::restore_state(task.user_state.get().cast(), layout)
            });
            cpu.tally.task_reloads.increment();
        }
        self.loaded.set(1);
    }

    fn suspend_sections(&self, cpu: &Cpu, task: &Task) {
        task.open_sections.set(cpu.status.get() & status::SECTIONS);
        cpu.status.assign(status::SECTIONS, false);
        task.was_loaded.set(self.loaded.get());
        // SAFETY: the registers are saved at once, to the current task's area.
        unsafe {
            let trapping = host::lift_fpu_trap();
            task.was_trapping.set(trapping.into());
            arch::save_state(task.section_state.get().cast(), Profile::get().layout());
            if trapping {
                host::restore_fpu_trap();
            }
        }
        self.loaded.set(0);
        self.owner.set(NOBODY);
    }

    /// The trap stays lifted unless the task left it set: a driver may be about to go on.
    fn resume_sections(&self, cpu: &Cpu, task: &Task) {
        // SAFETY: the area is the current task's, and `suspend_sections` filled it. The outgoing
        // task's registers have been saved.
        unsafe {
            let lifted = host::lift_fpu_trap();
            arch::restore_and_wipe_state(task.section_state.get().cast(), Profile::get().layout());
            if lifted && task.was_trapping.get() != 0 {
                host::restore_fpu_trap();
            }
        }
        self.owner.set(NOBODY);
        self.loaded.set(task.was_loaded.get());
        cpu.status.update(|word| word | task.open_sections.get());
        task.open_sections.set(0);
    }
}

fn untrapped<R>(f: impl FnOnce(arch::Layout) -> R) -> R {
    // SAFETY: this module keeps track of what the registers hold.
    let lifted = unsafe { host::lift_fpu_trap() };
    let _restore = OnExit(|| {
        if lifted {
            // SAFETY: undoes the call above.
            unsafe { host::restore_fpu_trap() }
        }
    });
    f(Profile::get().layout())
}

/// The task-switch hook: saves what the outgoing task has in the registers, and makes `next`
/// current. If either is in the middle of a preemptible section, that section's registers are
/// switched too, as [`PREEMPTIBLE_SECTIONS`](crate::platform::Platform::PREEMPTIBLE_SECTIONS) asks.
/// The FPU trap may then be left lifted, so a kernel that sets it at a switch does that first.
///
/// Call it once for the boot thread as well, before that can be preempted.
///
/// # Safety
/// - Interrupts are off and stay so until `next` runs. This CPU is online, and the outgoing task
///   holds no mask.
/// - `next` is current on no other CPU, and stays in place until it has been switched out again.
pub unsafe fn switch_to(next: &Task) {
    let Some(cpu) = host::cpu() else { return };
    let tasks = &cpu.tasks;
    match tasks.current() {
        Some(task) if cpu.status.any(status::SECTIONS) => tasks.suspend_sections(cpu, task),
        _ if tasks.loaded() => tasks.unload(cpu),
        _ => {}
    }
    tasks.current.store(ptr::from_ref(next).cast_mut(), Relaxed);
    cpu.status.assign(status::TASKS, true);
    if next.open_sections.get() != 0 {
        tasks.resume_sections(cpu, next);
    }
}

/// Loads the current task's registers, unless this CPU still holds them.
///
/// # Safety
/// Interrupts are off and stay so until user mode is reached. This CPU is online, and no section
/// is open.
pub unsafe fn return_to_user() {
    if let Some(cpu) = host::cpu() {
        cpu.tasks.load(cpu);
    }
}

/// Runs `f` with the current task's own registers loaded and held, so that it can store them
/// straight to a signal frame. Softirqs are masked meanwhile, and a section is refused unless it
/// saves on the stack.
///
/// # Errors
/// If the CPU is offline, or the registers are in use. `f` is then not called.
///
/// # Safety
/// The caller is the current task, and is not inside [`with_saved_state`].
pub unsafe fn with_registers<R>(f: impl FnOnce() -> R) -> Result<R, SimdUnusable> {
    context::with_softirqs_masked(|| {
        let cpu = idle_cpu()?;
        flagged(status::HELD, || {
            cpu.tasks.load(cpu);
            Ok(untrapped(|_| f()))
        })
    })
}

/// Runs `f` on the current task's state in memory, saving it first if need be. `f` may fault or
/// sleep. This serves a signal frame's slow path, the return from a signal, and `fork`.
///
/// # Errors
/// If the CPU is offline or has no current task, or the registers are in use.
///
/// # Safety
/// The caller is the current task. `f` calls neither this function, [`with_registers`] nor
/// [`return_to_user`] for it, and its [`Task`] stays in place even while `f` sleeps.
pub unsafe fn with_saved_state<R>(f: impl FnOnce(&mut FpuState) -> R) -> Result<R, SimdUnusable> {
    let state = without_interrupts(|| {
        let cpu = idle_cpu()?;
        let task = cpu.tasks.current().ok_or(SimdUnusable::Offline)?;
        cpu.tasks.evict(cpu);
        task.migrate();
        Ok(task.user_state.get())
    })?;
    // SAFETY: core touches the area only to load it, which the caller rules out, or to save
    // loaded registers.
    Ok(f(unsafe { &mut *state }))
}

/// This CPU, if nothing has claimed its registers. The caller cannot migrate.
fn idle_cpu() -> Result<&'static Cpu, SimdUnusable> {
    match host::cpu() {
        Some(cpu) if cpu.status.any(status::OPEN | status::HELD) => Err(SimdUnusable::Busy),
        Some(cpu) if !cpu.status.any(status::OFFLINE) => Ok(cpu),
        _ => Err(SimdUnusable::Offline),
    }
}
