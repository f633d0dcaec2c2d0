//! A plug-in for the tests to load with `dlopen`.

#![cfg(unix)]
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kcrypt_core::{fpu, signal};

/// The call that the manual asks each thread to make before its first signal.
#[unsafe(no_mangle)]
pub extern "C" fn open_section() -> bool {
    fpu::with_section(|_| ()).is_ok()
}

/// Takes `signal` as a hardirq while `body` runs, and tells how many of them opened a section.
///
/// # Safety
/// Nothing else relies on the action for `signal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn count_hardirqs(signal: c_int, body: extern "C" fn(c_int)) -> usize {
    let count = AtomicUsize::new(0);
    let handler = || _ = fpu::with_section(|_| count.fetch_add(1, SeqCst));
    // SAFETY: the handler uses only a section and an atomic, and the caller gives the signal up.
    unsafe { signal::with_hardirq(signal, &handler, || body(signal)) }.expect("a signal to catch");
    count.into_inner()
}
