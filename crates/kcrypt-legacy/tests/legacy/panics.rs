//! Users' code runs on cryptd's thread. Wherever it panics, every request still completes.

use std::mem::MaybeUninit;
use std::panic::panic_any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kcrypt::registry::{Descriptor, DriverKey, Kind, Skcipher};
use kcrypt::{Buffers, Error, Flags};
use kcrypt_legacy::{Completion, Cryptd, Direction, Event, SimdHelper, Submitted, Waiter};

use crate::support::*;

/// Counts its drop, and then panics.
#[derive(Default)]
struct PanicsWhenDropped(Arc<AtomicUsize>);

impl Drop for PanicsWhenDropped {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
        panic!("on purpose");
    }
}

/// A panic's payload whose drop panics with another like it, without end.
struct EndlessPayload;

impl Drop for EndlessPayload {
    fn drop(&mut self) {
        panic_any(Self);
    }
}

fn completion_that_owns(value: impl Send + Sync + 'static) -> Completion {
    Completion::new(move |_| _ = &value)
}

/// Encrypting works, decrypting panics, and the drop panics.
struct FaultyKey(#[expect(dead_code, reason = "only dropped")] PanicsWhenDropped);

impl DriverKey for FaultyKey {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: &'static Descriptor,
        _: &[u8],
    ) -> Result<&'s mut Self, Error> {
        Ok(slot.write(Self(PanicsWhenDropped::default())))
    }
}

impl Skcipher for FaultyKey {
    fn encrypt(&self, _: &mut [u8], _: Buffers<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn decrypt(&self, _: &mut [u8], _: Buffers<'_>) -> Result<(), Error> {
        panic_any(EndlessPayload)
    }
}

fn faulty_key(cryptd: &Cryptd) -> SimdHelper {
    let model = best(Kind::Skcipher, "ecb(aes)");
    let driver = model.driver().with_flags(Flags::INTERNAL);
    let descriptor = Descriptor::of_skcipher::<FaultyKey>(driver, model.sizes());
    SimdHelper::new(Box::leak(Box::new(descriptor)), &[0; 16], cryptd).unwrap()
}

/// Leaves cryptd as the last owner of the key and the completion.
#[track_caller]
fn hand_over(helper: SimdHelper, completion: Completion) {
    let mut request = packet(1);
    request.iv.clear();
    let answer = in_collision(|| helper.submit(request, &completion));
    assert!(matches!(answer, Submitted::InProgress), "{answer:?}");
}

/// Checks that a request completes behind those that `queue_faults` submits to a stalled worker.
#[track_caller]
fn assert_survives(queue_faults: impl FnOnce(&Cryptd)) {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let stalled = stall(&helper);
    queue_faults(&cryptd);
    let answer = in_collision(|| helper.submit(packet(2), &completion));
    assert!(matches!(answer, Submitted::InProgress), "{answer:?}");
    drop(stalled);
    cryptd.shut_down();
    assert_eq!(Vec::from_iter(seen.try_iter()), [Seen::Done(2)]);
}

#[test]
fn a_completion_panics() {
    assert_survives(|cryptd| hand_over(gcm(cryptd), Completion::new(|_| panic!("on purpose"))));
}

#[test]
fn a_completions_drop_panics() {
    let drops = Arc::<AtomicUsize>::default();
    let completion = completion_that_owns(PanicsWhenDropped(drops.clone()));
    assert_survives(|cryptd| hand_over(gcm(cryptd), completion));
    assert_eq!(drops.load(Relaxed), 1);
}

#[test]
fn a_payloads_drop_panics() {
    let drops = Arc::<AtomicUsize>::default();
    let counted = drops.clone();
    let completion = Completion::new(move |_| panic_any(PanicsWhenDropped(counted.clone())));
    assert_survives(|cryptd| hand_over(gcm(cryptd), completion));
    assert_eq!(drops.load(Relaxed), 1);
}

#[test]
fn every_payloads_drop_panics() {
    let in_the_call = Completion::new(|_| panic_any(EndlessPayload));
    for completion in [in_the_call, completion_that_owns(EndlessPayload)] {
        assert_survives(|cryptd| hand_over(gcm(cryptd), completion));
    }
}

#[test]
fn a_keys_drop_panics() {
    assert_survives(|cryptd| hand_over(faulty_key(cryptd), Completion::new(|_| ())));
}

/// If the second drop ran while the first was unwinding, the process would abort.
#[test]
fn the_drops_of_a_key_and_its_completion_both_panic() {
    let drops = Arc::<AtomicUsize>::default();
    let completion = completion_that_owns(PanicsWhenDropped(drops.clone()));
    assert_survives(|cryptd| hand_over(faulty_key(cryptd), completion));
    assert_eq!(drops.load(Relaxed), 1);
}

#[test]
fn a_driver_panics_and_its_request_comes_back_with_an_error() {
    let waiter = Waiter::new();
    assert_survives(|cryptd| {
        let (helper, mut request) = (faulty_key(cryptd), packet(1));
        request.iv.clear();
        request.direction = Direction::Decrypt;
        let completion = waiter.completion();
        let answer = in_collision(|| helper.submit(request, completion));
        assert!(matches!(answer, Submitted::InProgress), "{answer:?}");
    });
    let request = waiter.wait(Submitted::InProgress);
    assert_eq!(request.result(), Err(Error::Driver("it panicked")));
}

#[test]
fn a_completion_panics_on_leaving_the_backlog_and_still_gets_its_request() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, done) = (gcm(&cryptd), Arc::<AtomicUsize>::default());
    let counted = done.clone();
    let completion = Completion::new(move |event| match event {
        Event::InProgress(_) => panic_any(EndlessPayload),
        Event::Done(_) => _ = counted.fetch_add(1, Relaxed),
    });
    let stalled = stall(&helper);
    for number in 0..=Cryptd::QUEUE_LIMIT {
        let mut request = packet(1);
        request.may_backlog = true;
        let answer = in_collision(|| helper.submit(request, &completion));
        let is_backlogged = matches!(answer, Submitted::Busy);
        assert_eq!(is_backlogged, number == Cryptd::QUEUE_LIMIT);
    }
    drop(stalled);
    cryptd.shut_down();
    assert_eq!(done.load(Relaxed), Cryptd::QUEUE_LIMIT + 1);
}

#[test]
fn a_drop_panics_while_a_shut_down_queue_drains() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let (stalled, shuts_down, faulty) = (stall(&helper), gcm(&cryptd), gcm(&cryptd));
    hand_over(shuts_down, completion_that_owns(cryptd));
    hand_over(faulty, completion_that_owns(PanicsWhenDropped::default()));
    let answer = in_collision(|| helper.submit(packet(2), &completion));
    assert!(matches!(answer, Submitted::InProgress), "{answer:?}");
    drop((completion, stalled));
    // The channel closes when the worker lets go of the completion, whether it ran or not.
    assert_eq!(Vec::from_iter(seen), [Seen::Done(2)]);
}
