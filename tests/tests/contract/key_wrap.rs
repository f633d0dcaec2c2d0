//! AES-KW and KWP.

use hex_literal::hex;
use kcrypt::algorithms::KeyWrap;
use kcrypt::{AesKeyWrap, AesKeyWrapPadded, Error, Key};
use kcrypt_tests::erased::for_each_key_len;
use kcrypt_tests::inputs::{Fenced, bytes, sweep};
use kcrypt_tests::reference::{aes_block, key_wrap};
use kcrypt_tests::{assert_bytes, on_every_driver};

const KEK: &[u8] = &[1; 16];

fn round_trips<const PADDED: bool>(lens: impl Iterator<Item = usize> + Clone) {
    for_each_key_len(95, &[16, 24, 32], &mut |rng, kek| {
        let drivers = on_every_driver::<KeyWrap<PADDED>>(kek);
        for len in lens.clone() {
            let key = bytes(rng, len);
            let expected = key_wrap(PADDED, kek, &key);
            assert_eq!(Key::<KeyWrap<PADDED>>::wrapped_len(len), expected.len());
            for driver in &drivers {
                let spare = rng.usize(..10);
                let mut out = Fenced::new(rng, &vec![7; expected.len() + spare]);
                assert_bytes!(driver.wrap(&key, &mut out).unwrap(), expected, "{driver:?}");
                assert_eq!(out[expected.len()..], vec![7; spare]);
                let mut out = Fenced::blank(rng, expected.len() - 8);
                assert_bytes!(
                    driver.unwrap(&expected, &mut out).unwrap(),
                    key,
                    "{driver:?}"
                );
            }
        }
    });
}

/// The step's number outgrows a byte from 344 bytes on.
#[test]
fn every_length() {
    let long = [336, 344, sweep(1000, 88_000)];
    round_trips::<false>((16..=sweep(80, 600)).step_by(8).chain(long));
    round_trips::<true>((1..=sweep(42, 600)).chain(long.map(|len| len + 3)));
}

/// RFC 3394, section 4.1, and RFC 5649, section 6.
#[test]
fn the_standards_examples() {
    let out = &mut [0; 32];
    let kek = AesKeyWrap::new(&hex!("000102030405060708090a0b0c0d0e0f")).unwrap();
    assert_eq!(
        kek.wrap(&hex!("00112233445566778899aabbccddeeff"), out)
            .unwrap(),
        hex!("1fa68b0a8112b447 aef34bd8fb5a7b82 9d3e862371d2cfe5")
    );
    let kek = AesKeyWrapPadded::new(&hex!("5840df6e29b02af1 ab493b705bf16ea1 ae8338f4dcc176a8"));
    assert_eq!(
        kek.unwrap().wrap(&hex!("466f7250617369"), out).unwrap(),
        hex!("afbeb0f07dfbf541 9200f2ccb50bb24f")
    );
}

#[track_caller]
fn assert_rejected<const PADDED: bool>(kek: &Key<KeyWrap<PADDED>>, wrapped: &[u8]) {
    let mut out = vec![7; wrapped.len()];
    assert_eq!(kek.unwrap(wrapped, &mut out), Err(Error::BadWrappedKey));
    assert_eq!(out, [vec![0; wrapped.len() - 8], vec![7; 8]].concat());
}

#[test]
fn any_changed_bit_is_rejected_and_releases_nothing() {
    fn check<const PADDED: bool>(len: usize) {
        for kek in on_every_driver::<KeyWrap<PADDED>>(KEK) {
            let wrapped = key_wrap(PADDED, KEK, &vec![2; len]);
            for bit in (0..8 * wrapped.len()).step_by(sweep(7, 1)) {
                let mut damaged = wrapped.clone();
                damaged[bit / 8] ^= 1 << (bit % 8);
                assert_rejected(&kek, &damaged);
            }
        }
    }
    check::<false>(16);
    check::<true>(5);
    check::<true>(21);
    assert_rejected(
        &AesKeyWrap::new(KEK).unwrap(),
        &key_wrap(true, KEK, &[2; 16]),
    );
    assert_rejected(
        &AesKeyWrapPadded::new(KEK).unwrap(),
        &key_wrap(false, KEK, &[2; 16]),
    );
}

