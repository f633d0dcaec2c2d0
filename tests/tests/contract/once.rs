//! The calls that take a key's bytes. The key whose driver they borrow is always another.

use kcrypt::algorithms as a;
use kcrypt::{AesCcm, AesGcm, AesXts, AesXtsAllowingEqualHalves, ChaCha20, Error};
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::{Aead, Cipher};
use kcrypt_tests::inputs::{self, Fenced, Rng, bytes, sweep};
use kcrypt_tests::reference::{self, CipherReference};

use crate::aead::Case;
use crate::cipher::random_iv;

/// What is new on these paths lies at the start of a text and around a slice, so a quick run thins
/// out the lengths between.
fn lengths() -> impl Iterator<Item = usize> {
    let is_kept = |len: &usize| !(70..16_000).contains(len) || len.is_multiple_of(sweep(8, 1));
    inputs::every_length().into_iter().filter(is_kept)
}

pub fn aead(aead: &Aead) {
    let rng = &mut Rng::with_seed(31);
    let drivers = (aead.on_every_driver)(&bytes(rng, aead.key_lens[0]));
    let long_aads = [(16_384, 0), (16_380, 5), (16_385, 0), (40_000, 100)];
    let cases = lengths().map(|len| (len % 37, len)).chain(long_aads);
    for ((aad_len, len), &key_len) in cases.zip(aead.key_lens.iter().cycle()) {
        let key = &bytes(rng, key_len);
        let case = Case::new(aead, rng, key, aad_len, len);
        let Case {
            nonce, aad, tag, ..
        } = &case;
        for driver in &drivers {
            let label = case.label(&**driver);
            let mut text = Fenced::new(rng, &case.plaintext);
            assert_eq!(
                driver.seal_once(key, nonce, aad, &mut text),
                Ok(*tag),
                "{label}"
            );
            assert_bytes!(text, case.ciphertext, "{label}");

            let mut forged = *tag;
            forged[rng.usize(..16)] ^= 1 << rng.u8(..8);
            let opened = driver.open_once(key, nonce, aad, &mut text, &forged);
            assert_eq!(opened, Err(Error::BadTag), "{label}");
            assert_bytes!(text, case.ciphertext, "{label}, after a forgery");

            assert_eq!(
                driver.open_once(key, nonce, aad, &mut text, tag),
                Ok(()),
                "{label}"
            );
            assert_bytes!(text, case.plaintext, "{label}, opened");
        }
    }
}

pub fn aead_with_bad_input(aead: &Aead) {
    let (nonce, mut text) = (&vec![0; aead.nonce_len], [7; 40]);
    for driver in (aead.on_every_driver)(&vec![1; aead.key_lens[0]]) {
        for len in (0..70).filter(|len| !aead.key_lens.contains(len)) {
            let key = &vec![1; len];
            for refused in [
                driver.seal_once(key, nonce, b"", &mut text).map(drop),
                driver.open_once(key, nonce, b"", &mut text, &[0; 16]),
            ] {
                assert!(matches!(refused, Err(Error::KeyLength { got, .. }) if got == len));
            }
        }
    }
    assert_eq!(text, [7; 40]);
}

pub fn cipher(cipher: &Cipher) {
    let rng = &mut Rng::with_seed(32);
    let drivers = (cipher.on_every_driver)(&bytes(rng, cipher.key_lens[0]));
    let lengths = lengths().filter(|&len| (cipher.takes)(len));
    for (len, &key_len) in lengths.zip(cipher.key_lens.iter().cycle()) {
        let (key, iv) = (&bytes(rng, key_len), &random_iv(cipher, rng));
        let plaintext = bytes(rng, len);
        let ciphertext = (cipher.expected)(key, iv, &plaintext);
        for driver in &drivers {
            let (name, mut text) = (driver.driver().name(), Fenced::new(rng, &plaintext));
            driver.encrypt_once(key, iv, &mut text).unwrap();
            assert_bytes!(text, ciphertext, "{name}, key of {key_len}");
            driver.decrypt_once(key, iv, &mut text).unwrap();
            assert_bytes!(text, plaintext, "{name}, key of {key_len}, decrypted");
        }
    }
}

pub fn cipher_with_bad_input(cipher: &Cipher) {
    let rng = &mut Rng::with_seed(33);
    let (key, iv) = (&bytes(rng, cipher.key_lens[0]), &random_iv(cipher, rng));
    for driver in (cipher.on_every_driver)(key) {
        let refusals = |key: &[u8], len: usize| {
            let mut text = vec![7; len];
            let results = [
                driver.encrypt_once(key, iv, &mut text),
                driver.decrypt_once(key, iv, &mut text),
            ];
            assert_eq!((results[0], &text), (results[1], &vec![7; len]));
            results[0].unwrap_err()
        };
        for len in (0..70).filter(|len| !cipher.key_lens.contains(len)) {
            let error = refusals(&bytes(rng, len), 32);
            assert!(matches!(error, Error::KeyLength { got, .. } if got == len));
        }
        for len in (0..70).filter(|&len| !(cipher.takes)(len)) {
            let error = refusals(key, len);
            assert!(matches!(error, Error::TextLength { got, .. } if got == len as u64));
        }
    }
}

#[test]
fn on_the_best_driver() {
    let key: Vec<u8> = (0..32).collect();
    let mut text = [2; 100];
    let tag = AesGcm::seal_once(&key, &[3; 12], b"aad", &mut text).unwrap();
    assert_eq!(
        (text.to_vec(), tag),
        reference::gcm(&key, &[3; 12], b"aad", &[2; 100])
    );
    assert_eq!(
        AesGcm::open_once(&key, &[3; 12], b"add", &mut text, &tag),
        Err(Error::BadTag)
    );
    AesGcm::open_once(&key, &[3; 12], b"aad", &mut text, &tag).unwrap();

    AesXts::encrypt_once(&key, &[4; 16], &mut text).unwrap();
    assert_eq!(text[..], <a::Xts>::expected(&key, &[4; 16], &[2; 100]));
    AesXts::decrypt_once(&key, &[4; 16], &mut text).unwrap();
    assert_eq!(text, [2; 100]);
}

#[test]
fn what_only_some_algorithms_refuse() {
    let mut text = vec![7; 1 << 24];
    let unknown =
        AesGcm::seal_once_with_driver("xts-aes-generic", &[1; 16], &[0; 12], b"", &mut text);
    assert_eq!(unknown, Err(Error::NoSuchDriver));
    let too_long = AesCcm::seal_once(&[1; 16], &[0; 12], b"", &mut text);
    assert!(matches!(too_long, Err(Error::TextLength { .. })));
    let exhausted = ChaCha20::encrypt_once(&[1; 32], &[0xff; 16], &mut text[..65]);
    assert_eq!(
        exhausted,
        Err(Error::CounterExhausted { got: 65, room: 64 })
    );
    let equal = AesXts::encrypt_once(&[1; 32], &[0; 16], &mut text[..32]);
    assert_eq!(equal, Err(Error::EqualKeyHalves));
    assert!(text == vec![7; 1 << 24]);

    AesXtsAllowingEqualHalves::encrypt_once(&[1; 32], &[0; 16], &mut text[..32]).unwrap();
    assert_eq!(text[..32], <a::Xts>::expected(&[1; 32], &[0; 16], &[7; 32]));
}
