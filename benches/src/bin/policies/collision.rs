//! A softirq that wants to seal a packet while a task's section is open.
#![allow(unsafe_code)]

use anyhow::Result;
use kcrypt::Buffers;
use kcrypt::kcrypt_core::fpu::{Policy, with_section};
use kcrypt::kcrypt_core::softirq::{self, Handler, SoftirqLock, Vector};
use kcrypt::kcrypt_core::{context, counters};
use kcrypt::registry::{Aead, Kind, Registry};
use kcrypt_bench::data::{self, AAD, NONCE};
use kcrypt_bench::table::{Table, figure};
use kcrypt_bench::timer::{self, Case, Group};
use kcrypt_legacy::{
    Cryptd, GENERIC_AES_IS_SCALAR, Request, ScalarFallback, SimdHelper, Submitted, Waiter,
};

use crate::under;

const VECTOR: Vector = Vector::new(0);
const LENGTHS: [usize; 2] = [64, 1420];

pub fn run(rounds: usize) -> Result<Table> {
    let key = &data::key(0, 32);
    let descriptor = Registry::builtin().find(Kind::Aead, "gcm(aes)")?;
    let (cryptd, gcm) = (Cryptd::start()?, descriptor.aead(key)?);
    let (gcm, scalar) = (&*gcm, &ScalarFallback::aead(descriptor, key)?);
    let helper = &SimdHelper::new(descriptor, key, &cryptd)?;
    let fallback = match GENERIC_AES_IS_SCALAR {
        true => "`PreemptOnly`, scalar fallback",
        false => "`PreemptOnly`, generic driver (not scalar in this build)",
    };
    let cases = |len| {
        [
            (
                "No section open",
                Policy::MaskSoftirqs,
                synchronous(gcm, len, interrupt),
            ),
            (
                "`MaskSoftirqs`",
                Policy::MaskSoftirqs,
                synchronous(gcm, len, collide),
            ),
            (
                "`NestedSave`",
                Policy::NestedSave,
                synchronous(gcm, len, collide),
            ),
            (
                "`SaveOnStack`",
                Policy::SaveOnStack,
                synchronous(gcm, len, collide),
            ),
            (
                fallback,
                Policy::PreemptOnly,
                synchronous(scalar, len, collide),
            ),
            (
                "`PreemptOnly`, cryptd",
                Policy::PreemptOnly,
                deferred(helper, len),
            ),
        ]
    };
    let groups = LENGTHS.map(|len| {
        Group::of(
            cases(len)
                .map(|(_, policy, case)| under(policy, case))
                .into(),
        )
    });
    let times = timer::run_all(groups.into(), rounds);
    assert!(scalar.fallbacks() > 0, "the requests did not collide");

    let mut table = Table::new(["Interrupt to sealed packet, ns", "64 bytes", "1420 bytes"]);
    for (case, (label, ..)) in cases(0).into_iter().enumerate() {
        table.row([label.into(), figure(times[0][case]), figure(times[1][case])]);
    }
    Ok(table)
}

/// What a device's interrupt does, without the cost of a signal.
fn interrupt() {
    // SAFETY: interrupts are on, and there is no device to acknowledge.
    unsafe { context::hardirq(|| softirq::raise(VECTOR)) };
}

fn collide() {
    with_section(|_| interrupt()).unwrap();
}

fn request(len: usize) -> Box<Request> {
    let mut request = Request::new();
    (request.iv, request.aad) = (NONCE.into(), AAD.into());
    (request.text, request.tag) = (vec![0; len], vec![0; 16]);
    request
}

/// Repeats `task`, each run of which must lead to one run of `softirq`.
fn repeat(repetitions: u64, softirq: impl Fn() + Sync, task: impl Fn()) {
    let before = counters::read();
    // SAFETY: no signal is taken as an interrupt here, so the handler never runs from one.
    let handler = unsafe { Handler::signal_safe(&softirq) };
    softirq::with_handler(VECTOR, handler, || (0..repetitions).for_each(|_| task())).unwrap();
    assert_eq!(counters::read().since(&before).softirqs_run, repetitions);
}

fn synchronous(gcm: &dyn Aead, len: usize, task: fn()) -> Case<'_> {
    let request = SoftirqLock::new(request(len));
    Box::new(move |repetitions| {
        let seal = |request: &mut Box<Request>| {
            let Request { text, tag, .. } = &mut **request;
            gcm.seal(&NONCE, &[AAD], Buffers::in_place(text), tag)
                .unwrap();
        };
        repeat(repetitions, || request.with(seal), task);
    })
}

/// The time runs until the task has the request back from the worker thread.
fn deferred(helper: &SimdHelper, len: usize) -> Case<'_> {
    let (slot, waiter) = (SoftirqLock::new(Some(request(len))), Waiter::new());
    Box::new(move |repetitions| {
        let completion = waiter.completion();
        let submit = || {
            let answer = helper.submit(slot.with(Option::take).unwrap(), completion);
            assert!(matches!(answer, Submitted::InProgress));
        };
        repeat(repetitions, submit, || {
            collide();
            let request = waiter.wait(Submitted::InProgress);
            request.result().unwrap();
            slot.with(|slot| *slot = Some(request));
        });
    })
}
