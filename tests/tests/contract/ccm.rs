//! CCM's length encodings and limits.

use kcrypt::algorithms::Ccm;
use kcrypt::{AesCcm, Buffers, Error, Packet};
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::Aead;
use kcrypt_tests::inputs::bytes;
use kcrypt_tests::reference::ccm;

use crate::aead::for_each_key;

#[test]
fn aad_lengths_where_the_encoding_changes() {
    for_each_key(&Aead::of::<Ccm>(), 51, |rng, key, drivers| {
        let sizes = [
            (7, 4, 0, 50),
            (10, 10, 0xfeff, 50),
            (12, 16, 0xff00, 50),
            (13, 8, 14, 0xffff),
        ];
        for (nonce_len, tag_len, aad_len, len) in sizes {
            let (nonce, aad, plaintext) =
                (bytes(rng, nonce_len), bytes(rng, aad_len), bytes(rng, len));
            let expected = ccm(key, &nonce, &aad, &plaintext);
            for driver in drivers {
                let (mut text, mut tag) = (plaintext.clone(), vec![0; tag_len]);
                driver
                    .seal_hazardous_lengths(&nonce, &[&aad], Buffers::in_place(&mut text), &mut tag)
                    .unwrap();
                assert_bytes!(
                    [&text[..], &tag].concat(),
                    expected,
                    "{driver:?}, {aad_len} of AAD"
                );
                driver
                    .open_hazardous_lengths(&nonce, &[&aad], Buffers::in_place(&mut text), &tag)
                    .unwrap();
                assert_bytes!(text, plaintext, "{driver:?}, {aad_len} of AAD");
            }
        }
    });
}

#[test]
fn one_byte_more_than_the_nonce_allows_is_refused() {
    let key = AesCcm::new(&[1; 16]).unwrap();
    for (nonce_len, len) in [(13, 1 << 16), (12, 1 << 24)] {
        let mut text = vec![0; len];
        let refused = key.seal_hazardous_lengths(
            &vec![0; nonce_len],
            &[],
            Buffers::in_place(&mut text),
            &mut [0; 16],
        );
        assert!(matches!(refused, Err(Error::TextLength { got, .. }) if got == len as u64));
        assert_eq!(text[..64], [0; 64]);
    }
}

/// CCM has the only limit that a real buffer reaches, so it shows that each route checks.
#[test]
fn every_route_refuses_a_text_that_is_too_long() {
    let (key, nonce, tag) = (AesCcm::new(&[1; 16]).unwrap(), [0; 12], &mut [0; 16]);
    let mut text = vec![0; 1 << 24];
    let refused = |result| {
        assert!(matches!(
            result,
            Err(Error::TextLength {
                got: 0x100_0000,
                ..
            })
        ))
    };
    refused(key.seal(&nonce, b"", &mut text).map(drop));
    refused(key.open(&nonce, b"", &mut text, tag));
    let packets = &mut [Packet::new(nonce, b"", Buffers::in_place(&mut text), tag)];
    for batch in [AesCcm::seal_batch, AesCcm::open_batch] {
        assert_eq!(batch(&key, packets), Err(Error::PacketsFailed { count: 1 }));
        refused(packets[0].result());
    }
    assert_eq!(text[..64], [0; 64]);
}
