//! What a key or a stream is like after a softirq handler has panicked in the middle of a call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kcrypt::{AesCtr, AesGcm, Buffers, Error, KeySlot, algorithms::Gcm};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_tests::reference;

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

#[test]
fn a_keystream_is_never_used_twice() {
    let ctr = AesCtr::new(&[1; 16]).unwrap();
    let (mut keystream, mut text) = (ctr.keystream(&[0; 16]), vec![0; 32 * 1024]);
    interrupt(|| keystream.apply(Buffers::in_place(&mut text)));
    let mut next = [0; 16];
    keystream.apply(Buffers::in_place(&mut next)).unwrap();
    assert!(!text.as_chunks().0.contains(&next));
}

#[test]
fn a_gcm_message_that_was_cut_short_is_finished() {
    let (gcm, mut long) = (AesGcm::new(&[1; 16]).unwrap(), vec![0; 32 * 1024]);
    // The generic driver never yields, so nothing can cut it short.
    if gcm.driver().requires().is_empty() {
        return;
    }
    let [mut in_aad, mut in_text] = [1, 2].map(|nonce| gcm.begin_seal(&[nonce; 12]));
    interrupt(|| in_aad.aad(&long));
    interrupt(|| in_text.update(Buffers::in_place(&mut long)));
    for mut sealer in [in_aad, in_text] {
        let refusal = sealer.update(Buffers::in_place(&mut [0; 5]));
        assert_eq!(refusal, Err(Error::Finished));
        assert_eq!(sealer.finish(), Err(Error::Finished));
    }
}

#[test]
fn a_gcm_call_that_was_done_before_the_panic_counts() {
    let gcm = AesGcm::new(&[1; 16]).unwrap();
    let mut sealer = gcm.begin_seal(&[2; 12]);
    interrupt(|| sealer.aad(b"header"));
    let (_, tag) = reference::gcm(&[1; 16], &[2; 12], b"header", b"");
    assert_eq!(sealer.finish(), Ok(tag));
}
