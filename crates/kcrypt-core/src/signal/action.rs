//! The process-wide action for a signal, and keeping its code loaded.

use core::ffi::c_int;
use core::mem::zeroed;
use core::ptr;
use std::io;

/// Makes `handler` the action for `signal`, for good. Putting the old action back would let a late
/// signal kill the process, which is what most signals do by default.
///
/// # Safety
/// `handler` is async-signal-safe, and nothing else relies on the action for `signal`.
pub unsafe fn install(signal: c_int, handler: extern "C" fn(c_int)) -> io::Result<()> {
    // SAFETY: all zeros is a valid `sigaction`, the pointers are valid, and the caller gives the
    // signal up to us.
    let failed = unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_RESTART as _;
        libc::sigemptyset(&mut action.sa_mask);
        libc::sigaction(signal, &action, ptr::null_mut()) != 0
    };
    if failed {
        return Err(io::Error::last_os_error());
    }
    pin_this_library();
    Ok(())
}

/// Keeps `dlclose` from unmapping this code. In an executable it finds nothing to do.
fn pin_this_library() {
    #[cfg(all(
        any(
            target_os = "linux",
            target_os = "android",
            target_os = "freebsd",
            target_vendor = "apple"
        ),
        not(target_feature = "crt-static")
    ))]
    {
        use core::sync::atomic::AtomicBool;
        use core::sync::atomic::Ordering::SeqCst;

        static PINNED: AtomicBool = AtomicBool::new(false);
        if PINNED.load(SeqCst) {
            return;
        }
        const PIN: c_int = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // SAFETY: zeros are a valid `Dl_info`, and `dladdr` puts a C string in it if it succeeds.
        // With `RTLD_NOLOAD` nothing is loaded, so no constructor runs.
        unsafe {
            let mut found: libc::Dl_info = zeroed();
            if libc::dladdr(pin_this_library as *const _, &mut found) != 0
                && libc::dlopen(found.dli_fname, PIN).is_null()
            {
                // The program must not find our error in place of one of its own.
                libc::dlerror();
            }
        }
        PINNED.store(true, SeqCst);
    }
}
