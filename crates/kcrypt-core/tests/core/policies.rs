//! Every policy against every context and mask state.

use std::sync::Mutex;

use kcrypt_core::{
    context::{self, Context},
    counters,
    fpu::{self, EntryCost, Policy, SimdUnusable},
    softirq::{self, Handler},
};

use super::{FIRST, on_new_cpu};

#[derive(Clone, Copy, Debug)]
enum Step {
    NoPreempt,
    NoSoftirq,
    NoIrq,
    Section,
    Softirq,
    Hardirq,
    Nmi,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Free,
    Moves,
    Full,
    No(SimdUnusable),
    /// The softirq on the way did not run at once.
    Waits,
    /// A section on the way was refused.
    Cut,
}

use {Outcome::*, Step::*};

const BUSY: Outcome = No(SimdUnusable::Busy);
const IRQ: Outcome = No(SimdUnusable::Hardirq);
const NMI: Outcome = No(SimdUnusable::Nmi);

/// How the CPU got here, and what a new section meets under each of `Policy::ALL`.
#[rustfmt::skip]
const TABLE: &[(&[Step], [Outcome; 4])] = &[
    (&[],                                     [Free,  Free,  Free,  Moves]),
    (&[NoPreempt],                            [Free,  Free,  Free,  Moves]),
    (&[NoSoftirq],                            [Free,  Free,  Free,  Moves]),
    (&[NoIrq],                                [Free,  Free,  Free,  Moves]),
    (&[NoIrq, NoSoftirq, NoPreempt],          [Free,  Free,  Free,  Moves]),
    (&[Section],                              [BUSY,  BUSY,  Full,  Moves]),
    (&[NoIrq, Section],                       [BUSY,  BUSY,  Full,  Moves]),
    (&[Section, Section],                     [Cut,   Cut,   BUSY,  Moves]),

    (&[Softirq],                              [Free,  Free,  Free,  Moves]),
    (&[NoPreempt, Softirq],                   [Free,  Free,  Free,  Moves]),
    (&[NoSoftirq, Softirq],                   [Waits, Waits, Waits, Waits]),
    (&[NoIrq, Softirq],                       [Waits, Waits, Waits, Waits]),
    (&[Softirq, NoSoftirq],                   [Free,  Free,  Free,  Moves]),
    (&[Softirq, NoIrq],                       [Free,  Free,  Free,  Moves]),
    (&[Section, Softirq],                     [Waits, BUSY,  Full,  Moves]),
    (&[Section, Section, Softirq],            [Cut,   Cut,   Waits, Moves]),
    (&[Softirq, Section],                     [BUSY,  BUSY,  Full,  Moves]),
    (&[Section, Softirq, Section],            [Waits, Cut,   BUSY,  Moves]),
    (&[Hardirq, Softirq],                     [Waits, Waits, Waits, Waits]),

    (&[Hardirq],                              [Free,  Free,  Free,  Moves]),
    (&[NoPreempt, Hardirq],                   [Free,  Free,  Free,  Moves]),
    (&[NoSoftirq, Hardirq],                   [IRQ,   IRQ,   IRQ,   Moves]),
    (&[Softirq, Hardirq],                     [IRQ,   IRQ,   IRQ,   Moves]),
    (&[Section, Hardirq],                     [BUSY,  BUSY,  Full,  Moves]),
    (&[NoSoftirq, Section, Hardirq],          [BUSY,  BUSY,  IRQ,   Moves]),
    (&[Softirq, Section, Hardirq],            [BUSY,  BUSY,  IRQ,   Moves]),
    (&[Section, Softirq, Hardirq],            [Waits, BUSY,  IRQ,   Moves]),
    (&[Hardirq, Section],                     [BUSY,  BUSY,  Full,  Moves]),
    (&[Section, Hardirq, Section],            [Cut,   Cut,   BUSY,  Moves]),

    (&[Nmi],                                  [NMI,   NMI,   NMI,   Moves]),
    (&[NoPreempt, Nmi],                       [NMI,   NMI,   NMI,   Moves]),
    (&[NoSoftirq, Nmi],                       [NMI,   NMI,   NMI,   Moves]),
    (&[NoIrq, Nmi],                           [NMI,   NMI,   NMI,   Moves]),
    (&[Section, Nmi],                         [NMI,   NMI,   NMI,   Moves]),
    (&[Softirq, Nmi],                         [NMI,   NMI,   NMI,   Moves]),
    (&[Hardirq, Nmi],                         [NMI,   NMI,   NMI,   Moves]),
    (&[Section, Softirq, Section, Hardirq, Section, Nmi], [Waits, Cut, Cut, Moves]),
];