/// The function W of SP 800-38F, section 6.1, or one block: it wraps under any check value.
fn wrapped_under(check_value: [u8; 8], text: &[u8]) -> Vec<u8> {
    let encrypt =
        |left: &[u8], right: &[u8]| aes_block(KEK, [left, right].concat().try_into().unwrap());
    if text.len() == 8 {
        return encrypt(&check_value, text).to_vec();
    }
    let (mut left, mut text) = (u64::from_be_bytes(check_value), text.to_vec());
    for step in 1..=6 * text.len() as u64 / 8 {
        let block = encrypt(&left.to_be_bytes(), &text[..8]);
        left = u64::from_be_bytes(block[..8].try_into().unwrap()) ^ step;
        text = [&text[8..], &block[8..]].concat();
    }
    [&left.to_be_bytes()[..], &text].concat()
}

#[test]
fn every_bit_of_the_check_value_counts() {
    let (plain, padded) = (
        AesKeyWrap::new(KEK).unwrap(),
        AesKeyWrapPadded::new(KEK).unwrap(),
    );
    assert_eq!(
        wrapped_under([0xa6; 8], &[2; 16]),
        key_wrap(false, KEK, &[2; 16])
    );
    for bit in 0..64 {
        let wrapped = |right: u64| wrapped_under((right ^ 1 << bit).to_be_bytes(), &[2; 16]);
        assert_rejected(&plain, &wrapped(0xa6a6_a6a6_a6a6_a6a6));
        assert_rejected(&padded, &wrapped(0xa659_59a6_0000_0010));
    }
}

#[test]
fn a_good_constant_does_not_excuse_a_bad_length_or_padding() {
    let kek = AesKeyWrapPadded::new(KEK).unwrap();
    let wrapped = |len: usize, text: &[u8]| {
        wrapped_under((0xa659_59a6 << 32 | len as u64).to_be_bytes(), text)
    };
    for padded_len in [8, 16, 24] {
        let mut text = vec![0; padded_len];
        for len in (0..=padded_len - 8).chain([padded_len + 1, padded_len + 8, u32::MAX as usize]) {
            assert_rejected(&kek, &wrapped(len, &text));
        }
        for len in padded_len - 7..=padded_len {
            let good = kek
                .unwrap(&wrapped(len, &text), &mut [7; 24])
                .map(|key| key.to_vec());
            assert_eq!(good, Ok(vec![0; len]));
            for bit in 8 * len..8 * padded_len {
                text[bit / 8] = 1 << (bit % 8);
                assert_rejected(&kek, &wrapped(len, &text));
                text[bit / 8] = 0;
            }
        }
    }
}

#[test]
fn a_wrong_length_is_named_and_changes_nothing() {
    fn check<const PADDED: bool>(wraps: fn(usize) -> bool, shortest_wrapped: usize) {
        let (kek, mut out) = (Key::<KeyWrap<PADDED>>::new(KEK).unwrap(), [7; 64]);
        for len in 0..=41 {
            let is_named =
                |result| matches!(result, Err(Error::TextLength { got, .. }) if got == len as u64);
            let input = &vec![2; len];
            assert!(
                wraps(len) || is_named(kek.wrap(input, &mut out).map(drop)),
                "{len}"
            );
            let unwraps = len % 8 == 0 && len >= shortest_wrapped;
            assert!(
                unwraps || is_named(kek.unwrap(input, &mut out).map(drop)),
                "{len}"
            );
        }
        let too_short = |needed| Err(Error::BufferTooShort { got: 23, needed });
        assert_eq!(kek.wrap(&[2; 16], &mut out[..23]), too_short(24));
        assert_eq!(kek.unwrap(&[2; 32], &mut out[..23]), too_short(24));
        assert_eq!(out, [7; 64]);
    }
    check::<false>(|len| len % 8 == 0 && len >= 16, 24);
    check::<true>(|len| len >= 1, 16);
}
