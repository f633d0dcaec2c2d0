//! What every length-preserving cipher must do.

use kcrypt::algorithms::StreamAlgorithm;
use kcrypt::{Error, Key};
use kcrypt_tests::inputs::{self, Fenced, Rng, Shape, bytes, sweep};
use kcrypt_tests::reference::CipherReference;
use kcrypt_tests::{assert_bytes, on_every_driver};

/// Calls `test` with a random key of each length.
pub fn for_each_key<A: CipherReference>(
    seed: u64,
    mut test: impl FnMut(&mut Rng, &[u8], &[Key<A>]),
) {
    let rng = &mut Rng::with_seed(seed);
    for &len in A::KEY_LENS {
        let key = bytes(rng, len);
        test(rng, &key, &on_every_driver(&key));
    }
}

fn iv_bytes<A: CipherReference>(rng: &mut Rng) -> Vec<u8> {
    let len = A::IV_LENS[rng.usize(..A::IV_LENS.len())];
    bytes(rng, len)
}

/// Encrypts and decrypts `len` random bytes, one in place and the other out of place.
pub fn check<A: CipherReference>(
    rng: &mut Rng,
    key: &[u8],
    drivers: &[Key<A>],
    iv: &A::Iv,
    len: usize,
) {
    let plaintext = bytes(rng, len);
    let ciphertext = A::expected(key, iv.as_ref(), &plaintext);
    for driver in drivers {
        let label = format_args!(
            "{}, key of {}, IV {:02x?}",
            driver.driver().name(),
            key.len(),
            iv.as_ref()
        );
        let (mut one, mut other) = (Fenced::new(rng, &plaintext), Fenced::blank(rng, len));
        if rng.bool() {
            driver.encrypt(iv, &mut one).unwrap();
            assert_bytes!(one, ciphertext, "{label}");
            driver.decrypt_to(iv, &one, &mut other).unwrap();
        } else {
            driver.encrypt_to(iv, &one, &mut other).unwrap();
            assert_bytes!(other, ciphertext, "{label}");
            driver.decrypt(iv, &mut other).unwrap();
        }
        assert_bytes!(other, plaintext, "{label}, decrypted");
    }
}

pub fn every_length<A: CipherReference>() {
    for_each_key::<A>(11, |rng, key, drivers| {
        for len in inputs::every_length()
            .into_iter()
            .filter(|&len| A::takes(len))
        {
            let mut iv = iv_bytes::<A>(rng);
            check(rng, key, drivers, A::iv(&mut iv), len);
        }
    });
}

pub fn every_shape<A: CipherReference>() {
    for_each_key::<A>(12, |rng, key, drivers| {
        let whole_blocks = (0..=sweep(10, 40)).map(|blocks| 16 * blocks);
        let random: Vec<_> = (0..sweep(12, 150)).map(|_| inputs::length(rng)).collect();
        for len in whole_blocks.chain(17..=33).chain(random) {
            let len = if A::takes(len) {
                len
            } else {
                len.next_multiple_of(16).max(16)
            };
            let (plaintext, mut iv) = (bytes(rng, len), iv_bytes::<A>(rng));
            let iv = A::iv(&mut iv);
            let ciphertext = A::expected(key, iv.as_ref(), &plaintext);
            for (driver, shape) in drivers
                .iter()
                .flat_map(|driver| Shape::ALL.map(|shape| (driver, shape)))
            {
                let name = driver.driver().name();
                let (_, encrypted) = shape.run(rng, &plaintext, |text| {
                    driver.encrypt_buffers(iv, text).unwrap()
                });
                assert_bytes!(encrypted, ciphertext, "{name}, {shape:?}");
                let (_, decrypted) = shape.run(rng, &ciphertext, |text| {
                    kcrypt::with_section(|section| {
                        driver.within(&section).decrypt_buffers(iv, text).unwrap()
                    })
                    .unwrap();
                });
                assert_bytes!(decrypted, plaintext, "{name}, {shape:?}, decrypted");
            }
        }
    });
}

pub fn bad_input<A: CipherReference>() {
    let rng = &mut Rng::with_seed(13);
    let (key, mut iv) = (bytes(rng, A::KEY_LENS[0]), iv_bytes::<A>(rng));
    let iv = A::iv(&mut iv);
    for mut driver in on_every_driver::<A>(&key) {
        for len in (0..70).filter(|len| !A::KEY_LENS.contains(len)) {
            let refused = driver.rekey(&bytes(rng, len));
            assert!(matches!(refused, Err(Error::KeyLength { got, .. }) if got == len));
        }
        for len in (0..70).filter(|&len| !A::takes(len)) {
            let mut buffer = vec![7; len];
            for refused in [
                driver.encrypt(iv, &mut buffer),
                driver.decrypt(iv, &mut buffer),
            ] {
                assert!(matches!(refused, Err(Error::TextLength { got, .. }) if got == len as u64));
            }
            assert_eq!(buffer, vec![7; len]);
        }
        let mismatch = Error::OutputLength {
            input: 32,
            output: 16,
        };
        assert_eq!(driver.encrypt_to(iv, &[0; 32], &mut [0; 16]), Err(mismatch));
        check(rng, &key, &[driver], iv, 64);
    }
}

/// The lengths of the pieces of an incremental message: a fixed size, or random.
pub fn pieces(rng: &mut Rng, round: usize, len: usize) -> Vec<usize> {
    match [1, 9, 17, 64].get(round % 12) {
        Some(&size) if len < 3000 => (0..len)
            .step_by(size)
            .map(|at| size.min(len - at))
            .collect(),
        _ => inputs::cuts(rng, len),
    }
}

pub fn in_pieces<A: CipherReference + StreamAlgorithm>() {
    for_each_key::<A>(14, |rng, key, drivers| {
        for round in 0..sweep(12, 120) {
            let len = inputs::length(rng);
            let (plaintext, mut iv) = (bytes(rng, len), iv_bytes::<A>(rng));
            let iv = A::iv(&mut iv);
            let ciphertext = A::expected(key, iv, &plaintext);
            for driver in drivers {
                let (mut stream, mut rest, mut output) =
                    (driver.keystream(iv), &plaintext[..], Vec::new());
                for piece in pieces(rng, round, len) {
                    let (piece, shape) =
                        (rest.split_off(..piece).unwrap(), Shape::ALL[rng.usize(..5)]);
                    output.extend(shape.run(rng, piece, |text| stream.apply(text).unwrap()).1);
                }
                assert_bytes!(
                    output,
                    ciphertext,
                    "{}, round {round}",
                    driver.driver().name()
                );
            }
        }
    });
}
