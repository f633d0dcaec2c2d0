//! These platforms are not bound, so they share the hosted one's CPU.

extern crate std;

use core::cell::Cell;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use super::{Cpu, Platform, begin, end};
use crate::softirq::{self, Handler, Vector};
use crate::{context, platform};

std::thread_local!(static GUARDS: Cell<usize> = const { Cell::new(0) });

/// Its guard counts, and the outermost `MASKING_LEVELS` also take the default mask.
struct OwnGuard<const MASKING_LEVELS: usize>;

// SAFETY: it is never bound.
unsafe impl<const MASKING_LEVELS: usize> Platform for OwnGuard<MASKING_LEVELS> {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Some(|| platform::cpu().unwrap());

    fn disable_preemption() {
        GUARDS.set(GUARDS.get() + 1);
        if GUARDS.get() <= MASKING_LEVELS {
            Self::mask_softirqs();
        }
    }

    unsafe fn enable_preemption() {
        if GUARDS.get() <= MASKING_LEVELS {
            // SAFETY: this level masked them.
            unsafe { Self::unmask_softirqs() }
        }
        GUARDS.set(GUARDS.get() - 1);
    }
}

struct Defaults;

// SAFETY: it is never bound.
unsafe impl Platform for Defaults {
    const THIS_CPU: Option<fn() -> &'static Cpu> = OwnGuard::<0>::THIS_CPU;
}

/// Its guard turns interrupts off.
struct InterruptGuard;

// SAFETY: it is never bound.
unsafe impl Platform for InterruptGuard {
    const THIS_CPU: Option<fn() -> &'static Cpu> = Defaults::THIS_CPU;

    fn disable_preemption() {
        platform::disable_interrupts();
    }

    unsafe fn enable_preemption() {
        // SAFETY: the tests do not nest this guard.
        unsafe { platform::enable_interrupts() }
    }
}

type Hold = (fn(), unsafe fn());

/// Takes every sequence of three masks and guards, and ends them from either end.
fn each_hold_is_one_guard<P: Platform>() {
    let holds: [Hold; 2] = [
        (begin::<P>, end::<P>),
        (P::disable_preemption, P::enable_preemption),
    ];
    for choice in 0..16 {
        let mut nest = [0, 1, 2].map(|bit| holds[choice >> bit & 1]);
        nest.iter().for_each(|(begin, _)| begin());
        assert!(context::softirqs_masked() || choice & 7 == 7, "{choice}");
        if choice >= 8 {
            nest.reverse();
        }
        for (ended, (_, end)) in nest.into_iter().enumerate() {
            assert_eq!(GUARDS.get(), 3 - ended, "{choice}");
            // SAFETY: each undoes its own beginning.
            unsafe { end() }
        }
        assert!(GUARDS.get() == 0 && context::preemptible(), "{choice}");
    }
}

#[test]
fn the_default_mask_comes_with_the_guard() {
    each_hold_is_one_guard::<OwnGuard<0>>();
}

#[test]
fn the_guard_may_be_built_on_the_default_mask() {
    each_hold_is_one_guard::<OwnGuard<1>>();
    each_hold_is_one_guard::<OwnGuard<{ usize::MAX }>>();
}

#[test]
fn the_end_of_a_mask_spends_one_budget_on_a_flood() {
    const FLOOD: Vector = Vector::new(0);
    let stops = || {
        let counters = platform::cpu().unwrap().counters();
        counters.pass_limit_hits + counters.early_stops
    };
    let holds: [Hold; 5] = [
        (begin::<Defaults>, end::<Defaults>),
        (begin::<OwnGuard<0>>, end::<OwnGuard<0>>),
        (begin::<OwnGuard<1>>, end::<OwnGuard<1>>),
        (begin::<OwnGuard<2>>, end::<OwnGuard<2>>),
        (begin::<InterruptGuard>, end::<InterruptGuard>),
    ];
    let floods = AtomicBool::new(false);
    let handler = || {
        if floods.load(Relaxed) {
            softirq::raise(FLOOD);
        }
    };
    for (index, (begin, end)) in holds.into_iter().enumerate() {
        let flood = || {
            let before = stops();
            begin();
            floods.store(true, Relaxed);
            softirq::raise(FLOOD);
            // SAFETY: it undoes that.
            unsafe { end() }
            floods.store(false, Relaxed);
            stops() - before
        };
        let stops = softirq::with_handler(FLOOD, Handler::new(&handler), flood);
        assert_eq!(stops, Ok(1), "{index}");
    }
}

#[test]
fn the_mask_ends_before_a_guard_that_is_built_on_cores() {
    struct OnCoresGuard;

    // SAFETY: it is never bound.
    unsafe impl Platform for OnCoresGuard {
        const THIS_CPU: Option<fn() -> &'static Cpu> = Defaults::THIS_CPU;

        fn disable_preemption() {
            Defaults::disable_preemption();
        }

        unsafe fn enable_preemption() {
            assert!(!context::softirqs_masked(), "the task could migrate here");
            // SAFETY: the caller's promise.
            unsafe { Defaults::enable_preemption() }
        }
    }

    begin::<OnCoresGuard>();
    // SAFETY: it undoes that.
    unsafe { end::<OnCoresGuard>() }
    assert!(context::preemptible());
}

#[test]
fn a_platforms_own_mask_comes_alone() {
    struct OwnMask;

    // SAFETY: it is never bound.
    unsafe impl Platform for OwnMask {
        const THIS_CPU: Option<fn() -> &'static Cpu> = OwnGuard::<0>::THIS_CPU;

        fn mask_softirqs() {
            GUARDS.set(GUARDS.get() + 1);
        }

        unsafe fn unmask_softirqs() {
            GUARDS.set(GUARDS.get() - 1);
        }
    }

    begin::<OwnMask>();
    assert!(GUARDS.get() == 1 && context::preemptible());
    // SAFETY: it undoes that.
    unsafe { end::<OwnMask>() }
    assert!(GUARDS.get() == 0 && context::preemptible());
}
