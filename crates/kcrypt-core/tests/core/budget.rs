//! The limits on one run of softirqs.

use kcrypt_core::{counters, softirq};

use super::{Count, FIRST, with_handler};

/// Wants `wanted` quick passes, and tells how many one run makes, whether it leaves work, and how
/// often it hits the pass limit.
fn one_quick_run(wanted: usize) -> (u64, bool, u64) {
    let attempt = || {
        let runs = Count::default();
        let handler = || {
            runs.add();
            if runs.get() < wanted {
                softirq::raise(FIRST);
            }
        };
        let outcome = with_handler(FIRST, handler, || {
            let before = counters::read();
            softirq::raise(FIRST);
            (softirq::run_pending(), counters::read().since(&before))
        });
        assert_eq!(runs.get(), wanted, "the rest runs later");
        outcome
    };
    // A run in which the OS switched the thread out may have met the time limit first.
    let undisturbed = (0..1000)
        .map(|_| attempt())
        .find(|run| run.1.early_stops == 0);
    let (work_left, counted) = undisturbed.expect("every run stopped early");
    (counted.softirqs_run, work_left, counted.pass_limit_hits)
}

#[test]
fn work_beyond_the_pass_limit_runs_later() {
    assert_eq!(one_quick_run(10), (10, false, 0));
    assert_eq!(one_quick_run(11), (10, true, 1));
}

#[cfg(all(any(unix, windows), not(miri)))]
mod with_a_clock {
    use kcrypt_core::{context, fpu};

    use super::*;
    use crate::SECOND;

    /// A handler that outlasts the time limit, and then raises `vector`.
    fn slow(runs: &Count, vector: softirq::Vector) -> impl Fn() + Sync {
        move || {
            runs.add();
            std::thread::sleep(softirq::TIME_LIMIT * 3 / 2);
            softirq::raise(vector);
        }
    }

    #[test]
    fn a_slow_handler_gets_one_pass_wherever_softirqs_run() {
        let runs = Count::default();
        with_handler(FIRST, slow(&runs, FIRST), || {
            softirq::raise(FIRST);
            assert!(softirq::run_pending());
            assert_eq!(runs.get(), 1);
            context::with_softirqs_masked(|| ());
            assert_eq!(runs.get(), 2);
            fpu::with_section(|section| (0..3).for_each(|_| section.yield_now())).unwrap();
            assert_eq!(runs.get(), 6);
            let counted = counters::read();
            assert_eq!((counted.early_stops, counted.pass_limit_hits), (6, 0));
        });
    }

    #[test]
    fn a_pass_that_has_begun_reaches_every_vector() {
        let (slow_runs, runs) = (Count::default(), Count::default());
        let body = || {
            [FIRST, SECOND].into_iter().for_each(softirq::raise);
            softirq::run_pending();
            assert_eq!((slow_runs.get(), runs.get()), (1, 1));
        };
        with_handler(FIRST, slow(&slow_runs, FIRST), || {
            with_handler(SECOND, || runs.add(), body)
        });
    }

    #[test]
    fn the_end_of_a_scope_drops_no_work_for_want_of_time() {
        let runs = Count::default();
        with_handler(FIRST, slow(&runs, FIRST), || softirq::raise(FIRST));
        assert_eq!(runs.get(), softirq::PASS_LIMIT);
    }

    #[test]
    fn the_end_of_a_scope_gives_other_vectors_no_more_time() {
        let runs = Count::default();
        with_handler(FIRST, slow(&runs, FIRST), || {
            with_handler(SECOND, || (), || softirq::raise(FIRST));
            assert_eq!(runs.get(), 1);
        });
    }
}
