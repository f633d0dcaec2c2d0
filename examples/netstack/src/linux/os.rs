//! The system calls that the standard library lacks.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{mem, ptr};

use kcrypt_core::{signal, softirq};

// From <linux/fcntl.h>; the libc crate lacks them.
const F_SETSIG: c_int = 10;
const F_SETOWN_EX: c_int = 15;
const F_OWNER_TID: c_int = 0;

fn check(result: c_int) -> io::Result<c_int> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

/// A thread of this process, as a target for signals.
#[derive(Clone, Copy, Debug)]
pub struct ThreadId(libc::pid_t);

impl ThreadId {
    pub fn current() -> Self {
        // SAFETY: it takes no arguments and cannot fail.
        Self(unsafe { libc::gettid() })
    }

    /// Does nothing if the thread has ended.
    pub fn interrupt(self, signal: c_int) {
        // SAFETY: it takes only integers, and can reach no other process.
        unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), self.0, signal) };
    }
}

/// Makes `device` non-blocking, and has it send `signal` to this thread whenever data arrives.
pub fn route_interrupts(device: impl AsFd, signal: c_int) -> io::Result<()> {
    let fd = device.as_fd().as_raw_fd();
    let owner = [F_OWNER_TID, ThreadId::current().0];
    // SAFETY: `fd` is open, and `owner` has the layout of a `struct f_owner_ex`.
    unsafe {
        check(libc::fcntl(fd, F_SETOWN_EX, owner.as_ptr()))?;
        check(libc::fcntl(fd, F_SETSIG, signal))?;
        let flags = check(libc::fcntl(fd, libc::F_GETFL))?;
        check(libc::fcntl(
            fd,
            libc::F_SETFL,
            flags | libc::O_ASYNC | libc::O_NONBLOCK,
        ))?;
    }
    Ok(())
}

/// Sets `flag` whenever this thread gets `signal` while `body` runs.
pub fn with_flag<R>(signal: c_int, flag: &AtomicBool, body: impl FnOnce() -> R) -> io::Result<R> {
    // SAFETY: an atomic store is async-signal-safe, and netstack gives each signal one use.
    unsafe { signal::with_hardirq(signal, &|| flag.store(true, Relaxed), body) }
}

/// A CPU's idle loop: runs left-over softirqs, or else sleeps until an interrupt or `timeout`.
pub fn idle(timeout: Duration) {
    if softirq::pending() {
        softirq::run_pending();
        return;
    }
    let timeout = libc::timespec {
        tv_sec: timeout.as_secs() as _,
        tv_nsec: timeout.subsec_nanos() as _,
    };
    // SAFETY: zeros are a valid signal set, and every pointer is to a live local.
    unsafe {
        let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut all);
        // Otherwise an interrupt could leave work between the test and the sleep.
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        if !softirq::pending() {
            libc::ppoll(ptr::null_mut(), 0, &timeout, &before);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
    }
}

/// Opens the TUN device `name`, creating it if need be. It carries bare IP packets.
pub fn open_tun(name: &str) -> io::Result<File> {
    // SAFETY: zeros are a valid `ifreq`.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    if !(1..libc::IFNAMSIZ).contains(&name.len()) {
        return Err(io::Error::other("a device's name has 1 to 15 bytes"));
    }
    for (slot, byte) in request.ifr_name.iter_mut().zip(name.bytes()) {
        *slot = byte as _;
    }
    request.ifr_ifru.ifru_flags = (libc::IFF_TUN | libc::IFF_NO_PI) as _;
    let tun = File::options()
        .read(true)
        .write(true)
        .open("/dev/net/tun")?;
    // SAFETY: the file is open, and TUNSETIFF takes an `ifreq`.
    check(unsafe { libc::ioctl(tun.as_raw_fd(), libc::TUNSETIFF, &mut request) })?;
    Ok(tun)
}

pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(bytes)
}
