//! Unix signals as a thread's hardirqs and NMIs.
//!
//! The OS saves the vector registers around a signal, so these interrupts show when softirqs
//! run and when SIMD is refused, but can never corrupt a register.
//!
//! The first use of a signal installs a process-wide action for it, with `SA_RESTART`. That action
//! stays, so that a late signal does no harm: a thread without a handler ignores it. Aim the
//! signal at the thread, as `pthread_kill` and `F_OWNER_TID` do. Under Miri nothing is installed,
//! and no signal arrives.
//!
//! # In a library loaded at run time
//! - Because the action stays, the first use also pins the library: `dlclose` leaves it loaded.
//!   That is done on Linux, Android, FreeBSD and Apple's systems. Elsewhere, never unload it.
//! - The loader allocates a thread's storage at its first call of kcrypt, as macOS does in any
//!   program. In a signal handler that can deadlock. The functions here make that call themselves.
//!   For a signal handler of your own, each thread must first call
//!   [`with_section`](crate::fpu::with_section) outside it.
//! - With glibc, loading or unloading another library that has thread-local storage can make each
//!   thread's next call allocate or free too. Do that before signals start, or keep them blocked
//!   until the thread has called `with_section` again.

#![allow(unsafe_code)]

mod action;
mod registration;

use core::ffi::c_int;
use core::hint::black_box;
use core::mem::zeroed;
use core::ptr;
use std::io;

use self::registration::{Registration, registrations, with_registration};
use crate::context;
use crate::percpu::status;
use crate::platform::os::{SIGNAL_HANDLER, preserving_errno, thread};
use crate::platform::softirq_loop::{self, Caller};
use crate::platform::{FiqState, with_status};

/// Takes `signal` as a hardirq of this thread while `body` runs.
///
/// `handler` runs with interrupts off, and then signal-safe softirqs run with them on. Signals
/// that arrive while interrupts are off lead to one call afterwards. `errno` is preserved, and a
/// panic in the handler aborts the process. This function itself is not async-signal-safe.
///
/// # Errors
/// If the OS refuses to let `signal` be caught. `body` is then not called.
///
/// # Safety
/// `handler` must be async-signal-safe, as for
/// [`Handler::signal_safe`](crate::softirq::Handler::signal_safe). Nothing else in the process may
/// rely on the action for `signal`.
pub unsafe fn with_hardirq<R>(
    signal: c_int,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> R,
) -> io::Result<R> {
    // SAFETY: passed on to the caller.
    unsafe { with_signal(signal, true, handler, body) }
}

/// Takes `signal` as an NMI of this thread while `body` runs. No mask holds it back.
///
/// # Errors
/// As for [`with_hardirq`].
///
/// # Safety
/// As for [`with_hardirq`].
pub unsafe fn with_nmi<R>(
    signal: c_int,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> R,
) -> io::Result<R> {
    // SAFETY: passed on to the caller.
    unsafe { with_signal(signal, false, handler, body) }
}

/// # Safety
/// As for [`with_hardirq`].
unsafe fn with_signal<R>(
    signal: c_int,
    maskable: bool,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> R,
) -> io::Result<R> {
    if cfg!(miri) {
        return Ok(body());
    }
    // The thread's storage may have to be allocated, which must not be left to the first signal.
    black_box(thread());
    SIGNAL_HANDLER.get_or_init(|| || deliver(0));
    with_registration(signal, maskable, handler, || {
        // SAFETY: passed on to the caller.
        unsafe { action::install(signal, on_signal) }.map(|()| body())
    })
}

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: no registration is kept.
    let mut all = unsafe { registrations() };
    if let Some(registration) = all.find(|entry| entry.signal == signal) {
        interrupt(registration);
    }
}

/// Out of line, so that the compiler cannot reach for the thread's storage before a registration is
/// found.
#[inline(never)]
fn interrupt(registration: &Registration<'_>) {
    if !registration.maskable {
        return preserving_errno(|| context::nmi(registration.handler));
    }
    let thread = thread();
    registration.raised.set(1);
    thread.signal_raised.set(1);
    if thread.interrupts_off.get() == 0 {
        deliver(registration.signal);
    }
}

/// Runs the raised signals' handlers and then softirqs. `blocked` is the signal that the OS is
/// holding back because this is its handler, or zero. The ABI turns a panic into an abort.
#[cold]
extern "C" fn deliver(blocked: c_int) {
    let thread = thread();
    // A loop rather than `enable_interrupts`, so that a storm cannot deepen the stack.
    preserving_errno(|| {
        while thread.signal_raised.get() != 0 {
            thread.interrupts_off.set(1);
            thread.signal_raised.set(0);
            // SAFETY: no registration is kept.
            for registration in unsafe { registrations() }.filter(|entry| entry.raised.get() != 0) {
                registration.raised.set(0);
                with_status(status::HARDIRQ, registration.handler);
            }
            if softirq_loop::runnable(&thread.cpu, Caller::Interrupt) {
                // With `SA_NODEFER` in place of these calls, queued signals would all be stacked
                // up before the first handler could set the flag.
                change_os_mask(libc::SIG_UNBLOCK, blocked);
                // SAFETY: interrupts are off, and were on when this function was called.
                unsafe { softirq_loop::serve(&thread.cpu, Caller::Interrupt, FiqState::default()) };
                change_os_mask(libc::SIG_BLOCK, blocked);
            }
            thread.interrupts_off.set(0);
        }
    });
}

fn change_os_mask(how: c_int, signal: c_int) {
    if signal != 0 {
        // SAFETY: the set is initialised before use, and all three calls are async-signal-safe.
        unsafe {
            let mut set: libc::sigset_t = zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, signal);
            libc::pthread_sigmask(how, &set, ptr::null_mut());
        }
    }
}
