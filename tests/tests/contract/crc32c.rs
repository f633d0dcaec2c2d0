//! CRC32C, against the `crc` crate's tables.

use kcrypt::registry::{Kind, Registry};
use kcrypt::{Crc32c, Error};
use kcrypt_tests::inputs::{self, Fenced, Rng, Segments, bytes, sweep};

static REFERENCE: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);

fn every_driver() -> impl Iterator<Item = Crc32c> {
    let available = Crc32c::drivers()
        .iter()
        .filter(|driver| driver.is_available());
    available.map(|driver| Crc32c::with_driver(driver.name()).unwrap())
}

#[test]
fn every_length() {
    let rng = &mut Rng::with_seed(81);
    for len in inputs::every_length() {
        let data = bytes(rng, len);
        let (expected, data) = (REFERENCE.checksum(&data), Fenced::new(rng, &data));
        assert_eq!(kcrypt::crc32c(&data), expected, "{len} bytes");
        for mut crc in every_driver() {
            crc.update(&data);
            assert_eq!(crc.value(), expected, "{crc:?}, {len} bytes");
        }
    }
}

#[test]
fn in_pieces_continued_and_within_a_section() {
    let rng = &mut Rng::with_seed(82);
    for _ in 0..sweep(30, 500) {
        let len = inputs::length(rng);
        let data = bytes(rng, len);
        let pieces = Segments::new(rng, &data);
        for start in every_driver() {
            let mut crc = start.clone();
            for piece in pieces.parts() {
                crc = start.continuing(crc.value());
                if rng.bool() {
                    crc.update(piece);
                } else {
                    kcrypt::with_section(|section| crc.within(&section).update(piece)).unwrap();
                }
            }
            assert_eq!(
                crc.value(),
                REFERENCE.checksum(&data),
                "{crc:?}, {len} bytes"
            );
        }
    }
}

#[test]
fn default_driver_is_the_one_that_the_registry_ranks_first() {
    let best = Registry::builtin().find(Kind::Hash, "crc32c").unwrap();
    assert_eq!(Crc32c::new().driver(), best.driver());
    assert_eq!(
        Crc32c::with_driver("crc32c").unwrap_err(),
        Error::NoSuchDriver
    );
}

#[test]
fn registered_key_is_the_first_remainder_or_empty() {
    let entry = Registry::builtin().find(Kind::Hash, "crc32c").unwrap();
    let (front, back) = (&b"1234"[..], &b"56789"[..]);
    let remainder = (!REFERENCE.checksum(front)).to_le_bytes();
    for (key, data) in [(&[][..], [front, back]), (&remainder, [&[], back])] {
        let mut digest = [0; 4];
        entry.hash(key).unwrap().digest(&data, &mut digest).unwrap();
        assert_eq!(digest, REFERENCE.algorithm.check.to_le_bytes());
    }
    assert!(matches!(
        entry.hash(&[0; 3]),
        Err(Error::KeyLength { got: 3, .. })
    ));
    let refusal = entry.hash(&[]).unwrap().digest(&[], &mut [0; 8]);
    assert!(matches!(refusal, Err(Error::TagLength { got: 8, .. })));
}
