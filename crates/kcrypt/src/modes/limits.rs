//! Both sides of each limit in the standards. Most are too large to reach with a real buffer.

use super::*;

#[track_caller]
fn assert_longest_text(longest: u64, check: impl Fn(u64) -> Result<(), Error>) {
    assert_eq!(check(longest), Ok(()));
    let refusal = check(longest + 1);
    assert!(matches!(refusal, Err(Error::TextLength { got, .. }) if got == longest + 1));
}

/// Checks every nonce and tag length to 40, and the longest text.
#[track_caller]
fn assert_aead<A: AeadMode>(takes_nonce: fn(usize) -> bool, tag_lens: &[usize], longest: u64) {
    for len in 0..=40 {
        match A::check(len, 16, 0, 0) {
            Ok(()) => assert!(takes_nonce(len), "a nonce of {len}"),
            Err(error) => assert!(!takes_nonce(len) && matches!(error, Error::NonceLength { .. })),
        }
        match A::check(A::NONCE_LEN, len, 0, 0) {
            Ok(()) => assert!(tag_lens.contains(&len), "a tag of {len}"),
            Err(error) => {
                assert!(!tag_lens.contains(&len) && matches!(error, Error::TagLength { .. }))
            }
        }
    }
    assert_longest_text(longest, |len| A::check(A::NONCE_LEN, 16, 0, len));
}

/// SP 800-38D, section 5.2.1, gives 2^39 - 256 bits. RFC 4106, section 6, gives ESP's tags.
#[test]
fn gcm() {
    const LONGEST: u64 = ((1 << 39) - 256) / 8;
    assert_aead::<Gcm>(|len| len >= 1, &[4, 8, 12, 13, 14, 15, 16], LONGEST);
    assert_aead::<Esp<Gcm>>(|len| len == 8, &[8, 12, 16], LONGEST);
}

/// Its text is part of GCM's AAD, which has at most 2^64 - 1 bits.
#[test]
fn gmac() {
    assert_eq!(Esp::<Gmac>::check(8, 16, 16, (1 << 61) - 17), Ok(()));
    let refusal = Esp::<Gmac>::check(8, 16, 16, (1 << 61) - 16);
    assert!(matches!(refusal, Err(Error::AadLength { got, .. }) if got == 1 << 61));
}

/// RFC 8452, section 6.
#[test]
fn gcm_siv() {
    assert_aead::<GcmSiv>(|len| len == 12, &[16], 68_719_476_736);
    assert_eq!(GcmSiv::check(12, 16, 68_719_476_736, 0), Ok(()));
    let refusal = GcmSiv::check(12, 16, 68_719_476_737, 0);
    assert!(matches!(
        refusal,
        Err(Error::AadLength {
            got: 68_719_476_737,
            ..
        })
    ));
}

/// RFC 8439, section 2.8: 2^32 - 1 blocks.
#[test]
fn chacha20_poly1305() {
    const LONGEST: u64 = 274_877_906_880;
    assert_aead::<ChaChaPoly>(|len| len == 12, &[16], LONGEST);
    assert_aead::<Esp<ChaChaPoly>>(|len| len == 8, &[16], LONGEST);
    assert_aead::<XChaChaPoly>(|len| len == 24, &[16], LONGEST);
}

/// SP 800-38C, appendix A.1: the length has the 15 - n bytes that a nonce of n leaves.
#[test]
fn ccm() {
    assert_aead::<Ccm>(
        |len| (7..=13).contains(&len),
        &[4, 6, 8, 10, 12, 14, 16],
        0xff_ffff,
    );
    for nonce_len in 8..=13 {
        assert_longest_text(256u64.pow(15 - nonce_len as u32) - 1, |len| {
            Ccm::check(nonce_len, 16, 0, len)
        });
    }
    assert_eq!(Ccm::check(7, 16, 0, u64::MAX), Ok(()));
}

/// RFC 4309 gives the length four bytes, and RFC 3686, section 4, gives 2^32 - 1 blocks.
#[test]
fn ccm_and_ctr_for_ipsec() {
    assert_aead::<Esp<Ccm>>(|len| len == 8, &[8, 12, 16], 0xffff_ffff);
    assert_longest_text(68_719_476_720, |len| {
        <Esp<Ctr> as CipherMode>::check(&[0; 8], len)
    });
}

/// SP 800-38F, table 1.
#[test]
fn key_wrap() {
    assert_longest_text((1 << 32) - 1, KeyWrapPadded::check_plaintext);
    for (semiblocks, check) in [
        ((1 << 54) - 1, <KeyWrap>::check_plaintext as fn(u64) -> _),
        (1 << 54, <KeyWrap>::check_wrapped),
        ((1 << 29) + 1, KeyWrapPadded::check_wrapped),
    ] {
        assert_eq!(check(8 * semiblocks), Ok(()));
        assert!(check(8 * (semiblocks + 1)).is_err());
    }
}

/// SP 800-38E, section 4: 2^20 blocks.
#[test]
fn xts() {
    assert_longest_text(16_777_216, |len| <Xts as CipherMode>::check(&[0; 16], len));
}

/// The whole keystream, from a counter of zero, is 2^32 blocks.
#[test]
fn chacha20() {
    let room = 274_877_906_944;
    assert_eq!(<ChaCha as CipherMode>::check(&[0; 16], room), Ok(()));
    let refusal = <ChaCha as CipherMode>::check(&[0; 16], room + 1);
    assert_eq!(
        refusal,
        Err(Error::CounterExhausted {
            got: room + 1,
            room
        })
    );
}

/// The contract suite has the others' keys.
#[test]
fn keys_of_the_hashes() {
    for len in 0..70 {
        assert_eq!(Gmac::KEY_LENGTHS.contains(len), [16, 24, 32].contains(&len));
        assert_eq!(
            Esp::<Gmac>::KEY_LENGTHS.contains(len),
            [20, 28, 36].contains(&len)
        );
        assert_eq!(PolyvalHash::KEY_LENGTHS.contains(len), len == 16);
    }
}
