//! Yields, unwinding, thread exit, and CPUs that come and go.

use kcrypt_core::{
    context, counters, cpu,
    fpu::{self, Policy, SimdUnusable},
    softirq::{self, Handler},
};

use super::{Count, FIRST, on_new_cpu, panics, with_handler};

fn under_each_policy(test: impl Fn(Policy) + Sync) {
    for &policy in Policy::ALL {
        on_new_cpu(|| {
            fpu::set_policy(policy).unwrap();
            test(policy);
            assert!(context::preemptible() && context::interrupts_enabled() && !fpu::in_section());
        });
    }
}

#[test]
fn a_yield_and_the_exit_run_softirqs_with_simd() {
    under_each_policy(|policy| {
        let runs = Count::default();
        let handler = || {
            assert!(!fpu::in_section());
            fpu::with_section(|_| runs.add()).unwrap();
        };
        with_handler(FIRST, handler, || {
            fpu::with_section(|section| {
                softirq::raise(FIRST);
                assert_eq!(runs.get(), 0);
                section.yield_now();
                assert_eq!((runs.get(), fpu::in_section()), (1, true), "{policy}");
                assert_eq!(context::softirqs_masked(), policy == Policy::MaskSoftirqs);
                softirq::raise(FIRST);
            })
            .unwrap();
            assert_eq!(runs.get(), 2, "{policy}");
        });
        let counted = counters::read();
        let held_back = if policy == Policy::MaskSoftirqs { 2 } else { 0 };
        assert_eq!((counted.sections, counted.softirqs_run), (3, 2));
        assert_eq!(
            (counted.raised_in_section, counted.held_back),
            (2, held_back)
        );
    });
}

#[test]
fn a_yield_breaks_no_mask_or_section_that_was_opened_since() {
    let test = || {
        let runs = Count::default();
        let body = |section: fpu::Section<'_>| {
            let try_yield = || {
                softirq::raise(FIRST);
                section.yield_now();
                assert_eq!((runs.get(), fpu::in_section()), (0, true));
            };
            context::with_softirqs_masked(|| {
                try_yield();
                if fpu::with_section(|_| ()).is_ok() {
                    fpu::with_section(|_| try_yield()).unwrap();
                }
                context::with_interrupts_masked(try_yield);
            });
            section.yield_now();
            assert_eq!(runs.get(), 1);
            let _ = fpu::with_section(|inner| {
                softirq::raise(FIRST);
                section.yield_now();
                inner.yield_now();
                assert_eq!(runs.get(), 1);
            });
        };
        with_handler(FIRST, || runs.add(), || fpu::with_section(body).unwrap());
    };
    on_new_cpu(test);
    under_each_policy(|_| test());
}

#[test]
fn a_panic_closes_the_section_and_leaves_softirqs_pending() {
    under_each_policy(|_| {
        let runs = Count::default();
        let body = || {
            assert!(panics(|| fpu::with_section(|_| {
                softirq::raise(FIRST);
                panic!("in a section");
            })));
            assert_eq!((runs.get(), fpu::in_section()), (0, false));
            fpu::with_section(|_| ()).unwrap();
            assert_eq!(runs.get(), 1);
        };
        with_handler(FIRST, || runs.add(), body);
    });
}

#[test]
fn the_token_still_holds_after_a_softirq_panics_in_a_yield() {
    under_each_policy(|policy| {
        let body = |section: fpu::Section<'_>| {
            softirq::raise(FIRST);
            assert!(panics(|| section.yield_now()));
            assert!(fpu::in_section());
            assert_eq!(context::preemptible(), policy == Policy::SaveOnStack);
            // And again as the section ends.
            softirq::raise(FIRST);
        };
        let handler = || panic!("in a softirq");
        with_handler(FIRST, handler, || {
            let reached_the_end = Count::default();
            assert!(panics(|| fpu::with_section(|section| {
                body(section);
                reached_the_end.add();
            })));
            assert_eq!(reached_the_end.get(), 1);
        });
    });
}

#[test]
fn an_offline_cpu_refuses_until_it_is_brought_up() {
    under_each_policy(|policy| {
        // SAFETY: this is a task, outside any section.
        unsafe { cpu::take_offline() };
        assert_eq!(fpu::with_section(|_| ()), Err(SimdUnusable::Offline));
        assert!(!fpu::simd_usable());
        assert_eq!(cpu::features(), cpu::detect());
        // SAFETY: as above, and the OS has set the FPU up.
        unsafe { cpu::bring_online(policy) };
        assert_eq!(fpu::with_section(|_| fpu::policy()), Ok(policy));
    });
}

#[test]
fn a_thread_may_exit_with_work_pending_and_use_sections_as_it_does() {
    static RUNS: Count = Count(std::sync::atomic::AtomicUsize::new(0));
    struct LastWords;
    impl Drop for LastWords {
        fn drop(&mut self) {
            fpu::with_section(|_| ()).unwrap();
            softirq::raise(FIRST);
        }
    }
    thread_local!(static LAST_WORDS: LastWords = const { LastWords });

    on_new_cpu(|| {
        LAST_WORDS.with(|_| ());
        softirq::register(FIRST, Handler::new(&|| RUNS.add())).unwrap();
        softirq::raise(FIRST);
    });
    assert_eq!(RUNS.get(), 1);
    on_new_cpu(|| assert!(!softirq::run_pending()));
    assert_eq!(RUNS.get(), 1);
}

#[test]
fn a_refusal_is_one_byte_and_names_its_cause() {
    assert_eq!(size_of::<Result<(), SimdUnusable>>(), 1);
    let refusal = context::nmi(|| fpu::with_section(|_| ())).unwrap_err();
    assert!(refusal.to_string().contains("NMI"));
}

#[test]
fn captures_are_dropped_once_whether_or_not_the_closure_runs() {
    under_each_policy(|_| {
        let shared = std::rc::Rc::new(());
        let enter = || {
            let (small, large, byte) = (shared.clone(), (shared.clone(), [7u8; 200]), 9u8);
            let words = fpu::with_section(move |_| (drop(small), byte).1);
            let whole = fpu::with_section(move |_| { large }.1[199]);
            assert!(words.is_err() || (words, whole) == (Ok(9), Ok(7)));
        };
        enter();
        context::nmi(enter);
        assert_eq!(std::rc::Rc::strong_count(&shared), 1);
    });
}

/// Captures of whole words, up to 128 bytes, take another way to an out-of-line section.
#[test]
fn captures_of_any_size_and_alignment_arrive_whole() {
    fn check<T: Copy + PartialEq + std::fmt::Debug>(value: T) {
        assert_eq!(fpu::with_section(move |_| value), Ok(value));
    }
    under_each_policy(|_| {
        check(*b"odd");
        check(*b"word and a bit");
        check([0x0102_0304u32, 5, 6]);
        check(std::array::from_fn::<usize, 16, _>(|index| !index));
        check(std::array::from_fn::<usize, 17, _>(|index| !index));
    });
}

#[test]
fn a_new_cpu_shows_as_offline() {
    assert!(format!("{:?}", cpu::Cpu::new()).contains("online: false"));
}
