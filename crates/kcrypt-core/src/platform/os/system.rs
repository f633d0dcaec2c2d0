//! The OS's clock and `errno`, in forms that a signal handler may use.

use core::time::Duration;

/// Not through `Instant`, which may panic and is not promised to be async-signal-safe.
pub fn monotonic_time() -> Option<Duration> {
    core::cfg_select! {
        // Its time says nothing of the program's.
        miri => None,
        unix => {
            // SAFETY: zeros are a valid `timespec`, and the pointer is to a live local.
            let (result, now) = unsafe {
                let mut now: libc::timespec = core::mem::zeroed();
                (libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now), now)
            };
            let nanos = Duration::from_nanos(now.tv_nsec as u64);
            Duration::from_secs(now.tv_sec as u64).checked_add(nanos).filter(|_| result == 0)
        }
        windows => {
            // SAFETY: these are the functions' signatures, and each only writes its argument.
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn QueryPerformanceCounter(ticks: &mut u64) -> i32;
                safe fn QueryPerformanceFrequency(ticks_per_second: &mut u64) -> i32;
            }
            let (mut ticks, mut ticks_per_second) = (0, 0);
            QueryPerformanceCounter(&mut ticks);
            QueryPerformanceFrequency(&mut ticks_per_second);
            let nanos = (u128::from(ticks) * 1_000_000_000).checked_div(ticks_per_second.into());
            nanos.map(|nanos| Duration::from_nanos(nanos as u64))
        }
        _ => None,
    }
}

/// Runs `f`, and puts the thread's last OS error back as it was.
pub fn preserving_errno<R>(f: impl FnOnce() -> R) -> R {
    core::cfg_select! {
        unix => {
            let saved = errno::errno();
            let _restore = crate::guard::OnExit(|| errno::set_errno(saved));
        }
        windows => {
            // SAFETY: these are the functions' signatures, and they touch only a thread-local word.
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn GetLastError() -> u32;
                safe fn SetLastError(code: u32);
            }
            let saved = GetLastError();
            let _restore = crate::guard::OnExit(|| SetLastError(saved));
        }
        _ => {}
    }
    f()
}
