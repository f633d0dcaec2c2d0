//! An interrupt that raises an encrypting softirq, at each instruction of a request in turn.
//!
//! The OS saves the registers around a signal, so this checks order and counts, not corruption.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![allow(unsafe_code)]

use std::{
    arch::asm,
    ptr,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use aes::{Aes128, cipher::KeyInit};
use kcrypt::{AesXts, Error};
use kcrypt_core::{
    counters,
    fpu::{self, Policy},
    signal,
    softirq::{self, Handler, SoftirqLock, Vector},
};

const TRAP_FLAG: i64 = 1 << 8;
const INTERRUPT: i32 = libc::SIGUSR1;
const RECEIVE: Vector = Vector::new(3);
const KEY: [u8; 32] = *b"sixteen for data, as many: tweak";
const TWEAK: [u8; 16] = [9; 16];
const PLAINTEXT: Text = [0x5a; 48];

type Text = [u8; 48];

/// Instructions left until the interrupt.
static COUNTDOWN: AtomicUsize = AtomicUsize::new(0);
/// The test's own evidence that a section is open, independent of core.
static MARKED: AtomicBool = AtomicBool::new(false);

extern "C" fn on_step(_: i32, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    if COUNTDOWN.fetch_sub(1, SeqCst) == 1 {
        // SAFETY: the kernel passes a valid context. The signal is blocked until this handler
        // returns, so it arrives at the instruction that was stepped to.
        unsafe {
            (*context).uc_mcontext.gregs[libc::REG_EFL as usize] &= !TRAP_FLAG;
            libc::raise(INTERRUPT);
        }
    }
}

fn catch_steps() {
    // SAFETY: zeros are a valid `sigaction`, and the handler is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_step as extern "C" fn(_, _, _) as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaddset(&mut action.sa_mask, INTERRUPT);
        assert_eq!(libc::sigaction(libc::SIGTRAP, &action, ptr::null_mut()), 0);
    }
}

/// Runs `f` with an interrupt after `steps` instructions, and tells whether it lasted that long.
fn interrupt_after(steps: usize, f: impl FnOnce()) -> bool {
    COUNTDOWN.store(steps, SeqCst);
    // SAFETY: only the trap flag changes, and `on_step` takes the traps.
    unsafe { asm!("pushfq", "or qword ptr [rsp], {}", "popfq", const TRAP_FLAG) };
    f();
    // SAFETY: as above.
    unsafe { asm!("pushfq", "and qword ptr [rsp], {}", "popfq", const !TRAP_FLAG) };
    COUNTDOWN.load(SeqCst) == 0
}

/// What the softirq found.
#[derive(Debug)]
struct Visit {
    nested: bool,
    marked: bool,
    result: Result<Text, Error>,
}

fn sweep(xts: &AesXts, policy: Policy, request: &dyn Fn(&mut Text)) {
    let mut expected = PLAINTEXT;
    let [data, tweak] = [&KEY[..16], &KEY[16..]].map(|key| Aes128::new_from_slice(key).unwrap());
    xts_mode::Xts128::new(data, tweak).encrypt_sector(&mut expected, TWEAK.into());

    let visit = SoftirqLock::new(None);
    let receive = || {
        let (nested, marked, mut text) = (fpu::in_section(), MARKED.load(SeqCst), PLAINTEXT);
        let result = xts.encrypt(&TWEAK, &mut text).map(|()| text);
        visit.with(|visit| {
            *visit = Some(Visit {
                nested,
                marked,
                result,
            })
        });
    };
    let each_instruction = || {
        let mut collisions = 0;
        for step in 1.. {
            let (before, mut text) = (counters::read(), PLAINTEXT);
            if !interrupt_after(step, || request(&mut text)) {
                break;
            }
            // Read first: ending the lock's mask would run a softirq that had been left behind.
            let counted = counters::read().since(&before);
            assert_eq!(
                counted.softirqs_run, 1,
                "{policy}, step {step}: the softirq was lost"
            );
            let visit = visit.with(Option::take).unwrap();
            let place = format!("{policy}, step {step}: {visit:?}, {counted:?}");
            let nested = u64::from(visit.nested);
            let (saves, refusals, held_back) = match policy {
                Policy::MaskSoftirqs => (0, 0, counted.raised_in_section),
                Policy::PreemptOnly => (0, nested, 0),
                Policy::NestedSave => (nested, 0, 0),
                _ => (2, 0, 0),
            };
            assert_eq!(text, expected, "{place}");
            assert!(visit.nested || !visit.marked, "{place}");
            assert_eq!(nested, counted.raised_in_section - held_back, "{place}");
            assert_eq!(
                visit.result.ok(),
                (refusals == 0).then_some(expected),
                "{place}"
            );
            let counts = [
                counted.sections,
                counted.state_saves,
                counted.refusals,
                counted.held_back,
            ];
            assert_eq!(
                counts,
                [2 - refusals, saves, refusals, held_back],
                "{place}"
            );
            collisions += counted.raised_in_section;
        }
        collisions
    };
    // SAFETY: both handlers use only kcrypt, atomics and the softirq lock.
    let collisions = unsafe {
        softirq::with_handler(RECEIVE, Handler::signal_safe(&receive), || {
            signal::with_hardirq(INTERRUPT, &|| softirq::raise(RECEIVE), each_instruction)
        })
    };
    let collisions = collisions.unwrap().unwrap();
    println!("{policy}: {collisions} interrupts inside the section");
    assert!(collisions >= 30, "{policy}: the request was not stepped");
}

#[test]
fn an_interrupt_at_each_instruction_under_each_policy() {
    let xts = AesXts::new(&KEY).unwrap();
    if xts.driver().requires().is_empty() {
        // The generic driver opens no section.
        return assert!(!is_x86_feature_detected!("aes"));
    }
    catch_steps();
    for &policy in Policy::ALL {
        fpu::set_policy(policy).unwrap();
        sweep(&xts, policy, &|text| xts.encrypt(&TWEAK, text).unwrap());
    }
    // Once more where it matters most, with a marker and a yield.
    fpu::set_policy(Policy::MaskSoftirqs).unwrap();
    sweep(&xts, Policy::MaskSoftirqs, &|text| {
        let held = |section: fpu::Section<'_>| {
            MARKED.store(true, SeqCst);
            xts.within(&section).encrypt(&TWEAK, text).unwrap();
            MARKED.store(false, SeqCst);
            section.yield_now();
        };
        fpu::with_section(held).unwrap();
    });
}
