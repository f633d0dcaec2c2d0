//! The platform under an operating system, where a thread is a CPU.

extern crate std;

mod detect;
mod system;

use core::time::Duration;
pub use std::thread::panicking;

pub use detect::detect;
pub use system::preserving_errno;

use super::{AdapterItems, Binding, Platform};
use crate::percpu::{Cpu, EffectivePolicy, Local};

/// Whether an operating system lies underneath.
pub const HOSTED: bool = true;

/// The interrupt handler for signals that arrived while interrupts were off. It is set before any
/// signal is taken.
#[cfg(unix)]
pub static SIGNAL_HANDLER: std::sync::OnceLock<fn()> = std::sync::OnceLock::new();

#[inline(always)]
pub fn binding() -> &'static Binding {
    const { &Binding::of::<Hosted>() }
}

/// One turn of a wait for a lock, whose holder the OS may have switched out.
#[inline]
pub fn cpu_relax() {
    std::thread::yield_now();
}

/// Constant and free of destructors, so that it is there in a signal handler and during thread
/// exit, and costs no check. The loader may still allocate it at first use: see `signal`.
#[repr(C)]
pub struct Thread {
    pub cpu: Cpu,
    pub interrupts_off: Local,
    /// Whether a signal waits for interrupts to be turned on.
    #[cfg(unix)]
    pub signal_raised: Local,
}

std::thread_local! {
    static THREAD: Thread = const {
        Thread {
            cpu: Cpu::starting_as(0, EffectivePolicy::HOSTED_DEFAULT),
            interrupts_off: Local::new(0),
            #[cfg(unix)]
            signal_raised: Local::new(0),
        }
    };
}

#[inline(always)]
pub fn thread() -> &'static Thread {
    // SAFETY: the storage lasts as long as the thread, and this crate never lets the reference
    // reach another thread or a caller.
    unsafe { &*THREAD.with(core::ptr::from_ref) }
}

#[inline(always)]
fn this_cpu() -> &'static Cpu {
    &thread().cpu
}

struct Hosted;

// SAFETY: a thread never leaves its `Cpu`, and the OS saves every vector register around a task
// switch or a signal.
unsafe impl Platform for Hosted {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(this_cpu);
    const PREEMPTIBLE_SECTIONS: bool = true;
    const ADAPTER_ITEMS: AdapterItems = AdapterItems::HEEDS_MASKS;

    #[inline]
    fn fpu_ready() -> bool {
        true
    }

    #[inline]
    unsafe fn lift_fpu_trap() -> bool {
        false
    }

    #[inline]
    unsafe fn restore_fpu_trap() {}

    #[inline]
    fn interrupts_enabled() -> bool {
        thread().interrupts_off.get() == 0
    }

    #[inline]
    fn disable_interrupts() {
        thread().interrupts_off.set(1);
    }

    #[inline]
    unsafe fn enable_interrupts() {
        thread().interrupts_off.set(0);
        #[cfg(unix)]
        if thread().signal_raised.get() != 0 {
            replay_signals();
        }
    }

    #[inline]
    fn wants_yield() -> bool {
        false
    }

    fn clock() -> Option<Duration> {
        system::monotonic_time()
    }
}

#[cfg(unix)]
#[cold]
fn replay_signals() {
    if let Some(handler) = SIGNAL_HANDLER.get() {
        handler();
    }
}
