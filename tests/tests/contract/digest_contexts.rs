//! A hash runs in every context, opens a section only where that pays, and yields within one.

// Only a kernel may call a CPU offline, or its own code an interrupt handler.
#![allow(unsafe_code)]

use kcrypt_core::fpu::{self, EntryCost, Policy};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_core::{context, counters, cpu};
use kcrypt_tests::erased_hashes::Hash;
use kcrypt_tests::inputs::{Rng, bytes, sweep};

use crate::digests::KEYS;

const SLICE: usize = 16 * 1024;

/// The policy and the CPU's state belong to the thread.
fn on_new_thread(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| _ = scope.spawn(test));
}

/// Makes every kind of call, key set-up included, and returns how many sections they opened.
fn every_call(hash: &Hash, len: usize) -> u64 {
    let (data, before) = (bytes(&mut Rng::with_seed(111), len), counters::read());
    assert_eq!((hash.digest)(&data), (hash.expected)(&data));
    for key in [None, Some(&data[..])] {
        let expected = hash.expected_under(key, &data);
        for start in hash.on_every_driver(key) {
            let mut running = start.begin();
            running.update(None, &data);
            assert_eq!(running.finish(), expected, "{start:?}");
            assert_eq!(start.verify(None, &data, &expected), Ok(()), "{start:?}");
            let digests = start.finish_batch(None, &[&data[..]; 3], 3);
            assert_eq!(digests, Ok(vec![expected.clone(); 3]), "{start:?}");
        }
    }
    for name in hash.hmac_names() {
        let expected = (hash.expected_hkdf)(b"salt", &data, &data, 70);
        assert_eq!(
            (hash.hkdf)(name, b"salt", &data, &[&data], 70),
            (expected, Ok(()))
        );
        let expected = (hash.expected_pbkdf2)(&data, b"salt", 20, 70);
        assert_eq!(
            (hash.pbkdf2)(name, &data, b"salt", 20, 70),
            (expected, Ok(()))
        );
    }
    let counted = counters::read().since(&before);
    assert_eq!(counted.refusals, 0);
    counted.sections
}

pub fn the_same_where_simd_is_unusable(hash: &Hash) {
    let check = || {
        assert_eq!(fpu::entry_cost(), EntryCost::Unusable);
        for len in [0, 100, sweep(3000, SLICE + 100)] {
            assert_eq!(every_call(hash, len), 0);
        }
    };
    on_new_thread(|| {
        fpu::set_policy(Policy::MaskSoftirqs).unwrap();
        context::nmi(check);
        fpu::with_section(|_| check()).unwrap();
        // SAFETY: interrupts are on, and there is none to acknowledge.
        context::with_softirqs_masked(|| unsafe { context::hardirq(check) });
        // SAFETY: this is a task, outside any section.
        unsafe { cpu::take_offline() };
        check();
    });
}

pub fn opens_a_section_only_where_it_pays(hash: &Hash) {
    let check = |cost, lengths: &[(usize, bool)]| {
        assert_eq!(fpu::entry_cost(), cost);
        for start in hash.on_every_driver(None) {
            for &(len, repays) in lengths {
                let (data, before) = (vec![1; len], counters::read());
                // Some drivers gain only from lanes.
                let digest = match repays {
                    true => start
                        .finish_batch(None, &[&data[..]; 8], 8)
                        .unwrap()
                        .remove(7),
                    false => start.finish_with(None, &data),
                };
                assert_eq!(digest, (hash.expected)(&data));
                let sections = counters::read().since(&before).sections;
                // One block repays any section on these.
                let name = start.driver().name();
                let is_always_repaid =
                    ["sha224-shani", "sha256-shani"].contains(&name) || name.ends_with("-ce");
                let expected =
                    (repays || is_always_repaid) && !start.driver().requires().is_empty();
                assert_eq!(
                    sections,
                    expected.into(),
                    "{start:?}, {len} bytes at {cost:?}"
                );
            }
        }
    };
    on_new_thread(|| {
        fpu::set_policy(Policy::SaveOnStack).unwrap();
        context::nmi(|| check(EntryCost::Moves, &[(SLICE, true)]));
        fpu::set_policy(Policy::NestedSave).unwrap();
        check(EntryCost::Free, &[(SLICE, true)]);
        fpu::with_section(|_| check(EntryCost::FullSave, &[(3, false), (SLICE, true)])).unwrap();
    });
}

/// How often a softirq that is always pending may run during `request`, if that opens a section.
fn chances(request: impl FnOnce()) -> Option<usize> {
    const ALWAYS_PENDING: Vector = Vector::new(0);
    let handler = || softirq::raise(ALWAYS_PENDING);
    let chances = softirq::with_handler(ALWAYS_PENDING, Handler::new(&handler), || {
        softirq::raise(ALWAYS_PENDING);
        let before = counters::read();
        request();
        // The handler is never done, so each chance to run ends at a limit.
        let events = counters::read().since(&before);
        (events.sections > 0).then_some((events.pass_limit_hits + events.early_stops) as usize)
    });
    chances.unwrap()
}

pub fn lets_softirqs_run_between_slices(hash: &Hash) {
    const SLICES: usize = 8;
    let data = &vec![0; SLICES * SLICE];
    // Each of these compresses at least one block.
    let blocks = data.len() / hash.block_len;
    for start in KEYS.into_iter().flat_map(|key| hash.on_every_driver(key)) {
        if start.driver().requires().is_empty() {
            continue;
        }
        let mut sliced = 0;
        let mut check = |call: &str, request: &dyn Fn()| {
            let chances = chances(request);
            assert!(
                chances.is_none_or(|it| it >= SLICES),
                "{start:?}, {call}: {chances:?}"
            );
            sliced += usize::from(chances.is_some());
        };
        check("one call", &|| _ = start.finish_with(None, data));
        check("an update", &|| start.begin().update(None, data));
        let batches = [4 * SLICE, SLICE / 2 + 1, 1420, 64].map(|len| data.chunks(len).collect());
        for messages in batches.into_iter().chain([vec![&data[..0]; blocks]]) {
            check(&format!("a batch of {}", messages.len()), &|| {
                start.finish_batch(None, &messages, messages.len()).unwrap();
            });
        }
        let name = start.driver().name();
        if name.starts_with("hmac") {
            check("a long key", &|| _ = (hash.hmac)(name, data));
            check("HKDF", &|| {
                _ = (hash.hkdf)(name, b"", b"", &[&data[..1024]], 128 * hash.digest_len)
            });
            check("PBKDF2", &|| {
                _ = (hash.pbkdf2)(name, b"", b"", blocks as u32, 1)
            });
        }
        assert!(sliced > 0, "{start:?} never opened a section");
    }
}
