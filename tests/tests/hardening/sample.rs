//! What was encrypted once must open for ever.

use std::collections::BTreeSet;

use kcrypt::Buffers;
use kcrypt::registry::{Descriptor, Kind, Registry};
use kcrypt_tests::catalogue::{self, BATCH, Message};
use kcrypt_tests::guarded::Side;
use kcrypt_tests::harness::{Case, Harness};
use kcrypt_tests::reference;

const SAMPLE: &str = include_str!("sample.txt");

/// The key and the message under `[name]`.
fn entry(name: &str) -> (Vec<u8>, Message) {
    let field = |section: &str, field: &str| {
        let (_, rest) = SAMPLE
            .split_once(&format!("[{section}]"))
            .unwrap_or_else(|| panic!("add {section} to the sample"));
        let mut lines = rest.lines().skip(1).take_while(|line| !line.is_empty());
        lines
            .find_map(|line| line.strip_prefix(field)?.strip_prefix(" = "))
            .unwrap_or("")
    };
    let bytes = |key| hex::decode(field(name, key)).unwrap();
    let mut message = Message {
        iv: bytes("iv"),
        aad: bytes("aad"),
        plaintext: field("every entry", "plaintext").into(),
        ciphertext: bytes("ciphertext"),
        tag: [0; 16],
        digest: bytes("digest"),
    };
    if !message.digest.is_empty() {
        message.ciphertext = message.plaintext.clone();
    }
    message.plaintext.truncate(message.ciphertext.len());
    message.tag[..bytes("tag").len()].copy_from_slice(&bytes("tag"));
    (bytes("key"), message)
}

#[test]
fn every_driver_opens_the_sample() {
    let mut harness = Harness::default();
    for algorithm in catalogue::all() {
        let (key, message) = entry(algorithm.name);
        assert!(message.plaintext.len() >= 96, "{}", algorithm.name);
        let case = Case {
            algorithm,
            key,
            messages: vec![message; BATCH],
        };
        algorithm
            .available()
            .for_each(|driver| harness.run(&case, driver, Side::End, &mut ()));
    }
}

/// The one algorithm that has no key type of its own.
const ESP_GMAC: &str = "rfc4543(gcm(aes))";

#[test]
fn every_driver_verifies_the_sample_of_ipsec_gmac() {
    let (
        key,
        Message {
            iv,
            aad,
            mut ciphertext,
            tag,
            ..
        },
    ) = entry("aes-gmac-esp");
    let registry = Registry::builtin();
    registry.find(Kind::Aead, ESP_GMAC).unwrap();
    for entry in registry
        .iter()
        .filter(|it| it.driver().algorithm() == ESP_GMAC && it.driver().is_available())
    {
        let text = Buffers::in_place(&mut ciphertext);
        entry
            .aead(&key)
            .unwrap()
            .open(&iv, &[&aad, &iv], text, &tag)
            .unwrap();
    }
}

/// One key type serves two of Linux's names.
#[test]
fn every_driver_opens_the_samples_of_authenc_and_authencesn() {
    for hash in ["sha1", "sha256", "sha384", "sha512"] {
        for (template, suffix) in [("authenc", ""), ("authencesn", "-esn")] {
            let (key, it) = entry(&format!("aes-cbc-hmac-{hash}{suffix}"));
            let key = reference::authenc_key(catalogue::authenc_keys(&key));
            let aad = reference::authenc_aad(&it.iv, &it.aad, catalogue::sequence_high(&it.aad));
            let (registry, name) = (
                Registry::builtin(),
                format!("{template}(hmac({hash}),cbc(aes))"),
            );
            registry.find(Kind::Aead, &name).unwrap();
            let runs =
                |it: &&Descriptor| it.driver().algorithm() == name && it.driver().is_available();
            for entry in registry.iter().filter(runs) {
                let (key, mut text) = (entry.aead(&key).unwrap(), it.ciphertext.clone());
                key.open(&it.iv, &[&aad], Buffers::in_place(&mut text), &it.tag[..16])
                    .unwrap();
                assert_eq!(text, it.plaintext, "{key:?}");
            }
        }
    }
}

#[test]
fn the_catalogue_has_every_registered_algorithm() {
    let algorithms = catalogue::all();
    let known: BTreeSet<_> = algorithms
        .iter()
        .map(|it| it.drivers[0].algorithm())
        .chain([ESP_GMAC])
        .collect();
    for algorithm in Registry::builtin().iter().map(|it| it.driver().algorithm()) {
        assert!(
            known.contains(&*algorithm.replace("authencesn", "authenc")),
            "{algorithm}"
        );
    }
}
