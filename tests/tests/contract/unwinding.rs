//! What a key or a stream is like after a softirq handler has panicked in the middle of a call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kcrypt::algorithms::{Ctr, Gcm};
use kcrypt::{AesCtr, AesGcm, Buffers, Error, KeySlot, Packet};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_tests::reference::{self, CipherReference};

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
fn a_keystream_goes_on_after_the_whole_call() {
    const SLICE: usize = 16 * 1024;
    let ctr = AesCtr::new(&[1; 16]).unwrap();
    let expected = Ctr::expected(&[1; 16], &[0; 16], &[0; 3 * SLICE]);
    // The yield comes among the whole blocks, or just before the last ten bytes' keystream is made.
    for (before, len) in [
        (0, SLICE + 10),
        (0, 2 * SLICE),
        (0, 2 * SLICE + 10),
        (5, 2 * SLICE),
    ] {
        let (mut keystream, mut next) = (ctr.keystream(&[0; 16]), [0; 100]);
        keystream
            .apply(Buffers::in_place(&mut vec![0; before]))
            .unwrap();
        interrupt(|| keystream.apply(Buffers::in_place(&mut vec![0; len])));
        keystream.apply(Buffers::in_place(&mut next)).unwrap();
        assert_eq!(
            next,
            expected[before + len..][..100],
            "{before} and {len} bytes"
        );
    }
}

#[test]
fn no_packet_keeps_the_result_of_an_earlier_batch() {
    let [right, wrong] = [1, 2].map(|byte| AesGcm::new(&[byte; 16]).unwrap());
    for len in [64, 1500, 40_000] {
        let mut frames = vec![vec![0; len + 16]; 100_000 / len];
        let mut packets: Vec<_> = (frames.iter_mut())
            .map(|frame| frame.split_last_chunk_mut().unwrap())
            .map(|(text, tag)| Packet::new([0; 12], b"", Buffers::in_place(text), tag))
            .collect();
        right.seal_batch(&mut packets).unwrap();
        interrupt(|| wrong.open_batch(&mut packets));
        for result in packets.iter().map(Packet::result) {
            assert!(
                matches!(result, Err(Error::BadTag | Error::NotRun)),
                "{len} bytes"
            );
        }
    }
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

#[test]
fn a_cmac_message_that_was_cut_short_is_finished() {
    let cmac = kcrypt::AesCmac::new(&[1; 16]).unwrap();
    let mut hasher = cmac.begin();
    if !cmac.driver().requires().is_empty() {
        interrupt(|| hasher.update(&[0; 32 * 1024]));
        assert_eq!(hasher.finish(), Err(Error::Finished));
    }
}

#[test]
fn a_generator_that_was_cut_short_repeats_nothing() {
    let (mut drbg, mut first, mut next) = (kcrypt::CtrDrbg::new(), vec![0; 40_000], [0; 16]);
    drbg.instantiate(&[1; 48], &[], &[]).unwrap();
    interrupt(|| drbg.generate(&[], &mut first));
    drbg.generate(&[], &mut next).unwrap();
    assert_ne!(first[..16], [0; 16]);
    assert!(!first.as_chunks().0.contains(&next));
}

#[test]
fn a_hash_has_all_of_an_update_or_none() {
    use sha2::Digest;

    for len in [100, 16 * 1024, 40_000] {
        let (mut hasher, data) = (kcrypt::Sha256::new(), vec![7; 3 + len]);
        hasher.update(&data[..3]);
        interrupt(|| hasher.update(&data[3..]));
        let either = [&data[..3], &data].map(|data| <[u8; 32]>::from(sha2::Sha256::digest(data)));
        assert!(either.contains(&hasher.finish()), "{len} bytes");
    }
}

#[test]
fn an_hkdf_has_the_old_key_or_the_new() {
    for secret in [&[2; 10][..], &[2; 40_000]] {
        let (mut hkdf, mut derived) = (kcrypt::HkdfSha256::new(b"", b"old"), [0; 32]);
        interrupt(|| hkdf.rekey(&[1; 32], secret));
        hkdf.expand(b"", &mut derived).unwrap();
        let either = [(&[][..], &b"old"[..]), (&[1; 32], secret)].map(|(salt, secret)| {
            let (hkdf, mut expected) =
                (hkdf::Hkdf::<sha2::Sha256>::new(Some(salt), secret), [0; 32]);
            hkdf.expand(b"", &mut expected).map(|()| expected).unwrap()
        });
        assert!(either.contains(&derived), "{} bytes", secret.len());
    }
}
