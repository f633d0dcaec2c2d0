//! What every AEAD must do.

use std::fmt;

use kcrypt::{Buffers, Error};
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::{Aead, AeadKey, for_each_key_len};
use kcrypt_tests::inputs::{self, Fenced, Rng, Segments, Shape, bytes, sweep};

pub use crate::batches::{a_forgery_at_each_place, aead_of_any_count as batches};
pub use crate::once::{aead as once, aead_with_bad_input as once_with_bad_input};

/// A random message, with the reference's results.
pub struct Case {
    pub nonce: Vec<u8>,
    pub aad: Fenced,
    pub plaintext: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub tag: [u8; 16],
}

impl Case {
    pub fn new(aead: &Aead, rng: &mut Rng, key: &[u8], aad_len: usize, len: usize) -> Self {
        let nonce = bytes(rng, aead.nonce_len);
        let (aad, plaintext) = (bytes(rng, aad_len), bytes(rng, len));
        let (ciphertext, tag) = (aead.expected)(key, &nonce, &aad, &plaintext);
        Self {
            nonce,
            aad: Fenced::new(rng, &aad),
            plaintext,
            ciphertext,
            tag,
        }
    }

    pub fn random(aead: &Aead, rng: &mut Rng, key: &[u8]) -> Self {
        let aad_len = if rng.u8(..4) == 0 {
            inputs::length(rng)
        } else {
            rng.usize(..34)
        };
        let len = inputs::length(rng);
        Self::new(aead, rng, key, aad_len, len)
    }

    /// It is formatted only if a check fails.
    pub fn label(&self, key: &dyn AeadKey) -> impl fmt::Display + use<> {
        let (driver, len, aad_len) = (key.driver(), self.plaintext.len(), self.aad.len());
        fmt::from_fn(move |f| write!(f, "{}, {len} bytes, {aad_len} of AAD", driver.name()))
    }

    /// Seals and opens, one in place and the other out of place.
    pub fn check(&self, rng: &mut Rng, key: &dyn AeadKey) {
        let (Self { nonce, aad, .. }, label) = (self, self.label(key));
        let mut one = Fenced::new(rng, &self.plaintext);
        let mut other = Fenced::blank(rng, one.len());
        if rng.bool() {
            assert_eq!(key.seal(nonce, aad, &mut one), Ok(self.tag), "{label}");
            assert_bytes!(one, self.ciphertext, "{label}");
            assert_eq!(
                key.open_to(nonce, aad, &one, &mut other, &self.tag),
                Ok(()),
                "{label}"
            );
        } else {
            assert_eq!(
                key.seal_to(nonce, aad, &one, &mut other),
                Ok(self.tag),
                "{label}"
            );
            assert_bytes!(other, self.ciphertext, "{label}");
            assert_eq!(
                key.open(nonce, aad, &mut other, &self.tag),
                Ok(()),
                "{label}"
            );
        }
        assert_bytes!(other, self.plaintext, "{label}");
    }
}

/// Calls `test` with a random key of each length.
pub fn for_each_key(
    aead: &Aead,
    seed: u64,
    mut test: impl FnMut(&mut Rng, &[u8], &[&dyn AeadKey]),
) {
    for_each_key_len(seed, aead.key_lens, &mut |rng, key| {
        let drivers = (aead.on_every_driver)(key);
        test(rng, key, &Vec::from_iter(drivers.iter().map(Box::as_ref)));
    });
}

pub fn every_length(aead: &Aead) {
    for_each_key(aead, 1, |rng, key, drivers| {
        for len in inputs::every_length() {
            let aad_len = rng.usize(..34);
            let case = Case::new(aead, rng, key, aad_len, len);
            drivers.iter().for_each(|&driver| case.check(rng, driver));
        }
    });
}

pub fn every_aad_length(aead: &Aead) {
    for_each_key(aead, 2, |rng, key, drivers| {
        for aad_len in (0..=sweep(140, 1100)).chain([16_383, 16_384, 16_385, 40_000]) {
            for len in [0, rng.usize(1..700)] {
                let case = Case::new(aead, rng, key, aad_len, len);
                drivers.iter().for_each(|&driver| case.check(rng, driver));
            }
        }
    });
}

pub fn every_shape(aead: &Aead) {
    for_each_key(aead, 3, |rng, key, drivers| {
        for _ in 0..sweep(12, 150) {
            let case = Case::random(aead, rng, key);
            for &driver in drivers {
                check_buffers(rng, &case, driver);
                check_one_buffer_forms(rng, &case, driver);
            }
        }
    });
}

fn check_buffers(rng: &mut Rng, case: &Case, key: &dyn AeadKey) {
    for shape in Shape::ALL {
        let label = format!("{}, {shape:?}", case.label(key));
        let segments = Segments::new(rng, &case.aad);
        let aad = if rng.bool() {
            segments.parts()
        } else {
            vec![&*case.aad]
        };
        let (tag, sealed) = shape.run(rng, &case.plaintext, |text| {
            key.seal_buffers(&case.nonce, &aad, text)
        });
        assert_bytes!(sealed, case.ciphertext, "{label}");
        assert_eq!(tag, Ok(case.tag), "{label}");
        let (result, opened) = shape.run(rng, &sealed, |text| {
            key.open_buffers(&case.nonce, &aad, text, &case.tag)
        });
        assert_eq!(result, Ok(()), "{label}");
        assert_bytes!(opened, case.plaintext, "{label}");
    }
}

