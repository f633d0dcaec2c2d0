//! Unix signals as a thread's hardirqs and NMIs.
//!
//! The OS saves the vector registers around a signal, so these interrupts show when softirqs
//! run and when SIMD is refused, but can never corrupt a register.
//!
//! The first use of a signal installs a process-wide action for it, with `SA_RESTART`. That action
//! stays, so that a late signal does no harm: a thread without a handler ignores it. Aim the
//! signal at the thread, as `pthread_kill` and `F_OWNER_TID` do. On macOS and in a library loaded
//! at run time, a thread's first use of thread-local storage may allocate, so there it must not
//! reach a thread that has never called kcrypt.

#![allow(unsafe_code)]

use core::{
    ffi::c_int,
    mem::zeroed,
    ptr,
    sync::atomic::{AtomicPtr, Ordering::SeqCst},
};
use std::io;

use crate::{
    OnExit,
    context::{self, flagged},
    cpu::status,
    local::Local,
    platform::hosted::{preserving_errno, thread},
    softirq::{self, Caller},
};

/// Takes `signal` as a hardirq of this thread while `body` runs.
///
/// `handler` runs with interrupts off, and then signal-safe softirqs run with them on. Signals
/// that arrive while interrupts are off lead to one call afterwards. `errno` is preserved, and a
/// panic in the handler aborts the process.
///
/// # Errors
/// If the OS refuses to let `signal` be caught. `body` is then not called.
///
/// # Safety
/// `handler` must be async-signal-safe, as for
/// [`Handler::signal_safe`](softirq::Handler::signal_safe). Nothing else in the process may rely on
/// the action for `signal`.
pub unsafe fn with_hardirq<R>(
    signal: c_int,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> R,
) -> io::Result<R> {
    // SAFETY: passed on to the caller.
    unsafe { with_line(signal, true, handler, body) }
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
    unsafe { with_line(signal, false, handler, body) }
}

/// A signal that a thread takes. It lives on the stack of the scope that asked for it.
struct Line<'a> {
    signal: c_int,
    maskable: bool,
    handler: &'a (dyn Fn() + Sync),
    raised: Local,
    outer: *mut Line<'static>,
}

/// A thread's lines, innermost first.
pub(crate) struct Lines {
    innermost: AtomicPtr<Line<'static>>,
    any_raised: Local,
}

impl Lines {
    pub const fn new() -> Self {
        Self {
            innermost: AtomicPtr::new(ptr::null_mut()),
            any_raised: Local::new(0),
        }
    }

    /// Delivers what arrived while interrupts were off. They must be on now.
    #[inline]
    pub fn replay(&self) {
        if self.any_raised.get() != 0 {
            deliver(0);
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Line<'static>> {
        // SAFETY: a line is listed only while its scope runs, and that scope encloses the caller.
        let follow = |line: *mut Line<'static>| unsafe { line.as_ref() };
        core::iter::successors(follow(self.innermost.load(SeqCst)), move |line| {
            follow(line.outer)
        })
    }
}

/// # Safety
/// As for [`with_hardirq`].
unsafe fn with_line<R>(
    signal: c_int,
    maskable: bool,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> R,
) -> io::Result<R> {
    let innermost = &thread().signals.innermost;
    let outer = innermost.load(SeqCst);
    let line = Line {
        signal,
        maskable,
        handler,
        raised: Local::new(0),
        outer,
    };
    innermost.store(ptr::from_ref(&line).cast_mut().cast(), SeqCst);
    let _unlist = OnExit(|| innermost.store(outer, SeqCst));

    // SAFETY: all zeros is a valid `sigaction`, the pointers are valid, and the caller gives the
    // signal up to us.
    let failed = unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_RESTART as _;
        libc::sigemptyset(&mut action.sa_mask);
        libc::sigaction(signal, &action, ptr::null_mut()) != 0
    };
    if failed {
        Err(io::Error::last_os_error())
    } else {
        Ok(body())
    }
}

extern "C" fn on_signal(signal: c_int) {
    let thread = thread();
    let Some(line) = thread.signals.iter().find(|line| line.signal == signal) else {
        return;
    };
    if !line.maskable {
        return preserving_errno(|| context::nmi(line.handler));
    }
    line.raised.set(1);
    thread.signals.any_raised.set(1);
    if thread.interrupts_off.get() == 0 {
        deliver(signal);
    }
}

/// Runs the raised lines and then softirqs. `blocked` is the signal that the OS is holding back
/// because this is its handler, or zero. The ABI turns a panic into an abort.
#[cold]
extern "C" fn deliver(blocked: c_int) {
    let thread = thread();
    // A loop rather than `enable_interrupts`, so that a storm cannot deepen the stack.
    preserving_errno(|| {
        while thread.signals.any_raised.get() != 0 {
            thread.interrupts_off.set(1);
            thread.signals.any_raised.set(0);
            for line in thread.signals.iter().filter(|line| line.raised.get() != 0) {
                line.raised.set(0);
                flagged(status::HARDIRQ, line.handler);
            }
            if softirq::runnable(&thread.cpu, Caller::Interrupt) {
                // With `SA_NODEFER` in place of these calls, queued signals would all be stacked
                // up before the first handler could set the flag.
                change_os_mask(libc::SIG_UNBLOCK, blocked);
                // SAFETY: interrupts are off, and were on when this function was called.
                unsafe { softirq::serve(&thread.cpu, Caller::Interrupt) };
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
