//! What a key or a stream is like after a softirq handler has panicked in the middle of a call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kcrypt::{AesCtr, AesGcm, Buffers, KeySlot, algorithms::Gcm};
use kcrypt_core::softirq::{self, Handler, Vector};

/// Runs `call` with a softirq pending whose handler panics.
fn interrupt<R>(call: impl FnOnce() -> R) {
    const FAULTY: Vector = Vector::new(0);
    let body = || {
        softirq::raise(FAULTY);
        call()
    };
    let scope =
        || softirq::with_handler(FAULTY, Handler::new(&|| panic!("a faulty handler")), body);
    assert!(catch_unwind(AssertUnwindSafe(scope)).is_err());
}

/// The driver decides whether a request opens a section, so a stale one would run SIMD without.
#[test]
fn a_key_names_the_driver_that_it_was_set_up_for() {
    let generic = AesGcm::drivers().last().unwrap();
    let mut slot = KeySlot::<Gcm>::new();
    slot.init_with_driver(generic.name(), &[1; 16]).unwrap();
    interrupt(|| slot.init(&[2; 16]).map(drop));
    let best = AesGcm::new(&[2; 16]).unwrap();
    assert_eq!(slot.get().unwrap().driver(), best.driver());
}

#[test]
fn a_keystream_never_passes_text_through_unchanged() {
    let ctr = AesCtr::new(&[1; 16]).unwrap();
    let mut keystream = ctr.keystream(&[0; 16]);
    // The yield comes just before the keystream of the last ten bytes is made.
    interrupt(|| keystream.apply(Buffers::in_place(&mut [0; 16 * 1024 + 10])));
    let mut next = [0; 10];
    keystream.apply(Buffers::in_place(&mut next)).unwrap();
    assert_ne!(next, [0; 10]);
}
