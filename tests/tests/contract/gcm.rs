//! GCM's odd lengths, its incremental form, and GMAC.

use kcrypt::algorithms::{Gcm, Gmac};
use kcrypt::{AesGcm, Buffers, Error};
use kcrypt_tests::erased::{Aead, AeadKey};
use kcrypt_tests::guarded::{Guarded, Side};
use kcrypt_tests::inputs::{self, Rng, Shape, bytes, sweep};
use kcrypt_tests::reference::{aes_block, gcm};
use kcrypt_tests::{assert_bytes, on_every_driver};

use crate::aead::{Case, for_each_key};
use crate::cipher::pieces;

pub const GCM: &Aead = &Aead::of::<Gcm>();

#[test]
fn every_length_against_aad_near_each_boundary() {
    let boundaries = [0, 16, 32, 64, 128, 256, 512];
    let aad_lens = boundaries
        .into_iter()
        .flat_map(|len: usize| len.saturating_sub(1)..=len + 1);
    let rng = &mut Rng::with_seed(41);
    let key = bytes(rng, 16);
    let drivers = on_every_driver::<Gcm>(&key);
    for aad_len in aad_lens {
        for len in (0..=2100).step_by(sweep(97, 1)) {
            let case = Case::new(GCM, rng, &key, aad_len, len);
            drivers.iter().for_each(|driver| case.check(rng, driver));
        }
    }
}

fn check_lengths(
    rng: &mut Rng,
    key: &[u8],
    drivers: &[&dyn AeadKey],
    nonce: &[u8],
    len: usize,
    tag_len: usize,
) {
    let (aad, plaintext) = (bytes(rng, 21), bytes(rng, len));
    let (ciphertext, full_tag) = gcm(key, nonce, &aad, &plaintext);
    for driver in drivers {
        let label = format!(
            "{}, nonce of {}, tag of {tag_len}",
            driver.driver().name(),
            nonce.len()
        );
        let (mut text, mut tag) = (plaintext.clone(), vec![0; tag_len]);
        driver
            .seal_hazardous_lengths(nonce, &[&aad], Buffers::in_place(&mut text), &mut tag)
            .unwrap();
        assert_bytes!(
            [&text[..], &tag].concat(),
            [&ciphertext[..], &full_tag[..tag_len]].concat(),
            "{label}"
        );
        for verdict in [Err(Error::BadTag), Ok(())] {
            tag[tag_len - 1] ^= 0x80;
            let opened =
                driver.open_hazardous_lengths(nonce, &[&aad], Buffers::in_place(&mut text), &tag);
            assert_eq!(opened, verdict, "{label}");
        }
        assert_bytes!(text, plaintext, "{label}");
    }
}

#[test]
fn odd_nonces_and_short_tags() {
    for_each_key(GCM, 42, |rng, key, drivers| {
        for nonce_len in [1, 12, 13, 16, 60, 128] {
            for tag_len in [4, 8, 12, 13, 14, 15, 16] {
                let (nonce, len) = (bytes(rng, nonce_len), inputs::length(rng));
                check_lengths(rng, key, drivers, &nonce, len, tag_len);
            }
        }
    });
}

/// Multiplication in GHASH's field (SP 800-38D, algorithm 1).
fn multiply(x: u128, mut y: u128) -> u128 {
    (0..128).rev().fold(0, |product, bit| {
        let term = y * (x >> bit & 1);
        y = (y >> 1) ^ ((0xe1 << 120) * (y & 1));
        product ^ term
    })
}

/// `x` to the power 2^128 - 2.
fn invert(x: u128) -> u128 {
    (0..127).fold(1 << 127, |power, _| {
        let power = multiply(power, x);
        multiply(power, power)
    })
}

#[test]
fn the_counter_wraps_in_32_bits_without_carrying() {
    for_each_key(GCM, 43, |rng, key, drivers| {
        let inverse = invert(u128::from_be_bytes(aes_block(key, [0; 16])));
        for blocks_before in (0..70).step_by(sweep(9, 1)) {
            // A 16-byte nonce hashes to J0 = (nonce * H + 128) * H, so any J0 can be had.
            let first_counter = (rng.u128(..) | 0xffff_ffff) - blocks_before;
            let nonce = multiply(multiply(first_counter, inverse) ^ 128, inverse).to_be_bytes();
            let empty_tag = gcm(key, &nonce, &[], &[]).1;
            assert_eq!(
                empty_tag,
                aes_block(key, first_counter.to_be_bytes()),
                "the nonce gives J0"
            );
            check_lengths(rng, key, drivers, &nonce, 1500, 16);
        }
    });
}

