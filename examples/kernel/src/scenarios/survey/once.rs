//! The stack of the calls that take a key's bytes, and their results against a key's that is kept.
//!
//! Where stack is short they take paths that no build for an operating system has.

use kcrypt::algorithms::{AeadAlgorithm, Algorithm, CipherAlgorithm};
use kcrypt::{Error, Key};

use super::meter::Meter;
use super::shapes::{AAD, BAD_TAG, WithTwoBuffers, each_length};
use super::{cases, pattern};

pub fn aead<A: AeadAlgorithm>(key: &Key<A>, secret: &[u8], nonce: &A::Nonce) {
    let name = key.driver().name();
    each_text(key, &|meter, text, expected| {
        let tag = key.seal(nonce, AAD, expected).expect("a key seals");
        let seal =
            |text: &mut [u8]| Key::<A>::seal_once_with_driver(name, secret, nonce, AAD, text);
        let mut sealed = *BAD_TAG;
        meter.measure_keyed(secret, || seal(text).map(|tag| sealed = tag));
        meter.measure_keyed(secret, || {
            Key::<A>::open_once_with_driver(name, secret, nonce, AAD, text, BAD_TAG)
        });
        assert!(
            sealed == tag && text == expected,
            "{name}: sealing once is wrong"
        );
        let opened = Key::<A>::open_once_with_driver(name, secret, nonce, AAD, text, &tag);
        opened.and(key.open(nonce, AAD, expected, &tag))
    });
    if_best(key, &|meter, text, aad| {
        meter.measure_keyed(secret, || Key::<A>::seal_once(secret, nonce, aad, text));
        meter.measure_keyed(secret, || {
            Key::<A>::open_once(secret, nonce, aad, text, BAD_TAG)
        });
    });
}

pub fn cipher<A: CipherAlgorithm>(key: &Key<A>, secret: &[u8], iv: &A::Iv) {
    let name = key.driver().name();
    each_text(key, &|meter, text, expected| {
        key.encrypt(iv, expected)?;
        meter.measure_keyed(secret, || {
            Key::<A>::encrypt_once_with_driver(name, secret, iv, text)
        });
        assert!(text == expected, "{name}: encrypting once is wrong");
        meter.measure_keyed(secret, || {
            Key::<A>::decrypt_once_with_driver(name, secret, iv, text)
        });
        key.decrypt(iv, expected)
    });
    if_best(key, &|meter, text, _| {
        meter.measure_keyed(secret, || Key::<A>::encrypt_once(secret, iv, text));
        meter.measure_keyed(secret, || Key::<A>::decrypt_once(secret, iv, text));
    });
}

/// For the calls that choose the driver themselves.
fn if_best<A: Algorithm>(key: &Key<A>, calls: WithTwoBuffers) {
    let available = Key::<A>::drivers().iter().filter(|it| it.is_available());
    if available.max_by_key(|it| it.priority()) == Some(key.driver()) {
        each_length(key.driver(), "once on the best driver", calls);
    }
}

type RoundTrip<'a> = &'a dyn Fn(&Meter, &mut [u8], &mut [u8]) -> Result<(), Error>;

/// Shows `round_trip` two copies of each text, which must agree again afterwards.
fn each_text<A: Algorithm>(key: &Key<A>, round_trip: RoundTrip) {
    let check = |meter: &Meter, text: &mut [u8], expected: &mut [u8]| {
        let (len, name) = (text.len(), key.driver().name());
        pattern::fill(&mut text[..len.min(17)], len as u64);
        expected.copy_from_slice(text);
        let outcome = round_trip(meter, text, expected);
        assert!(
            outcome.is_ok() && text == expected,
            "{name}: undoing once is wrong"
        );
    };
    each_length(key.driver(), "once", &check);
    let meter = &Meter::new(key.driver().name(), "once, shortest");
    for len in [0, 16] {
        if cases::is_valid(key.driver().algorithm(), len) {
            check(meter, &mut [0; 16][..len], &mut [0; 16][..len]);
        }
    }
}
