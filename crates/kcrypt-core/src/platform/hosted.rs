//! The platform under an operating system, where a thread is a CPU.

use core::time::Duration;

use super::Platform;
use crate::{cpu::Cpu, local::Local};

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
            cpu: Cpu::with_status(0),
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

pub struct Hosted;

// SAFETY: a thread never leaves its `Cpu`, and the OS saves every vector register around a task
// switch or a signal.
unsafe impl Platform for Hosted {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(this_cpu);
    const PREEMPTIBLE_SECTIONS: bool = true;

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
        crate::signal::replay();
    }

    #[inline]
    fn wants_yield() -> bool {
        false
    }

    /// Not through `Instant`, which may panic and is not promised to be async-signal-safe.
    fn clock() -> Option<Duration> {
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
}

/// Runs `f`, and puts the thread's last OS error back as it was.
pub fn preserving_errno<R>(f: impl FnOnce() -> R) -> R {
    core::cfg_select! {
        unix => {
            let saved = errno::errno();
            let _restore = crate::OnExit(|| errno::set_errno(saved));
        }
        windows => {
            // SAFETY: these are the functions' signatures, and they touch only a thread-local word.
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn GetLastError() -> u32;
                safe fn SetLastError(code: u32);
            }
            let saved = GetLastError();
            let _restore = crate::OnExit(|| SetLastError(saved));
        }
        _ => {}
    }
    f()
}
