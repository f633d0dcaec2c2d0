//! A task's saved registers, and a CPU's record of whose registers it holds.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;
use core::{fmt, ptr};

use super::Local;
use super::id::{NO_ID, UniqueId};
use crate::arch;

/// The contents of all FPU and vector registers. It can always be loaded without a fault.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct FpuState(pub(crate) [u8; arch::STATE_CAPACITY]);

/// What core keeps for one task. It may move or be dropped, except while the task is current or
/// inside [`with_saved_state`](crate::task::with_saved_state).
///
/// Dropping it does not wipe the registers that it has saved, since a destructor would keep it out
/// of much `const` code. A kernel that wipes a dead task's memory should include it.
pub struct Task {
    pub(crate) id: UniqueId,
    pub(crate) has_user_state: bool,
    pub(crate) user_state: UnsafeCell<FpuState>,
    /// The id of the CPU whose registers last matched `user_state`.
    pub(crate) last_cpu: Local,
    /// For a task that was switched out inside preemptible sections: their count as in the
    /// status word, the live registers, whether its own were loaded beneath them, and whether vector
    /// instructions trapped.
    pub(crate) open_sections: Local,
    pub(crate) section_state: UnsafeCell<FpuState>,
    pub(crate) was_loaded: Local,
    pub(crate) was_trapping: Local,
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
            id: UniqueId::new(),
            has_user_state,
            user_state: UnsafeCell::new(FpuState(arch::INITIAL_STATE)),
            last_cpu: Local::new(NO_ID),
            open_sections: Local::new(0),
            section_state: UnsafeCell::new(FpuState(arch::INITIAL_STATE)),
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
        self.last_cpu.set(NO_ID);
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
pub(crate) struct TaskTracker {
    /// The CPU's own.
    pub id: UniqueId,
    pub current: AtomicPtr<Task>,
    /// The id of the task whose state the registers last matched. It may be long gone.
    pub owner: Local,
    /// Whether the registers, rather than its area, hold the current task's state.
    pub loaded: Local,
}

impl TaskTracker {
    pub const fn new() -> Self {
        Self {
            id: UniqueId::new(),
            current: AtomicPtr::new(ptr::null_mut()),
            owner: Local::new(NO_ID),
            loaded: Local::new(0),
        }
    }

    #[inline]
    pub fn loaded(&self) -> bool {
        self.loaded.get() != 0
    }

    pub fn current(&self) -> Option<&Task> {
        // SAFETY: the caller of `switch_to` keeps the task in place while it is current.
        unsafe { self.current.load(Relaxed).as_ref() }
    }
}
