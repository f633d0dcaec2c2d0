//! CTR_DRBG.

use std::num::NonZeroU64;

use kcrypt::{CtrDrbg, Error, with_section};
use kcrypt_tests::assert_bytes;
use kcrypt_tests::inputs::{self, Fenced, Rng, bytes, sweep};
use kcrypt_tests::reference::{self, aes_block};

fn on_every_driver() -> impl Iterator<Item = CtrDrbg> {
    let drivers = CtrDrbg::drivers().iter().filter(|it| it.is_available());
    drivers.map(|driver| CtrDrbg::with_driver(driver.name()).unwrap())
}

#[track_caller]
fn check_next(drbg: &mut CtrDrbg, expected: &mut reference::CtrDrbg, len: usize) {
    let mut out = vec![7; len];
    drbg.generate(&[], &mut out).unwrap();
    assert_bytes!(out, expected.generate(&[], len), "{drbg:?}");
}

/// One generator serves all the rounds, so each instantiation must forget the one before.
#[test]
fn any_steps_with_inputs_of_any_lengths() {
    for mut drbg in on_every_driver() {
        let rng = &mut Rng::with_seed(96);
        for round in 0..sweep(40, 400) {
            let derives = round % 2 == 0;
            let input = |rng: &mut Rng, least, direct: std::ops::RangeInclusive<usize>| {
                let len = rng.usize(if derives { least..=least + 70 } else { direct });
                bytes(rng, len)
            };
            let (entropy, nonce) = (input(rng, 32, 48..=48), input(rng, 16, 0..=0));
            let personal = input(rng, 0, 0..=48);
            match derives {
                true => drbg.instantiate(&entropy, &nonce, &personal),
                false => drbg.instantiate_without_derivation(&entropy, &personal),
            }
            .unwrap();
            let mut expected =
                reference::CtrDrbg::instantiate(derives, &entropy, &nonce, &personal);
            for _ in 0..5 {
                let additional = if rng.bool() {
                    input(rng, 0, 0..=48)
                } else {
                    Vec::new()
                };
                if rng.u8(..3) == 0 {
                    let entropy = input(rng, 32, 48..=48);
                    drbg.reseed(&entropy, &additional).unwrap();
                    expected.reseed(&entropy, &additional);
                    continue;
                }
                let len = inputs::length(rng) % if round < 8 { 65_537 } else { 100 };
                let mut out = Fenced::blank(rng, len);
                match rng.bool() {
                    true => drbg.generate(&additional, &mut out),
                    false => {
                        with_section(|it| drbg.within(&it).generate(&additional, &mut out)).unwrap()
                    }
                }
                .unwrap();
                assert_bytes!(
                    out,
                    expected.generate(&additional, len),
                    "{drbg:?}, round {round}"
                );
            }
        }
    }
}

/// Without the derivation function, the entropy can put the counter anywhere.
#[test]
fn the_counter_carries_through_all_its_bits() {
    let mask = u128::from_be_bytes(aes_block(&[0; 32], 3u128.to_be_bytes()));
    for mut drbg in on_every_driver() {
        for (bits, before) in [8, 32, 64, 128]
            .into_iter()
            .flat_map(|bits| [0, 1, 3, 5].map(|it| (bits, it)))
        {
            let counter = (u128::MAX >> (128 - bits)) - before;
            let entropy = [&[1; 32][..], &(counter ^ mask).to_be_bytes()].concat();
            let mut expected = reference::CtrDrbg::instantiate(false, &entropy, &[], &[]);
            assert_eq!(expected.keys[0][32..], counter.to_be_bytes());
            drbg.instantiate_without_derivation(&entropy, &[]).unwrap();
            check_next(&mut drbg, &mut expected, 50);
            check_next(&mut drbg, &mut expected, 16);
        }
    }
}

#[test]
fn it_stops_at_its_interval_until_it_is_reseeded() {
    let (mut drbg, mut out) = (CtrDrbg::new(), [7; 16]);
    assert_eq!(drbg.generate(&[], &mut out), Err(Error::NotInstantiated));
    assert_eq!(drbg.reseed(&[1; 48], &[]), Err(Error::NotInstantiated));
    drbg.set_reseed_interval(NonZeroU64::new(2).unwrap());
    for _ in 0..2 {
        drbg.instantiate(&[1; 48], &[], &[]).unwrap();
        let expected = &mut reference::CtrDrbg::instantiate(true, &[1; 48], &[], &[]);
        for is_reseeded in [false, true] {
            if is_reseeded {
                drbg.reseed(&[2; 32], &[]).unwrap();
                expected.reseed(&[2; 32], &[]);
            }
            check_next(&mut drbg, expected, 0);
            check_next(&mut drbg, expected, 20);
            assert_eq!(drbg.generate(&[], &mut out), Err(Error::ReseedRequired));
        }
    }
    assert_eq!(out, [7; 16]);
}

#[test]
fn a_wrong_length_is_named_and_changes_nothing() {
    macro_rules! assert_refused {
        ($call:expr, $variant:ident, $got:literal) => {
            assert!(matches!($call, Err(Error::$variant { got: $got, .. })))
        };
    }
    let (mut drbg, mut out) = (CtrDrbg::new(), vec![7; 65_537]);
    for derives in [true, false] {
        match derives {
            true => drbg.instantiate(&[1; 48], &[], &[]),
            false => drbg.instantiate_without_derivation(&[1; 48], &[]),
        }
        .unwrap();
        assert_refused!(drbg.instantiate(&[2; 31], &[2; 17], &[]), EntropyLength, 31);
        assert_refused!(drbg.instantiate(&[2; 47], &[2; 15], &[]), NonceLength, 15);
        assert_refused!(
            drbg.instantiate_without_derivation(&[2; 47], &[]),
            EntropyLength,
            47
        );
        assert_refused!(
            drbg.instantiate_without_derivation(&[2; 49], &[]),
            EntropyLength,
            49
        );
        assert_refused!(
            drbg.instantiate_without_derivation(&[2; 48], &[2; 49]),
            AdditionalInputLength,
            49
        );
        assert_refused!(drbg.reseed(&[2; 31], &[]), EntropyLength, 31);
        assert_refused!(drbg.generate(&[], &mut out), TextLength, 65_537);
        if !derives {
            assert_refused!(drbg.reseed(&[2; 32], &[]), EntropyLength, 32);
            assert_refused!(drbg.reseed(&[2; 48], &[2; 49]), AdditionalInputLength, 49);
            assert_refused!(
                drbg.generate(&[2; 49], &mut out[..1]),
                AdditionalInputLength,
                49
            );
        }
        let expected = &mut reference::CtrDrbg::instantiate(derives, &[1; 48], &[], &[]);
        check_next(&mut drbg, expected, 65_536);
        check_next(&mut drbg, expected, 1);
    }
    assert!(out == vec![7; 65_537]);
    assert_eq!(
        CtrDrbg::with_driver("ctr-aes-generic").unwrap_err(),
        Error::NoSuchDriver
    );
}