fn follow(steps: &[Step], context: Context) -> Outcome {
    assert_eq!(context::current(), context);
    let Some((step, rest)) = steps.split_first() else {
        return enter();
    };
    let next = || follow(rest, context);
    match step {
        NoPreempt => context::with_preemption_masked(next),
        NoSoftirq => context::with_softirqs_masked(next),
        NoIrq => context::with_interrupts_masked(next),
        Section => fpu::with_section(|_| next()).unwrap_or(Cut),
        // SAFETY: no row takes a hardirq with interrupts off.
        Hardirq => unsafe { context::hardirq(|| follow(rest, Context::Hardirq)) },
        Nmi => context::nmi(|| follow(rest, Context::Nmi)),
        Softirq => {
            let outcome = Mutex::new(Waits);
            let handler = || *outcome.lock().unwrap() = follow(rest, Context::Softirq);
            softirq::with_handler(FIRST, Handler::new(&handler), || softirq::raise(FIRST)).unwrap();
            outcome.into_inner().unwrap()
        }
    }
}

/// Opens a section, and checks that the queries and the counters agree with what happened.
fn enter() -> Outcome {
    let (cost, usable, before) = (fpu::entry_cost(), fpu::simd_usable(), counters::read());
    let entered = fpu::with_section(|_| assert!(fpu::in_section()));
    let counted = counters::read().since(&before);
    let (outcome, expected) = match (entered, cost) {
        (Err(cause), EntryCost::Unusable) => (No(cause), [0, 0, 1]),
        (Ok(()), EntryCost::Free) => (Free, [1, 0, 0]),
        (Ok(()), EntryCost::Moves) => (Moves, [1, 1, 0]),
        (Ok(()), EntryCost::FullSave) => (Full, [1, 1, 0]),
        other => panic!("the cost was not foretold: {other:?}"),
    };
    assert_eq!(
        [counted.sections, counted.state_saves, counted.refusals],
        expected
    );
    assert_eq!(usable, entered.is_ok());
    outcome
}

#[test]
fn every_policy_in_every_context_and_mask_state() {
    for (steps, outcomes) in TABLE {
        for (&policy, &expected) in Policy::ALL.iter().zip(outcomes) {
            fpu::set_policy(policy).unwrap();
            assert_eq!(
                follow(steps, Context::Task),
                expected,
                "{policy}, {steps:?}"
            );
            assert!(context::preemptible() && context::interrupts_enabled() && !fpu::in_section());
        }
    }
}

#[test]
fn a_thread_that_never_chose_a_policy_saves_instead_of_refusing() {
    let cases: [(&[Step], Outcome); 6] = [
        (&[], Free),
        (&[Section, Section, Section], Moves),
        (&[Softirq, Section], Moves),
        (&[Section, Softirq], Waits),
        (&[Section, Hardirq], BUSY),
        (&[Section, Nmi], NMI),
    ];
    on_new_cpu(|| {
        for (steps, expected) in cases {
            assert_eq!(follow(steps, Context::Task), expected, "{steps:?}");
        }
        assert_eq!(fpu::set_policy(fpu::policy()), Ok(Policy::MaskSoftirqs));
        assert_eq!(follow(&[Section], Context::Task), BUSY);
    });
}

#[test]
fn the_stack_that_a_section_needs_is_foretold() {
    let area = core::cfg_select! {
        miri => 0,
        target_arch = "x86_64" => 2112,
        target_arch = "aarch64" => 512,
        _ => 0,
    };
    on_new_cpu(|| assert_eq!(fpu::save_area_on_stack(), area));
    for &policy in Policy::ALL {
        fpu::set_policy(policy).unwrap();
        let on_stack = policy == Policy::SaveOnStack;
        let expected = if on_stack { area } else { 0 };
        assert_eq!(fpu::save_area_on_stack(), expected, "{policy}");
    }
}

#[test]
fn only_save_on_stack_is_preemptible() {
    for &policy in Policy::ALL {
        fpu::set_policy(policy).unwrap();
        let preemptible = fpu::with_section(|_| context::preemptible());
        assert_eq!(preemptible, Ok(policy == Policy::SaveOnStack), "{policy}");
    }
}

#[test]
fn the_policy_belongs_to_one_cpu_and_changes_only_in_a_task_outside_sections() {
    use fpu::PolicyError::{InSection, NotInTask};
    let change = || fpu::set_policy(Policy::MaskSoftirqs);
    for &policy in Policy::ALL {
        fpu::set_policy(policy).unwrap();
        assert_eq!(fpu::with_section(|_| change()), Ok(Err(InSection)));
        assert_eq!(context::nmi(change), Err(NotInTask));
        on_new_cpu(|| assert_eq!(fpu::policy(), Policy::MaskSoftirqs));
        assert_eq!(change(), Ok(policy));
    }
}