fn check_one_buffer_forms(rng: &mut Rng, case: &Case, key: &dyn AeadKey) {
    let (Case { nonce, aad, .. }, label) = (case, case.label(key));
    let mut framed = Fenced::new(rng, &[&case.plaintext[..], &[0; 16]].concat());
    key.seal_appended_within(nonce, aad, &mut framed).unwrap();
    assert_bytes!(
        framed,
        [&case.ciphertext[..], &case.tag].concat(),
        "{label}, appended"
    );
    assert_bytes!(
        key.open_appended(nonce, aad, &mut framed).unwrap(),
        case.plaintext,
        "{label}"
    );

    for offset in [
        0,
        1,
        rng.usize(2..16),
        rng.usize(16..130),
        rng.usize(130..1100),
    ] {
        let mut framed = Fenced::new(rng, &[&vec![0; offset][..], &case.ciphertext].concat());
        let opened = key.open_shifted(nonce, aad, &mut framed, offset, &case.tag);
        assert_bytes!(
            opened.unwrap_or_else(|error| panic!("{label}: {error}")),
            case.plaintext,
            "{label}, shifted by {offset}"
        );
    }
}

/// Flips one bit of the tag, the nonce, the AAD or the ciphertext.
pub fn forge(rng: &mut Rng, case: &mut Case) {
    let mut parts = vec![
        &mut case.tag[..],
        &mut case.nonce,
        &mut case.aad,
        &mut case.ciphertext,
    ];
    parts.retain(|part| !part.is_empty());
    let part = parts.swap_remove(rng.usize(..parts.len()));
    part[rng.usize(..part.len())] ^= 1 << rng.u8(..8);
}

pub fn forgeries(aead: &Aead) {
    for_each_key(aead, 4, |rng, key, drivers| {
        for _ in 0..sweep(6, 60) {
            let mut case = Case::random(aead, rng, key);
            forge(rng, &mut case);
            drivers
                .iter()
                .for_each(|&driver| check_forgery(rng, &case, driver));
        }
    });
}

fn check_forgery(rng: &mut Rng, case: &Case, key: &dyn AeadKey) {
    let (
        Case {
            nonce,
            aad,
            ciphertext,
            tag,
            ..
        },
        label,
    ) = (case, case.label(key));
    let zeros = vec![0; ciphertext.len()];
    for shape in Shape::ALL {
        let (result, left) = shape.run(rng, ciphertext, |text| {
            key.open_buffers(nonce, &[aad], text, tag)
        });
        assert_eq!(result, Err(Error::BadTag), "{label}, {shape:?}");
        assert_bytes!(
            left,
            if shape.is_in_place() {
                ciphertext
            } else {
                &zeros
            },
            "{label}, {shape:?}"
        );
    }

    let mut buffer = Fenced::new(rng, ciphertext);
    assert_eq!(
        key.open(nonce, aad, &mut buffer, tag),
        Err(Error::BadTag),
        "{label}"
    );
    assert_bytes!(buffer, ciphertext, "{label}, restored");
    assert_eq!(
        key.open_or_wipe(nonce, aad, &mut buffer, tag),
        Err(Error::BadTag),
        "{label}"
    );
    assert_bytes!(buffer, zeros, "{label}, wiped");
    buffer.fill(1);
    assert_eq!(
        key.open_to(nonce, aad, ciphertext, &mut buffer, tag),
        Err(Error::BadTag),
        "{label}"
    );
    assert_bytes!(buffer, zeros, "{label}, separate");
    let mut framed = [&[0; 5], &ciphertext[..]].concat();
    assert_eq!(
        key.open_shifted(nonce, aad, &mut framed, 5, tag),
        Err(Error::BadTag),
        "{label}"
    );
    assert_bytes!(framed[..zeros.len()], zeros, "{label}, shifted");
}

pub fn bad_input(aead: &Aead) {
    let rng = &mut Rng::with_seed(6);
    let (old, new) = (
        bytes(rng, aead.key_lens[aead.key_lens.len() - 1]),
        bytes(rng, aead.key_lens[0]),
    );
    for mut key in (aead.on_every_driver)(&old) {
        for len in (0..70).filter(|len| !aead.key_lens.contains(len)) {
            assert!(
                matches!(key.rekey(&vec![1; len]), Err(Error::KeyLength { got, .. }) if got == len)
            );
        }
        Case::new(aead, rng, &old, 5, 100).check(rng, &*key);
        key.rekey(&new).unwrap();
        Case::new(aead, rng, &new, 5, 100).check(rng, &*key);

        let (nonce, mut buffer) = (vec![0; aead.nonce_len], [7; 15]);
        let too_short = |needed| Error::BufferTooShort { got: 15, needed };
        assert_eq!(
            key.seal_appended(&nonce, b"", &mut buffer),
            Err(too_short(16))
        );
        assert_eq!(
            key.open_appended(&nonce, b"", &mut buffer),
            Err(too_short(16))
        );
        assert_eq!(
            key.open_shifted(&nonce, b"", &mut buffer, 17, &[0; 16]),
            Err(too_short(17))
        );
        let mismatch = Error::OutputLength {
            input: 14,
            output: 15,
        };
        assert_eq!(
            key.seal_to(&nonce, b"", &[0; 14], &mut buffer),
            Err(mismatch)
        );
        for len in [0, 1, 3, 5, 17] {
            let opened = key.open_hazardous_lengths(
                &nonce,
                &[],
                Buffers::in_place(&mut buffer),
                &vec![0; len],
            );
            assert!(matches!(opened, Err(Error::TagLength { got, .. }) if got == len));
        }
        let sealed =
            key.seal_hazardous_lengths(&[], &[], Buffers::in_place(&mut buffer), &mut [0; 16]);
        assert!(matches!(sealed, Err(Error::NonceLength { got: 0, .. })));
        assert_eq!(buffer, [7; 15]);
    }
}
