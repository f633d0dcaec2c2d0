//! The shapes that a GCM driver may have code of its own for: runs of short packets, and segments.

use kcrypt::algorithms::Gcm;
use kcrypt::{Buffers, Error, Packet};
use kcrypt_tests::erased::{AeadKey, BatchCall};
use kcrypt_tests::inputs::{Fenced, Rng, sweep};
use kcrypt_tests::{assert_bytes, on_every_driver, reference};

use crate::aead::{Case, for_each_key};
use crate::gcm::GCM;

/// Every packet must succeed.
fn run<'a>(
    key: &dyn AeadKey,
    call: BatchCall,
    cases: &'a [Case],
    texts: impl Iterator<Item = Buffers<'a>>,
    tags: &'a mut [[u8; 16]],
) {
    let packets = (cases.iter().zip(texts).zip(tags))
        .map(|((case, text), tag)| (&*case.nonce, &*case.aad, text, tag));
    assert_eq!(
        key.batch(call, packets.collect()),
        vec![Ok(()); cases.len()]
    );
}

/// Seals out of place, and opens in place.
fn check_batch(rng: &mut Rng, key: &dyn AeadKey, cases: &[Case]) {
    let mut texts: Vec<_> = (cases.iter())
        .map(|case| Fenced::blank(rng, case.plaintext.len()))
        .collect();
    let mut tags = vec![[0; 16]; cases.len()];
    let apart = (cases.iter().zip(&mut texts))
        .map(|(case, text)| Buffers::separate(&case.plaintext, text).unwrap());
    run(key, BatchCall::Seal, cases, apart, &mut tags);
    for ((case, text), tag) in cases.iter().zip(&texts).zip(&tags) {
        assert_bytes!(text, case.ciphertext, "{}", case.label(key));
        assert_eq!(*tag, case.tag, "{}", case.label(key));
    }

    let in_place = texts.iter_mut().map(|text| Buffers::in_place(text));
    run(key, BatchCall::Open, cases, in_place, &mut tags);
    for (case, text) in cases.iter().zip(&texts) {
        assert_bytes!(text, case.plaintext, "{}", case.label(key));
    }
}

#[test]
fn every_short_length_at_every_place_in_a_batch() {
    for_each_key(GCM, 42, |rng, key, drivers| {
        for len in 0..=65 {
            for place in (0..8).step_by(sweep(3, 1)) {
                let mut case = |at| {
                    let (aad_len, len) = if at == place {
                        (rng.usize(..=17), len)
                    } else {
                        (rng.usize(..=16), rng.usize(1..=64))
                    };
                    Case::new(GCM, rng, key, aad_len, len)
                };
                let cases = [0, 1, 2, 3, 4, 5, 6, 7].map(&mut case);
                for &driver in drivers {
                    check_batch(rng, driver, &cases);
                }
            }
        }
    });
}

#[test]
fn a_cut_at_every_byte() {
    for_each_key(GCM, 43, |rng, key, drivers| {
        // Two groups of the widest driver, and a tail that ends in a partial block.
        let case = Case::new(GCM, rng, key, 13, 1024 + 200);
        let (nonce, aad, len) = (&case.nonce, &[&*case.aad], case.plaintext.len());
        for cut in (0..=len).step_by(sweep(23, 1)) {
            for &driver in drivers {
                let label = format!("{}, cut at {cut}", case.label(driver));
                let (head, rest) = case.plaintext.split_at(cut);
                let (mut head, mut rest) = (Fenced::new(rng, head), Fenced::new(rng, rest));
                let segments = &mut [&mut head[..], &mut rest[..]];
                let tag = driver.seal_buffers(nonce, aad, Buffers::scattered(segments));
                assert_eq!(tag, Ok(case.tag), "{label}");
                assert_bytes!(segments.concat(), case.ciphertext, "{label}");

                let mut opened = Fenced::blank(rng, len);
                let src = [&head[..], &rest[..]];
                let dst = &mut <[_; 2]>::from(opened.split_at_mut(len - cut));
                let text = Buffers::gathered(&src, dst).unwrap();
                assert_eq!(
                    driver.open_buffers(nonce, aad, text, &case.tag),
                    Ok(()),
                    "{label}"
                );
                assert_bytes!(opened, case.plaintext, "{label}");
            }
        }
    });
}

/// A driver takes a packet's segments in one call only if they are few.
#[test]
fn every_number_of_segments() {
    for_each_key(GCM, 44, |rng, key, drivers| {
        let case = Case::new(GCM, rng, key, 13, 200);
        for (driver, cuts) in drivers
            .iter()
            .flat_map(|&it| (0..70).map(move |cuts| (it, cuts)))
        {
            let mut text = case.plaintext.clone();
            let (head, rest) = text.split_at_mut(cuts);
            let mut segments: Vec<_> = head.chunks_mut(1).chain([rest]).collect();
            let tag =
                driver.seal_buffers(&case.nonce, &[&case.aad], Buffers::scattered(&mut segments));
            assert_eq!(tag, Ok(case.tag), "{}, {cuts} cuts", case.label(driver));
            assert_bytes!(text, case.ciphertext, "{}, {cuts} cuts", case.label(driver));
        }
    });
}

#[test]
fn a_received_packet_cannot_be_sealed_and_spoils_no_other() {
    for key in on_every_driver::<Gcm>(&[1; 16]) {
        let (mut texts, mut tags) = ([[2; 40]; 9], [[0; 16]; 9]);
        let mut packets: Vec<_> = (0..)
            .zip(texts.iter_mut().zip(&mut tags))
            .map(|(at, (text, tag))| match at {
                4 => Packet::received([3; 12], b"", Buffers::in_place(text), tag),
                _ => Packet::new([3; 12], b"", Buffers::in_place(text), tag),
            })
            .collect();
        assert_eq!(
            key.seal_batch(&mut packets),
            Err(Error::PacketsFailed { count: 1 })
        );
        assert_eq!(packets[4].result(), Err(Error::ReadOnlyTag));
        for (at, (text, tag)) in texts.iter().zip(tags).enumerate() {
            let expected = match at {
                4 => (vec![2; 40], [0; 16]),
                _ => reference::gcm(&[1; 16], &[3; 12], b"", &[2; 40]),
            };
            assert_eq!((text.to_vec(), tag), expected, "{key:?}, at {at}");
        }
    }
}
