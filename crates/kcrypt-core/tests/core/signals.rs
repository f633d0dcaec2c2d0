//! Signals as hardirqs and NMIs.

use errno::{Errno, errno, set_errno};
use kcrypt_core::{
    context::{self, Context},
    fpu, signal,
    softirq::{self, Handler},
};
use libc::{SIGUSR1, SIGUSR2};

use super::{Count, FIRST, SECOND, on_new_cpu, with_handler};

/// The handler has run by the time this returns, unless something holds it back.
fn send(signal: i32) {
    // SAFETY: `raise` has no preconditions.
    assert_eq!(unsafe { libc::raise(signal) }, 0);
}

fn with_interrupt(hardirq: impl Fn() + Sync, softirq: impl Fn() + Sync, body: impl FnOnce()) {
    // SAFETY: these tests' signals arrive only inside `send`, where any code is safe to run.
    unsafe {
        let body = || signal::with_hardirq(SIGUSR1, &hardirq, body).unwrap();
        softirq::with_handler(FIRST, Handler::signal_safe(&softirq), body).unwrap();
    }
}

#[test]
fn a_softirq_runs_at_interrupt_exit_or_else_at_section_exit() {
    let runs = Count::default();
    let hardirq = || {
        assert_eq!(
            (context::current(), context::interrupts_enabled()),
            (Context::Hardirq, false)
        );
        softirq::raise(FIRST);
    };
    with_interrupt(
        hardirq,
        || fpu::with_section(|_| runs.add()).unwrap(),
        || {
            send(SIGUSR1);
            assert_eq!(runs.get(), 1);
            let inside = fpu::with_section(|_| {
                send(SIGUSR1);
                runs.get()
            });
            assert_eq!((inside, runs.get()), (Ok(1), 2));
        },
    );
}

#[test]
fn a_masked_signal_is_replayed_and_an_nmi_is_not_held() {
    let (hardirqs, nmis) = (Count::default(), Count::default());
    let nmi = || {
        assert_eq!(context::current(), Context::Nmi);
        nmis.add();
    };
    let masked = || {
        [SIGUSR1, SIGUSR2, SIGUSR1].into_iter().for_each(send);
        assert_eq!((hardirqs.get(), nmis.get()), (0, 1));
    };
    with_interrupt(
        || hardirqs.add(),
        || (),
        || {
            // SAFETY: as in `with_interrupt`.
            unsafe { signal::with_nmi(SIGUSR2, &nmi, || context::with_interrupts_masked(masked)) }
                .unwrap();
            assert_eq!(hardirqs.get(), 1);
        },
    );
    send(SIGUSR1);
    assert_eq!(hardirqs.get(), 1);
}

#[test]
fn the_same_signal_interrupts_the_softirq_that_it_raised() {
    let (hardirqs, seen) = (Count::default(), Count::default());
    let hardirq = || {
        hardirqs.add();
        if hardirqs.get() == 1 {
            softirq::raise(FIRST);
        }
    };
    let handler = || {
        send(SIGUSR1);
        (0..hardirqs.get()).for_each(|_| seen.add());
    };
    with_interrupt(hardirq, handler, || send(SIGUSR1));
    assert_eq!(seen.get(), 2);
}

#[test]
fn a_safely_registered_handler_never_runs_from_a_signal() {
    let runs = Count::default();
    let hardirq = || [FIRST, SECOND].into_iter().for_each(softirq::raise);
    with_handler(
        SECOND,
        || runs.add(),
        || {
            with_interrupt(
                hardirq,
                || fpu::with_section(|_| ()).unwrap(),
                || {
                    send(SIGUSR1);
                    assert_eq!(runs.get(), 0);
                    softirq::run_pending();
                    assert_eq!(runs.get(), 1);
                },
            );
        },
    );
}

#[test]
fn errno_survives_hardirqs_and_softirqs() {
    let spoil = || set_errno(Errno(libc::EDOM));
    with_interrupt(spoil, spoil, || {
        context::with_interrupts_masked(|| {
            send(SIGUSR1);
            set_errno(Errno(libc::ERANGE));
        });
        assert_eq!(errno(), Errno(libc::ERANGE));
        fpu::with_section(|_| softirq::raise(FIRST)).unwrap();
        assert_eq!(errno(), Errno(libc::ERANGE));
    });
}

#[test]
fn a_signal_that_cannot_be_caught_is_an_error() {
    // SAFETY: nothing is installed.
    let result = unsafe { signal::with_hardirq(libc::SIGKILL, &|| (), || ()) };
    assert_eq!(result.unwrap_err().raw_os_error(), Some(libc::EINVAL));
}

#[test]
fn a_foreign_signal_handler_is_not_refused_inside_a_section() {
    static ENTERED: Count = Count(std::sync::atomic::AtomicUsize::new(0));
    extern "C" fn foreign(_: i32) {
        let _ = fpu::with_section(|_| ENTERED.add());
    }
    // SAFETY: the handler is async-signal-safe, and no other test uses this signal.
    unsafe { libc::signal(libc::SIGURG, foreign as extern "C" fn(i32) as usize) };
    on_new_cpu(|| fpu::with_section(|_| send(libc::SIGURG)).unwrap());
    assert_eq!(ENTERED.get(), 1);
}

#[test]
fn the_innermost_handler_takes_a_signal_and_then_the_outer_one_again() {
    let (outer, inner) = (Count::default(), Count::default());
    let body = || {
        // SAFETY: as in `with_interrupt`.
        unsafe { signal::with_hardirq(SIGUSR1, &|| inner.add(), || send(SIGUSR1)) }.unwrap();
        on_new_cpu(|| send(SIGUSR1));
        assert_eq!((outer.get(), inner.get()), (0, 1));
        send(SIGUSR1);
    };
    with_interrupt(|| outer.add(), || (), body);
    assert_eq!((outer.get(), inner.get()), (1, 1));
}
