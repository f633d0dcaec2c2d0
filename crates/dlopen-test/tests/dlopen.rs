//! Signals and a library that is loaded at run time. Each test has its own signal and its own copy
//! of the library.

#![cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(any(target_feature = "crt-static", miri))
))]
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::{env, fs, mem, path::Path, process, ptr, thread};

struct Library {
    handle: *mut c_void,
    path: CString,
}

// SAFETY: any thread may use the loader's handles.
unsafe impl Sync for Library {}

impl Library {
    fn open(name: &str) -> Self {
        let built = env::current_exe()
            .unwrap()
            .with_file_name("libdlopen_test.so");
        let copy =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.so", process::id()));
        fs::copy(built, &copy).unwrap();
        let path = CString::new(copy.as_os_str().as_bytes()).unwrap();
        // SAFETY: the path is a C string, and names this package's library.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
        fs::remove_file(copy).unwrap();
        assert!(!handle.is_null(), "cannot load {path:?}");
        Self { handle, path }
    }

    fn symbol(&self, name: &CStr) -> *mut c_void {
        // SAFETY: the handle is open, and the name is a C string.
        let address = unsafe { libc::dlsym(self.handle, name.as_ptr()) };
        assert!(!address.is_null(), "no {name:?}");
        address
    }

    fn open_section(&self) {
        // SAFETY: that is the function's type.
        let call: extern "C" fn() -> bool = unsafe { mem::transmute(self.symbol(c"open_section")) };
        assert!(call());
    }

    /// Takes `signal` as a hardirq, sends it once, and checks that the handler ran.
    fn take(&self, signal: c_int) {
        type Function = unsafe extern "C" fn(c_int, extern "C" fn(c_int)) -> usize;
        // SAFETY: that is the function's type, and no other test uses the signal.
        let count = unsafe {
            mem::transmute::<*mut c_void, Function>(self.symbol(c"count_hardirqs"))(signal, send)
        };
        assert_eq!(count, 1);
    }

    /// Whether the loader has allocated the library's thread-local storage for this thread.
    fn has_storage(&self) -> bool {
        let mut block = ptr::null_mut::<c_void>();
        // SAFETY: the handle is open, and this request writes one pointer.
        let result =
            unsafe { libc::dlinfo(self.handle, libc::RTLD_DI_TLS_DATA, (&raw mut block).cast()) };
        assert_eq!(result, 0);
        !block.is_null()
    }

    /// Tells whether the library is still loaded afterwards.
    fn close(self) -> bool {
        // SAFETY: the handle is open, and is not used again. The path is a C string.
        unsafe {
            assert_eq!(libc::dlclose(self.handle), 0);
            !libc::dlopen(self.path.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD).is_null()
        }
    }
}

extern "C" fn send(signal: c_int) {
    // SAFETY: `raise` has no preconditions.
    assert_eq!(unsafe { libc::raise(signal) }, 0);
}

#[test]
fn a_signal_after_dlclose_does_no_harm() {
    let library = Library::open("closed");
    library.take(libc::SIGUSR1);
    let still_loaded = library.close();
    send(libc::SIGUSR1);
    assert!(still_loaded);
}

#[test]
fn a_library_that_took_no_signal_can_be_unloaded() {
    let library = Library::open("unloaded");
    library.open_section();
    assert!(!library.close());
}

/// The allocation would deadlock if the signal had interrupted `malloc`.
#[test]
fn a_stray_signal_allocates_no_storage_and_the_first_section_does() {
    let library = Library::open("stray");
    library.take(libc::SIGUSR2);
    let new_thread = || {
        send(libc::SIGUSR2);
        assert!(!library.has_storage());
        library.open_section();
        assert!(library.has_storage());
    };
    thread::scope(|scope| scope.spawn(new_thread).join().unwrap());
}