#[test]
fn in_pieces() {
    for_each_key(GCM, 44, |rng, key, _| {
        let drivers = &on_every_driver::<Gcm>(key);
        for round in 0..sweep(12, 120) {
            let case = Case::random(GCM, rng, key);
            let nonce = case.nonce[..].try_into().unwrap();
            for driver in drivers {
                let (mut sealer, mut opener) = (
                    driver.begin_seal(nonce),
                    driver.begin_open_unverified(nonce),
                );
                let mut aad = &case.aad[..];
                for len in pieces(rng, round, aad.len()) {
                    let piece = aad.split_off(..len).unwrap();
                    sealer.aad(piece).unwrap();
                    kcrypt::with_section(|section| opener.within(&section).aad(piece))
                        .unwrap()
                        .unwrap();
                }
                let (mut rest, mut sealed, mut opened) =
                    (&case.plaintext[..], Vec::new(), Vec::new());
                for len in pieces(rng, round, rest.len()) {
                    let shape = Shape::ALL[rng.usize(..5)];
                    let (_, piece) = shape.run(rng, rest.split_off(..len).unwrap(), |text| {
                        sealer.update(text).unwrap()
                    });
                    opened.extend(
                        shape
                            .run(rng, &piece, |text| opener.update_unverified(text).unwrap())
                            .1,
                    );
                    sealed.extend(piece);
                }
                assert_bytes!(sealed, case.ciphertext, "{}", case.label(driver));
                assert_bytes!(opened, case.plaintext, "{}", case.label(driver));
                assert_eq!(
                    (sealer.finish(), opener.verify(&case.tag)),
                    (Ok(case.tag), Ok(()))
                );
            }
        }
    });
}

#[test]
fn pieces_out_of_order_are_refused() {
    let key = AesGcm::new(&[1; 16]).unwrap();
    let tag = gcm(&[1; 16], &[2; 12], b"", &[0]).1;
    let mut sealer = key.begin_seal(&[2; 12]);
    sealer.update(Buffers::in_place(&mut [0])).unwrap();
    assert_eq!(sealer.aad(b"late"), Err(Error::AadAfterText));
    assert_eq!(sealer.finish(), Ok(tag));
    assert_eq!(
        sealer.update(Buffers::in_place(&mut [0])),
        Err(Error::Finished)
    );
    assert_eq!(sealer.finish(), Err(Error::Finished));

    let mut opener = key.begin_open_unverified(&[2; 12]);
    assert_eq!(opener.verify(&tag), Err(Error::BadTag));
    assert_eq!(
        opener.verify(&gcm(&[1; 16], &[2; 12], b"", b"").1),
        Err(Error::Finished)
    );
}

#[test]
fn gmac_is_gcm_without_a_text() {
    for_each_key(GCM, 45, |rng, key, _| {
        let drivers = on_every_driver::<Gmac>(key);
        for _ in 0..sweep(12, 120) {
            let len = inputs::length(rng);
            let Case {
                nonce, aad, tag, ..
            } = Case::new(GCM, rng, key, len, 0);
            let nonce = nonce.try_into().unwrap();
            for gmac in &drivers {
                assert_eq!(
                    gmac.authenticate(&nonce, &aad),
                    Ok(tag),
                    "{gmac:?}, {len} bytes"
                );
                assert_eq!(gmac.verify(&nonce, &aad, &tag), Ok(()));
                assert_eq!(
                    gmac.verify(&nonce, &[&aad[..], &[0]].concat(), &tag),
                    Err(Error::BadTag)
                );
            }
        }
    });
}

/// Near the end of a page the masked drivers move their bytes in another way.
#[test]
fn texts_and_segments_on_either_side_of_a_page_boundary() {
    let rng = &mut Rng::with_seed(47);
    let (key, nonce) = (bytes(rng, 16), [7; 12]);
    let mut guarded = Guarded::default();
    let memory = guarded.against(Side::Start, 2 * 4096);
    for driver in on_every_driver::<Gcm>(&key) {
        for (before, len) in (1..=130).flat_map(|before| [(before, 61), (before, 131)]) {
            let (aad, plaintext) = (bytes(rng, 13), bytes(rng, len));
            let expected = gcm(&key, &nonce, &aad, &plaintext);
            for cut in [0, rng.usize(1..len), before.min(len)] {
                memory.fill(0xa5);
                let place = 4096 - before..4096 - before + len;
                let text = &mut memory[place.clone()];
                text.copy_from_slice(&plaintext);
                let tag = match text.split_at_mut(cut) {
                    ([], flat) => driver.seal(&nonce, &aad, flat),
                    (first, second) => driver.seal_buffers(
                        &nonce,
                        &[&aad],
                        Buffers::scattered(&mut [first, second]),
                    ),
                };
                let label = format!("{}, {before} before, cut at {cut}", driver.driver().name());
                assert_eq!((text.to_vec(), tag.unwrap()), expected, "{label}");
                memory[place].fill(0xa5);
                assert!(memory.iter().all(|&byte| byte == 0xa5), "{label}");
            }
        }
    }
}
