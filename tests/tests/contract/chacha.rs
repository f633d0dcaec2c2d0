//! ChaCha20's counter, Poly1305's carries, and Linux's conventions for both.

use hex_literal::hex;
use kcrypt::algorithms::{ChaCha, ChaChaPoly, Esp};
use kcrypt::registry::{Kind, Registry};
use kcrypt::{Buffers, ChaCha20, Error};
use kcrypt_tests::erased::{Aead, AeadKey, BatchCall, Cipher};
use kcrypt_tests::inputs::{Rng, bytes, sweep};
use kcrypt_tests::reference::{AeadReference, CipherReference};
use kcrypt_tests::{assert_bytes, on_every_driver};
use num_bigint::BigUint;

use crate::cipher::{check, for_each_key};

const CHACHA: &Cipher = &Cipher::of::<ChaCha>();
const CHACHA_POLY: &Aead = &Aead::of::<ChaChaPoly>();

fn iv_at(counter: u32, nonce: &[u8]) -> [u8; 16] {
    [&counter.to_le_bytes(), nonce].concat().try_into().unwrap()
}

#[test]
fn counter_carries_at_each_position_in_a_pass() {
    for_each_key(CHACHA, 71, |rng, key, drivers| {
        for bits in [8, 16, 24, 31] {
            for blocks_before in (1..=60).step_by(sweep(7, 1)).chain([255, 256]) {
                let iv = iv_at((1 << bits) - blocks_before, &bytes(rng, 12));
                let len = 64 * blocks_before as usize + rng.usize(1..700);
                check(CHACHA, rng, key, drivers, &iv, len);
            }
        }
    });
}

#[test]
fn counter_runs_to_its_last_block_and_no_further() {
    for_each_key(CHACHA, 72, |rng, key, drivers| {
        for blocks in (1..=60).step_by(sweep(7, 1)).chain([256, 257]) {
            let (iv, left) = (
                iv_at(u32::wrapping_neg(blocks), &bytes(rng, 12)),
                64 * blocks as usize,
            );
            // The first of these, with one block left, is QUIC's mask for an all-ones sample.
            for len in [left - 59, left] {
                check(CHACHA, rng, key, drivers, &iv, len);
            }
            for driver in drivers {
                let mut text = vec![0; left + 1];
                let refusal = Error::CounterExhausted {
                    got: left as u64 + 1,
                    room: left as u64,
                };
                assert_eq!(driver.encrypt(&iv, &mut text), Err(refusal));
                assert_bytes!(text, vec![0; left + 1], "{driver:?}");
            }
        }
    });
}

#[test]
fn counter_limit_holds_across_pieces() {
    for_each_key(CHACHA, 73, |rng, key, _| {
        let iv = iv_at(u32::MAX - 1, &bytes(rng, 12));
        for driver in on_every_driver::<ChaCha>(key) {
            let (mut keystream, mut text) = (driver.keystream(&iv), [0; 129]);
            let mut apply = |range| keystream.apply(Buffers::in_place(&mut text[range]));
            let refusal = Err(Error::CounterExhausted {
                got: 129,
                room: 128,
            });
            assert_eq!(apply(0..100), Ok(()));
            assert_eq!(apply(100..129), refusal);
            assert_eq!(apply(100..128), Ok(()));
            assert_eq!(apply(128..129), refusal);
            let expected = [ChaCha::expected(key, &iv, &[0; 128]), vec![0]].concat();
            assert_bytes!(text, expected, "{driver:?}");
        }
    });
}

