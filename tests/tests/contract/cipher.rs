//! What every length-preserving cipher must do.

use kcrypt::Error;
use kcrypt::algorithms::StreamAlgorithm;
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::{Cipher, CipherKey, Keys, StreamKey, boxed, for_each_key_len};
use kcrypt_tests::inputs::{self, Fenced, Rng, Shape, bytes, sweep};
use kcrypt_tests::reference::CipherReference;

pub use crate::batches::{an_odd_length_at_each_place, cipher_of_any_count as batches};
pub use crate::once::{cipher as once, cipher_with_bad_input as once_with_bad_input};

/// Calls `test` with a random key of each length.
pub fn for_each_key(
    cipher: &Cipher,
    seed: u64,
    mut test: impl FnMut(&mut Rng, &[u8], &[Box<dyn CipherKey>]),
) {
    for_each_key_len(seed, cipher.key_lens, &mut |rng, key| {
        test(rng, key, &(cipher.on_every_driver)(key))
    });
}

pub fn random_iv(cipher: &Cipher, rng: &mut Rng) -> Vec<u8> {
    let len = cipher.iv_lens[rng.usize(..cipher.iv_lens.len())];
    let mut iv = bytes(rng, len);
    (cipher.fit_iv)(&mut iv);
    iv
}

/// Encrypts and decrypts `len` random bytes, one in place and the other out of place.
pub fn check(
    cipher: &Cipher,
    rng: &mut Rng,
    key: &[u8],
    drivers: &[Box<dyn CipherKey>],
    iv: &[u8],
    len: usize,
) {
    let plaintext = bytes(rng, len);
    let ciphertext = (cipher.expected)(key, iv, &plaintext);
    for driver in drivers {
        let name = driver.driver().name();
        let label = format_args!("{name}, key of {}, IV {iv:02x?}", key.len());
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

pub fn every_length(cipher: &Cipher) {
    for_each_key(cipher, 11, |rng, key, drivers| {
        for len in inputs::every_length()
            .into_iter()
            .filter(|&len| (cipher.takes)(len))
        {
            let iv = &random_iv(cipher, rng);
            check(cipher, rng, key, drivers, iv, len);
        }
    });
}

pub fn every_shape(cipher: &Cipher) {
    for_each_key(cipher, 12, |rng, key, drivers| {
        let whole_blocks = (0..=sweep(10, 40)).map(|blocks| 16 * blocks);
        let random: Vec<_> = (0..sweep(12, 150)).map(|_| inputs::length(rng)).collect();
        for len in whole_blocks.chain(17..=33).chain(random) {
            let len = if (cipher.takes)(len) {
                len
            } else {
                len.next_multiple_of(16).max(16)
            };
            let (plaintext, iv) = (bytes(rng, len), &random_iv(cipher, rng));
            let ciphertext = (cipher.expected)(key, iv, &plaintext);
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
                    driver.decrypt_buffers_within(iv, text).unwrap()
                });
                assert_bytes!(decrypted, plaintext, "{name}, {shape:?}, decrypted");
            }
        }
    });
}

pub fn bad_input(cipher: &Cipher) {
    let rng = &mut Rng::with_seed(13);
    let (key, iv) = (bytes(rng, cipher.key_lens[0]), &random_iv(cipher, rng));
    for mut driver in (cipher.on_every_driver)(&key) {
        for len in (0..70).filter(|len| !cipher.key_lens.contains(len)) {
            let refused = driver.rekey(&bytes(rng, len));
            assert!(matches!(refused, Err(Error::KeyLength { got, .. }) if got == len));
        }
        for len in (0..70).filter(|&len| !(cipher.takes)(len)) {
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
        check(cipher, rng, &key, &[driver], iv, 64);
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

/// A cipher that has a keystream.
pub struct Stream(Cipher, fn(&[u8]) -> Keys<dyn StreamKey>);

impl Stream {
    pub fn of<A: CipherReference + StreamAlgorithm>() -> Self {
        Self(Cipher::of::<A>(), |key| {
            boxed::<A, dyn StreamKey>(key, |key| Box::new(key))
        })
    }
}

pub fn in_pieces(Stream(cipher, on_every_driver): &Stream) {
    for_each_key_len(14, cipher.key_lens, &mut |rng, key| {
        let drivers = on_every_driver(key);
        for round in 0..sweep(12, 120) {
            let len = inputs::length(rng);
            let (plaintext, iv) = (bytes(rng, len), &random_iv(cipher, rng));
            let ciphertext = (cipher.expected)(key, iv, &plaintext);
            for driver in &drivers {
                let (mut rest, mut output) = (&plaintext[..], Vec::new());
                let applied = driver.with_keystream(iv, &mut |apply| {
                    for piece in pieces(rng, round, len) {
                        let (piece, shape) =
                            (rest.split_off(..piece).unwrap(), Shape::ALL[rng.usize(..5)]);
                        output.extend(shape.run(rng, piece, |text| apply(text).unwrap()).1);
                    }
                    Ok(())
                });
                applied.unwrap();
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
