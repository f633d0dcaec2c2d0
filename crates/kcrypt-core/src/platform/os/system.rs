//! The OS's clock and `errno`, in forms that a signal handler may use.

use core::time::Duration;

#[cfg(windows)]
// SAFETY: these are the functions' signatures. Each writes only its argument or a thread-local word.
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn QueryPerformanceCounter(ticks: &mut u64) -> i32;
    safe fn QueryPerformanceFrequency(ticks_per_second: &mut u64) -> i32;
    safe fn GetLastError() -> u32;
    safe fn SetLastError(code: u32);
}

pub fn monotonic_time() -> Option<Duration> {
    // Miri's time says nothing of the program's.
    if cfg!(miri) { None } else { read_clock() }
}

/// Not through `Instant`, which may panic and is not promised to be async-signal-safe.
#[cfg(unix)]
fn read_clock() -> Option<Duration> {
    // SAFETY: zeros are a valid `timespec`, and the pointer is to a live local.
    let (result, now) = unsafe {
        let mut now: libc::timespec = core::mem::zeroed();
        (libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now), now)
    };
    let nanos = Duration::from_nanos(now.tv_nsec as u64);
    Duration::from_secs(now.tv_sec as u64)
        .checked_add(nanos)
        .filter(|_| result == 0)
}

#[cfg(windows)]
fn read_clock() -> Option<Duration> {
    let (mut ticks, mut ticks_per_second) = (0, 0);
    QueryPerformanceCounter(&mut ticks);
    QueryPerformanceFrequency(&mut ticks_per_second);
    let nanos = (u128::from(ticks) * 1_000_000_000).checked_div(ticks_per_second.into());
    nanos.map(|nanos| Duration::from_nanos(nanos as u64))
}

#[cfg(not(any(unix, windows)))]
fn read_clock() -> Option<Duration> {
    None
}

/// Runs `f`, and puts the thread's last OS error back as it was.
pub fn preserving_errno<R>(f: impl FnOnce() -> R) -> R {
    #[cfg(unix)]
    let _restore = {
        let saved = errno::errno();
        crate::guard::OnExit(move || errno::set_errno(saved))
    };
    #[cfg(windows)]
    let _restore = {
        let saved = GetLastError();
        crate::guard::OnExit(move || SetLastError(saved))
    };
    f()
}
