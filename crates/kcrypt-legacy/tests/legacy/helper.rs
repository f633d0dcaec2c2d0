//! When the helper queues, and what comes back.

use kcrypt::Error;
use kcrypt_core::context::{with_preemption_masked, with_softirqs_masked};
use kcrypt_legacy::{Cryptd, Direction, Submitted, Waiter};

use crate::support::*;

#[test]
fn it_calls_directly_when_simd_is_usable() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let submit = || helper.submit(packet(1), &completion);
    for answer in [submit(), in_softirq(submit)] {
        let Submitted::Done(request) = answer else {
            panic!("{answer:?}")
        };
        assert_sealed(&request);
    }
    cryptd.shut_down();
    assert_eq!(seen.try_iter().count(), 0);
}

#[test]
fn a_packet_with_simd_does_not_overtake_one_without() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let stalled = stall(&gcm(&cryptd));

    let first = in_collision(|| helper.submit(packet(1), &completion));
    let second = in_softirq(|| {
        assert!(kcrypt::simd_usable());
        helper.submit(packet(2), &completion)
    });
    assert!(matches!(first, Submitted::InProgress), "{first:?}");
    assert!(matches!(second, Submitted::InProgress), "{second:?}");

    drop(stalled);
    cryptd.shut_down();
    assert_eq!(Vec::from_iter(seen.try_iter()), [1, 2].map(Seen::Done));
    let third = in_softirq(|| helper.submit(packet(3), &completion));
    assert!(matches!(third, Submitted::Done(_)), "{third:?}");
}

#[test]
fn order_binds_atomic_callers_of_one_key_until_the_completion_returns() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, other, waiter) = (gcm(&cryptd), gcm(&cryptd), Waiter::new());
    let _stalled = stall(&helper);
    let direct = |helper: &kcrypt_legacy::SimdHelper| {
        let answer = helper.submit(packet(1), waiter.completion());
        matches!(answer, Submitted::Done(_))
    };
    assert!(direct(&helper), "a preemptible task may overtake");
    assert!(!with_softirqs_masked(|| direct(&helper)));
    assert!(!with_preemption_masked(|| direct(&helper)));
    assert!(with_softirqs_masked(|| direct(&other)));
}

#[test]
fn a_task_waits_for_results_and_errors() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, waiter) = (gcm(&cryptd), Waiter::new());
    let completion = waiter.completion();
    let queued = |request| waiter.wait(in_collision(|| helper.submit(request, completion)));

    let mut request = queued(packet(1));
    assert_sealed(&request);

    request.direction = Direction::Decrypt;
    request.tag[0] ^= 1;
    request = queued(request);
    assert_eq!(request.result(), Err(Error::BadTag));
    assert_eq!(request.text, CIPHERTEXT);

    request.tag[0] ^= 1;
    request = queued(request);
    assert_eq!(
        (request.result(), &request.text[..]),
        (Ok(()), &[0; 16][..])
    );

    request.iv.pop();
    let result = queued(request).result();
    assert!(matches!(result, Err(Error::NonceLength { got: 11, .. })));
}

#[test]
fn a_queued_request_keeps_its_key_alive() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, waiter) = (gcm(&cryptd), Waiter::new());
    let (stalled, completion) = (stall(&gcm(&cryptd)), waiter.completion());
    let answer = in_collision(|| helper.submit(packet(1), completion));
    drop((helper, stalled));
    assert_sealed(&waiter.wait(answer));
}
