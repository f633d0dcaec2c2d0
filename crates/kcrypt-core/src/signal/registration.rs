//! The signals that a thread takes.
//!
//! Their list hangs on a pthread key. A signal can reach any thread, and in a library loaded at run
//! time a thread's first look at a `thread_local!` allocates. A look at a key never does.

use core::ffi::c_int;
use core::iter::successors;
use core::ptr;
use std::io;
use std::sync::OnceLock;

use crate::guard::OnExit;
use crate::percpu::Local;

/// Each thread's value is its innermost registration, or null.
static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

/// A signal that a thread takes. It lives on the stack of the scope that asked for it.
pub struct Registration<'a> {
    pub signal: c_int,
    pub maskable: bool,
    pub handler: &'a (dyn Fn() + Sync),
    pub raised: Local,
    outer: *const Registration<'a>,
}

/// Lists a registration for this thread while `body` runs.
pub fn with_registration<R>(
    signal: c_int,
    maskable: bool,
    handler: &(dyn Fn() + Sync),
    body: impl FnOnce() -> io::Result<R>,
) -> io::Result<R> {
    let key = key()?;
    // SAFETY: the key is never deleted, and a registration is unlisted before it ends.
    let list =
        |entry: *const Registration<'_>| unsafe { libc::pthread_setspecific(key, entry.cast()) };
    let registration = Registration {
        signal,
        maskable,
        handler,
        raised: Local::new(0),
        outer: innermost(),
    };
    check(list(&registration))?;
    // This cannot fail, since the thread now has its slot.
    let _unlist = OnExit(|| _ = list(registration.outer));
    body()
}

/// This thread's registrations, innermost first.
///
/// # Safety
/// They must not be kept beyond the calling function, which their scopes enclose.
pub unsafe fn registrations<'a>() -> impl Iterator<Item = &'a Registration<'a>> {
    // SAFETY: a registration is listed only while its scope runs.
    let follow = |entry: *const Registration<'a>| unsafe { entry.as_ref() };
    successors(follow(innermost()), move |entry| follow(entry.outer))
}

fn innermost<'a>() -> *const Registration<'a> {
    let Some(&key) = KEY.get() else {
        return ptr::null();
    };
    // SAFETY: the key is never deleted.
    unsafe { libc::pthread_getspecific(key) }.cast()
}

fn key() -> io::Result<libc::pthread_key_t> {
    if let Some(&key) = KEY.get() {
        return Ok(key);
    }
    let mut new = 0;
    // SAFETY: the pointer is to a live local.
    check(unsafe { libc::pthread_key_create(&mut new, None) })?;
    let key = *KEY.get_or_init(|| new);
    if key != new {
        // SAFETY: another thread's key came first, so nobody has seen this one.
        unsafe { libc::pthread_key_delete(new) };
    }
    Ok(key)
}

fn check(code: c_int) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(code)),
    }
}
