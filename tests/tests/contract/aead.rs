//! What every AEAD must do.

use kcrypt::{Buffers, Error, Key, Packet};
use kcrypt_tests::inputs::{self, Fenced, Rng, Segments, Shape, bytes, sweep};
use kcrypt_tests::reference::AeadReference;
use kcrypt_tests::{assert_bytes, on_every_driver};

/// A random message, with the reference's results.
pub struct Case<A: AeadReference> {
    pub nonce: A::Nonce,
    pub aad: Fenced,
    pub plaintext: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub tag: [u8; 16],
}

impl<A: AeadReference> Case<A> {
    pub fn new(rng: &mut Rng, key: &[u8], aad_len: usize, len: usize) -> Self {
        let mut nonce = A::Nonce::default();
        rng.fill(nonce.as_mut());
        let (aad, plaintext) = (bytes(rng, aad_len), bytes(rng, len));
        let (ciphertext, tag) = A::expected(key, nonce.as_ref(), &aad, &plaintext);
        Self {
            nonce,
            aad: Fenced::new(rng, &aad),
            plaintext,
            ciphertext,
            tag,
        }
    }

    pub fn random(rng: &mut Rng, key: &[u8]) -> Self {
        let aad_len = if rng.u8(..4) == 0 {
            inputs::length(rng)
        } else {
            rng.usize(..34)
        };
        let len = inputs::length(rng);
        Self::new(rng, key, aad_len, len)
    }

    pub fn label(&self, key: &Key<A>) -> String {
        format!(
            "{}, {} bytes, {} of AAD",
            key.driver().name(),
            self.plaintext.len(),
            self.aad.len()
        )
    }

