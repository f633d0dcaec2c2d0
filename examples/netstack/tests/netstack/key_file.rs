use netstack::esp::{Cipher, CipherKind};
use netstack::key_file::{KeyFile, KeyFileError};

pub const GOOD: &str = "\
cipher = aes-gcm
esn = yes
out-spi = 0x1001
out-key = 0xc0ffee0102030405060708090a0b0c0d0e0f1011
in-spi = 4098
in-key = C0FFEE1112131415161718191A1B1C1D1E1F2021
";

fn summary(bytes: &[u8]) -> impl PartialEq + std::fmt::Debug + use<> {
    let keys = KeyFile::parse(bytes).unwrap();
    [keys.outbound, keys.inbound].map(|half| (half.association, half.cipher.fingerprint()))
}

#[test]
fn each_setting_reaches_its_own_direction() {
    let KeyFile { outbound, inbound } = KeyFile::parse(GOOD.as_bytes()).unwrap();
    assert_eq!(
        [outbound.association.spi, inbound.association.spi],
        [0x1001, 0x1002]
    );
    assert!(outbound.association.extended_sequence);

    let swapped = GOOD
        .replace("out-", "@")
        .replace("in-", "out-")
        .replace('@', "in-");
    let peer = KeyFile::parse(swapped.as_bytes()).unwrap();
    assert_eq!(
        peer.inbound.cipher.fingerprint(),
        outbound.cipher.fingerprint()
    );
    assert_ne!(
        peer.outbound.cipher.fingerprint(),
        outbound.cipher.fingerprint()
    );
}

#[test]
fn a_cbc_fingerprint_names_both_keys() {
    let fingerprint = |aes: u8, mac: u8| {
        let key = [&[aes; 16][..], &[mac; 32]].concat();
        let cipher = Cipher::new(CipherKind::AesCbcHmacSha256, &key).unwrap();
        cipher.fingerprint().unwrap()
    };
    assert_ne!(fingerprint(1, 1), fingerprint(2, 1));
    assert_ne!(fingerprint(1, 1), fingerprint(1, 2));
}

#[test]
fn the_way_it_was_saved_does_not_matter() {
    for text in [
        format!("\u{feff}{}", GOOD.replace('\n', "\r\n")),
        format!("# keys\n\n{}", GOOD.replace('\n', " # note\n")),
        GOOD.replace(' ', "\t").trim_end().into(),
        GOOD.replace("c0ffee", "C0FFEE"),
    ] {
        assert_eq!(summary(text.as_bytes()), summary(GOOD.as_bytes()));
    }
}

#[test]
fn utf16_needs_its_byte_order_mark() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let marked = Vec::from_iter(format!("\u{feff}{GOOD}").encode_utf16().flat_map(order));
        assert_eq!(summary(&marked), summary(GOOD.as_bytes()));
        let error = KeyFile::parse(&marked[2..]).unwrap_err();
        assert_eq!(error, KeyFileError::Syntax(1));
    }
}

#[test]
fn errors_name_the_line_and_cause_and_never_a_key() {
    let in_key = "C0FFEE1112131415161718191A1B1C1D1E1F2021";
    for (from, to, message) in [
        ("esn = yes\n", "", "esn is missing"),
        ("esn = yes", "esn = true", "line 2: esn must be yes or no"),
        (
            "aes-gcm",
            "des",
            "line 1: cipher must be aes-gcm, chacha20-poly1305 or aes-cbc-hmac-sha256",
        ),
        (
            "aes-gcm",
            "aes-cbc-hmac-sha256",
            "line 4: the key has 20 bytes, but must have 48, 56 or 64, counting its 32-byte HMAC key",
        ),
        (
            "aes-gcm",
            "chacha20-poly1305",
            "line 4: the key has 20 bytes, but must have 36",
        ),
        ("out-key = ", "", "line 4: expected NAME = VALUE"),
        ("out-key", "c0ffee", "line 4: expected NAME = VALUE"),
        ("in-spi", "out-spi", "line 5: out-spi is set twice"),
        ("4098", "255", "line 5: in-spi must be a number from 256"),
        (
            "4098",
            "0x100000000",
            "line 5: in-spi must be a number from 256",
        ),
        ("4098", in_key, "line 5: in-spi must be a number from 256"),
        (
            "2021",
            "202",
            "line 6: in-key must be an even number of hex digits",
        ),
        (
            "2021",
            "20é",
            "line 6: in-key must be an even number of hex digits",
        ),
        (
            "1E1F2021",
            "",
            "line 6: the key has 16 bytes, but must have 20",
        ),
        (
            in_key,
            "c0ffee0102030405060708090a0b0c0d0e0f1011",
            "out-key and in-key must differ",
        ),
    ] {
        let error = KeyFile::parse(GOOD.replace(from, to).as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(message), "{error}");
        assert!(!error.to_lowercase().contains("c0ffee"), "{error}");
    }
}