/// The tag of each of eight copies of a message, sealed in one batch, whose lanes hash it afresh.
fn tags_in_lanes(key: &dyn AeadKey, nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> [[u8; 16]; 8] {
    let (mut texts, mut tags) = (vec![plaintext.to_vec(); 8], [[0; 16]; 8]);
    let packets = texts.iter_mut().zip(&mut tags);
    let packets = packets.map(|(text, tag)| (nonce, aad, Buffers::in_place(text), tag));
    key.batch(BatchCall::Seal, packets.collect());
    tags
}

/// Random blocks leave the hash's limbs half full. These fill and empty them.
#[test]
fn hash_takes_all_ones_and_all_zeros() {
    let rng = &mut Rng::with_seed(74);
    for len in (0..2200).step_by(sweep(176, 16)).chain([16_384, 40_000]) {
        for fill in [0, 0xff] {
            let (key, nonce, filled) = (bytes(rng, 32), [rng.u8(..); 12], vec![fill; len]);
            let plaintext = ChaCha::expected(&key, &iv_at(1, &nonce), &filled);
            let (_, tag) = ChaChaPoly::expected(&key, &nonce, &filled, &plaintext);
            let short_aad = &filled[..len.min(64)];
            let (_, in_lanes) = ChaChaPoly::expected(&key, &nonce, short_aad, &plaintext);
            for driver in (CHACHA_POLY.on_every_driver)(&key) {
                let tags = tags_in_lanes(&*driver, &nonce, short_aad, &plaintext);
                assert_eq!(tags, [in_lanes; 8], "{driver:?}, {len}");
                let mut text = plaintext.clone();
                assert_eq!(
                    driver.seal(&nonce, &filled, &mut text),
                    Ok(tag),
                    "{driver:?}, {len}"
                );
                assert_eq!(
                    driver.open(&nonce, &filled, &mut text, &tag),
                    Ok(()),
                    "{driver:?}, {len}"
                );
            }
        }
    }
}

/// AAD of `blocks` blocks under which an empty text hashes to `target`, if this draw allows one.
fn aad_hashing_to(rng: &mut Rng, r: &BigUint, blocks: usize, target: &BigUint) -> Option<Vec<u8>> {
    let (modulus, block_bit) = (modulus(), BigUint::from(1u8) << 128);
    let mut aad = bytes(rng, 16 * (blocks - 1));
    let before = aad.chunks(16).fold(BigUint::ZERO, |hash, block| {
        (hash + BigUint::from_bytes_le(block) + &block_bit) * r % &modulus
    });
    // Undo the block of lengths, and then the last block of AAD.
    let inverse = r.modinv(&modulus)?;
    let undo = |hash: &BigUint, known: BigUint| {
        (hash * &inverse + 2u8 * &modulus - known - &block_bit) % &modulus
    };
    let last = undo(&undo(target, (16 * blocks).into()), before);
    aad.extend(u128::try_from(last).ok()?.to_le_bytes());
    Some(aad)
}

fn modulus() -> BigUint {
    (BigUint::from(1u8) << 130) - 5u8
}

/// Only a hash within 5 of the modulus takes the final subtraction, which chance never gives.
#[test]
fn hash_is_reduced_on_both_sides_of_the_modulus() {
    let rng = &mut Rng::with_seed(76);
    for blocks in [2, 4, 5, 40, 1100] {
        for target in (0..12u8).map(|step| (modulus() - 6u8 + step) % modulus()) {
            let (key, nonce) = (bytes(rng, 32), [0; 12]);
            let hash_key = ChaCha::expected(&key, &[0; 16], &[0; 32]);
            let [r, pad] = [0, 1].map(|half| u128::from_le_bytes(hash_key.as_chunks().0[half]));
            let r = BigUint::from(r & 0x0fff_fffc_0fff_fffc_0fff_fffc_0fff_ffff);
            let aad = (0..200)
                .find_map(|_| aad_hashing_to(rng, &r, blocks, &target))
                .unwrap();

            let (_, tag) = ChaChaPoly::expected(&key, &nonce, &aad, &[]);
            let hash = u128::from_le_bytes(tag).wrapping_sub(pad);
            assert_eq!(
                target & BigUint::from(u128::MAX),
                hash.into(),
                "the AAD misses"
            );
            for driver in (CHACHA_POLY.on_every_driver)(&key) {
                assert_eq!(
                    driver.seal(&nonce, &aad, &mut []),
                    Ok(tag),
                    "{driver:?}, {blocks} blocks"
                );
                let tags = tags_in_lanes(&*driver, &nonce, &aad, &[]);
                assert_eq!(tags, [tag; 8], "{driver:?}, {blocks} blocks");
            }
        }
    }
}

/// Two blocks of this ciphertext were solved for, to bring the running hash to 2^128 + 2^40. Every
/// tier then carries into its top word, which random blocks do once in 2^28 tries or less.
#[test]
fn hash_carries_into_its_top_word() {
    let (key, nonce, mut ciphertext) = ([0; 32], hex!("170000000000000000000000"), [0; 512]);
    ciphertext[320..336].copy_from_slice(&hex!("f7edd132abc25fe9947e2f71999ecc70"));
    ciphertext[496..].copy_from_slice(&hex!("f89175119ec42a1e4c65af2ac99c2f6c"));
    let plaintext = ChaCha::expected(&key, &iv_at(1, &nonce), &ciphertext);
    let (_, tag) = ChaChaPoly::expected(&key, &nonce, &[], &plaintext);
    for driver in (CHACHA_POLY.on_every_driver)(&key) {
        let mut text = plaintext.clone();
        assert_eq!(driver.seal(&nonce, &[], &mut text), Ok(tag), "{driver:?}");
        let opened = driver.open(&nonce, &[], &mut text, &tag);
        assert_eq!(opened, Ok(()), "{driver:?}");
    }
}

#[test]
fn registered_cipher_leaves_its_iv() {
    let entry = Registry::builtin()
        .find(Kind::Skcipher, "chacha20")
        .unwrap();
    let (mut iv, mut text) = ([2; 16], [0; 200]);
    let cipher = entry.skcipher(&[1; 32]).unwrap();
    cipher
        .encrypt(&mut iv, Buffers::in_place(&mut text))
        .unwrap();
    assert_eq!(iv, [2; 16]);
    assert_bytes!(text, ChaCha::expected(&[1; 32], &iv, &[0; 200]), "by name");
    assert_eq!(entry.driver(), ChaCha20::new(&[1; 32]).unwrap().driver());
}

#[test]
fn registered_esp_drops_the_iv_from_aad_of_any_length() {
    let rng = &mut Rng::with_seed(75);
    let entry = Registry::builtin().find(Kind::Aead, "rfc7539esp(chacha20,poly1305)");
    let (key, iv, plaintext) = (bytes(rng, 36), bytes(rng, 8), bytes(rng, 100));
    let aead = entry.unwrap().aead(&key).unwrap();
    for header in [0, 1, 8, 12, 33].map(|len| bytes(rng, len)) {
        let (mut text, mut tag) = (plaintext.clone(), [0; 16]);
        aead.seal(&iv, &[&header, &iv], Buffers::in_place(&mut text), &mut tag)
            .unwrap();
        assert_eq!(
            (text, tag),
            Esp::<ChaChaPoly>::expected(&key, &iv, &header, &plaintext)
        );
    }
    let refusal = aead.seal(&iv, &[&iv[..7]], Buffers::in_place(&mut []), &mut [0; 16]);
    assert!(
        matches!(refusal, Err(Error::AadLength { got: 7, .. })),
        "{refusal:?}"
    );
}
