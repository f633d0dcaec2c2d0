//! The kernel's guard for the vector registers, in the manner of Linux's `kernel_fpu_begin`.

use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::levels::{self, Level};
use crate::cpus::PerCpu;
use crate::machine::{cpu, without_interrupts};

static SET_UP: PerCpu<AtomicBool> = PerCpu([const { AtomicBool::new(false) }; _]);
static BUSY: PerCpu<AtomicBool> = PerCpu([const { AtomicBool::new(false) }; _]);

/// Notes that SIMD has been turned on for this CPU.
pub fn mark_set_up() {
    SET_UP.get().store(true, SeqCst);
}

pub fn is_set_up() -> bool {
    without_interrupts(|| SET_UP.get().load(SeqCst))
}

/// Whether the caller, or code that it has interrupted, holds the guard. An NMI may have stopped
/// the kernel in the middle of moving a task's registers, so it never gets one.
pub fn is_busy() -> bool {
    levels::current() == Level::Nmi || without_interrupts(|| BUSY.get().load(SeqCst))
}

/// The right to this CPU's registers. Its holder is not preempted.
#[must_use]
pub struct Guard {
    busy: &'static AtomicBool,
    bottom_half_disabled: bool,
}

impl Guard {
    /// The guard must not be [busy](is_busy). The registers may still hold a user task's state.
    pub fn take() -> Self {
        levels::disable_preemption();
        let bottom_half_disabled = cpu::interrupts_enabled();
        if bottom_half_disabled {
            levels::disable_bottom_half();
        }
        let busy = BUSY.get();
        assert!(!busy.swap(true, SeqCst), "the FPU guard was taken twice");
        Self {
            busy,
            bottom_half_disabled,
        }
    }

    pub fn release(self) {
        self.busy.store(false, SeqCst);
        if self.bottom_half_disabled {
            levels::enable_bottom_half();
        }
        levels::enable_preemption();
    }
}
