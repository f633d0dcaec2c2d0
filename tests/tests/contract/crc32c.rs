//! CRC32C, against the `crc` crate's tables.

use kcrypt::registry::{Kind, Registry};
use kcrypt::{Crc32c, Error};
use kcrypt_core::fpu::{self, EntryCost, Policy};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_core::{context, counters};
use kcrypt_tests::inputs::{self, Fenced, Rng, Segments, bytes, sweep};

static REFERENCE: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);

fn every_driver() -> impl Iterator<Item = Crc32c> {
    let available = Crc32c::drivers()
        .iter()
        .filter(|driver| driver.is_available());
    available.map(|driver| {
        let crc = Crc32c::with_driver(driver.name()).unwrap();
        assert_eq!(crc.driver(), driver);
        crc
    })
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

fn uses_vectors(crc: &Crc32c) -> bool {
    crc.driver().name().contains("vpclmul")
}

/// Checks every driver just now, when vector ones should open a section for these lengths or not.
fn check_sections(cost: EntryCost, lengths: [(usize, bool); 2]) {
    assert_eq!(fpu::entry_cost(), cost);
    for (len, repays) in lengths {
        let data = bytes(&mut Rng::with_seed(83), len);
        for mut crc in every_driver() {
            let before = counters::read();
            crc.update(&data);
            let events = counters::read().since(&before);
            let label = format!("{crc:?}, {len} bytes at {cost:?}");
            assert_eq!(crc.value(), REFERENCE.checksum(&data), "{label}");
            assert_eq!(
                events.sections,
                u64::from(repays && uses_vectors(&crc)),
                "{label}"
            );
            assert_eq!(events.refusals, 0, "{label}");
        }
    }
}

#[test]
fn opens_a_section_only_where_it_pays_and_never_fails() {
    // The policy belongs to the thread.
    let test = || {
        fpu::set_policy(Policy::MaskSoftirqs).unwrap();
        check_sections(EntryCost::Free, [(191, false), (192, true)]);
        let refused = || check_sections(EntryCost::Unusable, [(192, false), (40_000, false)]);
        context::nmi(refused);
        fpu::with_section(|_| refused()).unwrap();

        fpu::set_policy(Policy::SaveOnStack).unwrap();
        context::nmi(|| check_sections(EntryCost::Moves, [(383, false), (2048, true)]));

        fpu::set_policy(Policy::NestedSave).unwrap();
        let nested = || check_sections(EntryCost::FullSave, [(4096, false), (8192, true)]);
        fpu::with_section(|_| nested()).unwrap();
    };
    std::thread::spawn(test).join().unwrap();
}

#[test]
fn lets_softirqs_run_between_slices() {
    const ALWAYS_PENDING: Vector = Vector::new(0);
    const SLICES: usize = 64;
    let data = vec![0; SLICES * 16 * 1024];
    let handler = || softirq::raise(ALWAYS_PENDING);
    for mut crc in every_driver().filter(uses_vectors) {
        let chances = softirq::with_handler(ALWAYS_PENDING, Handler::new(&handler), || {
            softirq::raise(ALWAYS_PENDING);
            let before = counters::read();
            crc.update(&data);
            // The handler is never done, so each chance to run ends at a limit.
            let events = counters::read().since(&before);
            (events.pass_limit_hits + events.early_stops) as usize
        });
        assert!(chances.unwrap() >= SLICES, "{crc:?}: {chances:?}");
    }
}