    /// Seals and opens, one in place and the other out of place.
    pub fn check(&self, rng: &mut Rng, key: &Key<A>) {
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
pub fn for_each_key<A: AeadReference>(seed: u64, mut test: impl FnMut(&mut Rng, &[u8], &[Key<A>])) {
    let rng = &mut Rng::with_seed(seed);
    for &len in A::KEY_LENS {
        let key = bytes(rng, len);
        test(rng, &key, &on_every_driver(&key));
    }
}

pub fn every_length<A: AeadReference>() {
    for_each_key::<A>(1, |rng, key, drivers| {
        for len in inputs::every_length() {
            let aad_len = rng.usize(..34);
            let case = Case::<A>::new(rng, key, aad_len, len);
            drivers.iter().for_each(|driver| case.check(rng, driver));
        }
    });
}

pub fn every_aad_length<A: AeadReference>() {
    for_each_key::<A>(2, |rng, key, drivers| {
        for aad_len in (0..=sweep(140, 1100)).chain([16_383, 16_384, 16_385, 40_000]) {
            for len in [0, rng.usize(1..700)] {
                let case = Case::<A>::new(rng, key, aad_len, len);
                drivers.iter().for_each(|driver| case.check(rng, driver));
            }
        }
    });
}

pub fn every_shape<A: AeadReference>() {
    for_each_key::<A>(3, |rng, key, drivers| {
        for _ in 0..sweep(12, 150) {
            let case = Case::<A>::random(rng, key);
            for driver in drivers {
                check_buffers(rng, &case, driver);
                check_one_buffer_forms(rng, &case, driver);
            }
        }
    });
}

fn check_buffers<A: AeadReference>(rng: &mut Rng, case: &Case<A>, key: &Key<A>) {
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

fn check_one_buffer_forms<A: AeadReference>(rng: &mut Rng, case: &Case<A>, key: &Key<A>) {
    let (Case { nonce, aad, .. }, label) = (case, case.label(key));
    let mut framed = Fenced::new(rng, &[&case.plaintext[..], &[0; 16]].concat());
    kcrypt::with_section(|section| key.within(&section).seal_appended(nonce, aad, &mut framed))
        .unwrap()
        .unwrap();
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
            opened.expect(&label),
            case.plaintext,
            "{label}, shifted by {offset}"
        );
    }
}

/// Flips one bit of the tag, the nonce, the AAD or the ciphertext.
fn forge<A: AeadReference>(rng: &mut Rng, case: &mut Case<A>) {
    let mut parts = vec![
        &mut case.tag[..],
        case.nonce.as_mut(),
        &mut case.aad,
        &mut case.ciphertext,
    ];
    parts.retain(|part| !part.is_empty());
    let part = parts.swap_remove(rng.usize(..parts.len()));
    part[rng.usize(..part.len())] ^= 1 << rng.u8(..8);
}

pub fn forgeries<A: AeadReference>() {
    for_each_key::<A>(4, |rng, key, drivers| {
        for _ in 0..sweep(6, 60) {
            let mut case = Case::<A>::random(rng, key);
            forge(rng, &mut case);
            drivers
                .iter()
                .for_each(|driver| check_forgery(rng, &case, driver));
        }
    });
}

fn check_forgery<A: AeadReference>(rng: &mut Rng, case: &Case<A>, key: &Key<A>) {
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

type Batch<'k, A> = &'k dyn Fn(
    &mut [Packet<'_, <A as kcrypt::algorithms::AeadAlgorithm>::Nonce>],
) -> Result<(), Error>;

/// A packet's result, text and tag.
type Outcome = (Result<(), Error>, Vec<u8>, [u8; 16]);

/// Runs one batch over the `input` of each case, most of them flat and some not.
fn run_batch<A: AeadReference>(
    rng: &mut Rng,
    cases: &[Case<A>],
    input: impl Fn(&Case<A>) -> (&[u8], [u8; 16]),
    batch: Batch<'_, A>,
) -> Vec<Outcome> {
    let (mut texts, mut tags): (Vec<_>, Vec<_>) = cases
        .iter()
        .map(input)
        .map(|(text, tag)| (Fenced::new(rng, text), tag))
        .unzip();
    let mut lists: Vec<[&mut [u8]; 2]> = (texts.iter_mut())
        .map(|text| {
            let cut = if rng.u8(..8) == 0 {
                rng.usize(..=text.len())
            } else {
                0
            };
            text.split_at_mut(cut).into()
        })
        .collect();
    let mut packets: Vec<_> = (cases.iter().zip(&mut lists).zip(&mut tags))
        .map(|((case, list), tag)| {
            Packet::new(case.nonce, &case.aad, Buffers::scattered(list), tag)
        })
        .collect();
    assert!(
        packets
            .iter()
            .all(|packet| packet.result() == Err(Error::NotRun))
    );
    let whole = batch(&mut packets);
    let results: Vec<_> = packets.iter().map(Packet::result).collect();
    match results.iter().filter(|result| result.is_err()).count() {
        0 => assert_eq!(whole, Ok(())),
        count => assert_eq!(whole, Err(Error::PacketsFailed { count })),
    }
    (results.into_iter().zip(&texts).zip(tags))
        .map(|((result, text), tag)| (result, text.to_vec(), tag))
        .collect()
}

pub fn batches<A: AeadReference>() {
    for_each_key::<A>(5, |rng, key, drivers| {
        for round in 0..sweep(8, 48) {
            // Drivers may treat runs of short or equal packets differently from mixed ones.
            let same_len = rng.usize(..200);
            let mut cases: Vec<_> = (0..rng.usize(..40))
                .map(|_| match (round % 4, rng.usize(..20), rng.usize(..140)) {
                    (0, _, _) => Case::<A>::new(rng, key, 13, same_len),
                    (1, aad_len, len) => Case::new(rng, key, aad_len, len),
                    _ => Case::random(rng, key),
                })
                .collect();
            for driver in drivers {
                let sealed = run_batch(rng, &cases, |case| (&case.plaintext, [0; 16]), &|batch| {
                    driver.seal_batch(batch)
                });
                for (case, (result, text, tag)) in cases.iter().zip(sealed) {
                    assert_bytes!(text, case.ciphertext, "{}", case.label(driver));
                    assert_eq!((result, tag), (Ok(()), case.tag), "{}", case.label(driver));
                }
            }
            let forged: Vec<_> = cases.iter().map(|_| rng.u8(..5) == 0).collect();
            cases
                .iter_mut()
                .zip(&forged)
                .filter(|(_, forged)| **forged)
                .for_each(|(case, _)| forge(rng, case));
            drivers
                .iter()
                .for_each(|driver| check_open_batch(rng, &cases, &forged, driver));
        }
    });
}

fn check_open_batch<A: AeadReference>(
    rng: &mut Rng,
    cases: &[Case<A>],
    forged: &[bool],
    key: &Key<A>,
) {
    let wipes = rng.bool();
    let opened = run_batch(rng, cases, |case| (&case.ciphertext, case.tag), &|batch| {
        if wipes {
            key.open_batch_or_wipe(batch)
        } else {
            key.open_batch(batch)
        }
    });
    for ((case, forged), (result, text, tag)) in cases.iter().zip(forged).zip(opened) {
        let (verdict, left) = match (forged, wipes) {
            (false, _) => (Ok(()), case.plaintext.clone()),
            (true, false) => (Err(Error::BadTag), case.ciphertext.clone()),
            (true, true) => (Err(Error::BadTag), vec![0; text.len()]),
        };
        assert_eq!((result, tag), (verdict, case.tag), "{}", case.label(key));
        assert_bytes!(text, left, "{}", case.label(key));
    }
}

pub fn bad_input<A: AeadReference>() {
    let rng = &mut Rng::with_seed(6);
    let (old, new) = (
        bytes(rng, A::KEY_LENS[A::KEY_LENS.len() - 1]),
        bytes(rng, A::KEY_LENS[0]),
    );
    for mut key in on_every_driver::<A>(&old) {
        for len in (0..70).filter(|len| !A::KEY_LENS.contains(len)) {
            assert!(
                matches!(key.rekey(&vec![1; len]), Err(Error::KeyLength { got, .. }) if got == len)
            );
        }
        Case::<A>::new(rng, &old, 5, 100).check(rng, &key);
        key.rekey(&new).unwrap();
        Case::<A>::new(rng, &new, 5, 100).check(rng, &key);

        let (nonce, mut buffer) = (A::Nonce::default(), [7; 15]);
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
                nonce.as_ref(),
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
