//! Vectors, the lock and the handlers' contract.

use kcrypt_core::{
    context,
    softirq::{self, Handler, RegisterError, SoftirqLock, Vector},
};

use super::{Count, FIRST, SECOND, panics, with_handler};

#[test]
fn lower_vectors_run_first_and_raises_merge() {
    let order = SoftirqLock::new(Vec::new());
    let note = |vector| order.with(|order| order.push(vector));
    with_handler(
        FIRST,
        || note(FIRST),
        || {
            with_handler(
                SECOND,
                || note(SECOND),
                || {
                    [SECOND, FIRST, SECOND].into_iter().for_each(softirq::raise);
                },
            );
        },
    );
    assert_eq!(order.into_inner(), [FIRST, SECOND]);
}

#[test]
fn softirqs_run_as_the_outermost_mask_ends() {
    let runs = Count::default();
    let handler = || {
        assert!(context::interrupts_enabled() && !context::preemptible());
        runs.add();
    };
    with_handler(FIRST, handler, || {
        context::with_interrupts_masked(|| {
            context::with_softirqs_masked(|| softirq::raise(FIRST));
            context::with_interrupts_masked(|| ());
            assert!(softirq::run_pending());
        });
        assert_eq!(runs.get(), 1);
        context::with_softirqs_masked(|| {
            context::with_softirqs_masked(|| softirq::raise(FIRST));
            assert_eq!(runs.get(), 1);
        });
        assert_eq!(runs.get(), 2);
    });
}

#[test]
fn a_vector_has_one_handler_and_none_after_its_scope() {
    let runs = Count::default();
    context::with_softirqs_masked(|| {
        with_handler(
            FIRST,
            || runs.add(),
            || {
                let again = softirq::register(FIRST, Handler::new(&|| ()));
                assert_eq!(again, Err(RegisterError::InUse(FIRST)));
                softirq::raise(FIRST);
            },
        );
    });
    assert!(panics(|| with_handler(
        FIRST,
        || runs.add(),
        || panic!("in the scope")
    )));
    softirq::raise(FIRST);
    assert!(!softirq::pending());
    assert_eq!(runs.get(), 0);
}

#[test]
fn a_panicking_handler_loses_no_other_vector() {
    let runs = Count::default();
    with_handler(
        FIRST,
        || panic!("in a softirq"),
        || {
            with_handler(
                SECOND,
                || runs.add(),
                || {
                    [FIRST, SECOND].into_iter().for_each(softirq::raise);
                    assert!(panics(softirq::run_pending));
                    assert!(context::preemptible() && context::interrupts_enabled());
                    assert!(!softirq::run_pending());
                    assert_eq!(runs.get(), 1);
                },
            );
        },
    );
}

#[test]
fn the_lock_keeps_softirqs_and_other_cpus_out() {
    let total = SoftirqLock::new(0);
    let add = || total.with(|total| *total = std::hint::black_box(*total) + 1);
    let cpu = || {
        with_handler(FIRST, add, || {
            for _ in 0..5000 {
                total.with(|_| {
                    softirq::raise(FIRST);
                    assert!(softirq::run_pending());
                });
            }
        });
    };
    std::thread::scope(|scope| drop([scope.spawn(cpu), scope.spawn(cpu)]));
    assert_eq!(total.into_inner(), 10_000);
}

#[test]
fn taking_the_lock_twice_panics_and_frees_it() {
    let lock = SoftirqLock::new(7);
    assert!(panics(|| lock.with(|_| lock.with(|_| ()))));
    assert_eq!(lock.with(|value| *value), 7);
}

#[test]
fn the_last_vector_works_and_there_is_none_beyond() {
    let (last, runs) = (Vector::new(15), Count::default());
    with_handler(last, || runs.add(), || softirq::raise(last));
    assert_eq!(runs.get(), 1);
    assert!(panics(|| Vector::new(16)));
}
