//! Lookup, Linux's conventions, and a driver from this crate.

use std::mem::MaybeUninit;

use kcrypt::algorithms::{Cbc, CbcEssiv, Ctr, Esp, Xctr};
use kcrypt::registry::{
    Descriptor, DriverKey, Filter, Hash, HashRequest, Kind, Registry, Sizes, Skcipher,
    SkcipherRequest,
};
use kcrypt::{AesGcm, Buffers, Driver, Error, Features, Flags, Lengths};
use kcrypt_tests::inputs::{Rng, Shape, bytes};
use kcrypt_tests::reference::{self, CipherReference};

/// `ecb(aes)` on the `aes` crate, or with `WRONG` a driver that does nothing.
struct OutsideEcb<const WRONG: bool>(Vec<u8>);

impl<const WRONG: bool> DriverKey for OutsideEcb<WRONG> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        Ok(slot.write(Self(key.to_vec())))
    }
}

impl<const WRONG: bool> Skcipher for OutsideEcb<WRONG> {
    fn encrypt(&self, _: &mut [u8], mut text: Buffers<'_>) -> Result<(), Error> {
        text.rewrite(|piece| {
            for block in piece.as_chunks_mut().0.iter_mut().filter(|_| !WRONG) {
                *block = reference::aes_block(&self.0, *block);
            }
        });
        Ok(())
    }

    fn decrypt(&self, _: &mut [u8], mut text: Buffers<'_>) -> Result<(), Error> {
        use aes::cipher::{Array, BlockCipherDecrypt, KeyInit};
        let aes = aes::Aes256::new_from_slice(&self.0).map_err(|_| Error::Driver("key"))?;
        text.rewrite(|piece| aes.decrypt_blocks(Array::slice_as_chunks_mut(piece).0));
        Ok(())
    }
}

const SIZES: Sizes = Sizes::new(&Lengths::one_of(&[32]), &Lengths::NONE, &Lengths::NONE);

fn outside(driver: Driver) -> &'static Descriptor {
    Box::leak(Box::new(Descriptor::of_skcipher::<OutsideEcb<false>>(
        driver, SIZES,
    )))
}

#[test]
fn only_the_first_algorithms_reserve_their_drivers_names() {
    let named = |name| outside(Driver::new("ecb(aes)", name, 1));
    let mut registry = Registry::builtin();
    for name in ["chacha20-generic", "crc32c-generic"] {
        assert_eq!(
            registry.register(named(name)),
            Err(Error::DuplicateDriver(name))
        );
    }
    for name in ["sha256-generic", "rfc4309-ccm-aes-generic"] {
        registry.register(named(name)).unwrap();
        let same = registry.iter().filter(|one| one.driver().name() == name);
        assert_eq!(Vec::from_iter(same.map(|one| one.driver().priority())), [1]);
        assert_eq!(
            registry.register(named(name)),
            Err(Error::DuplicateDriver(name))
        );
    }
}

#[test]
fn a_driver_from_another_crate_is_found_and_runs() {
    static OUTSIDE: Descriptor = Descriptor::of_skcipher::<OutsideEcb<false>>(
        Driver::new("ecb(aes)", "ecb-aes-outside", 5000),
        SIZES,
    );
    let mut registry = Registry::default();
    registry.register(&OUTSIDE).unwrap();
    assert_eq!(
        registry.register(&OUTSIDE),
        Err(Error::DuplicateDriver("ecb-aes-outside"))
    );

    let found = registry.find(Kind::Skcipher, "ecb(aes)").unwrap();
    assert_eq!(
        (found.driver().name(), found.self_test()),
        ("ecb-aes-outside", Ok(()))
    );
    assert!(matches!(
        found.skcipher(&[0; 16]),
        Err(Error::KeyLength { got: 16, .. })
    ));
    let (rng, cipher) = (&mut Rng::with_seed(1), found.skcipher(&[3; 32]).unwrap());
    let plaintext = bytes(rng, 480);
    for shape in Shape::ALL {
        let (_, ciphertext) = shape.run(rng, &plaintext, |text| {
            cipher.encrypt(&mut [], text).unwrap()
        });
        assert_eq!(
            ciphertext,
            kcrypt::algorithms::Ecb::expected(&[3; 32], &[], &plaintext)
        );
    }
}

#[test]
fn it_gets_batches_and_held_sections_without_asking() {
    let descriptor = outside(Driver::new("ecb(aes)", "outside", 1));
    let (cipher, mut blocks) = (descriptor.skcipher(&[3; 32]).unwrap(), [[1; 16], [2; 16]]);
    let mut requests = blocks
        .each_mut()
        .map(|block| SkcipherRequest::new(&mut [], Buffers::in_place(block)));
    cipher.encrypt_batch(&mut requests).unwrap();
    assert!(requests.iter().all(|request| request.result.is_ok()));
    assert_eq!(
        blocks,
        [[1; 16], [2; 16]].map(|block| reference::aes_block(&[3; 32], block))
    );

    let text = Buffers::in_place(&mut blocks[1]);
    kcrypt::with_section(|section| cipher.within(&section).decrypt(&mut [], text))
        .unwrap()
        .unwrap();
    assert_eq!(blocks[1], [2; 16]);
}

/// A hash from before there were batches, which fails as its data says.
struct OutsideHash;

impl DriverKey for OutsideHash {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: &'static Descriptor,
        _: &[u8],
    ) -> Result<&'s mut Self, Error> {
        Ok(slot.write(Self))
    }
}

impl Hash for OutsideHash {
    fn digest(&self, data: &[&[u8]], _: &mut [u8]) -> Result<(), Error> {
        match data {
            [b"refused"] => {
                kcrypt_core::context::nmi(|| kcrypt::with_section(|_| ())).map_err(Error::from)
            }
            [b"wrong"] => Err(Error::Driver("wrong")),
            _ => Ok(()),
        }
    }
}

#[test]
fn a_provided_batch_reports_as_a_built_in_one_does() {
    static OUTSIDE: Descriptor =
        Descriptor::of_hash::<OutsideHash>(Driver::new("x", "x", 1), SIZES);
    let hash = OUTSIDE.hash(&[0; 32]).unwrap();
    let run = |data: [&[u8]; 3]| {
        let mut requests = data
            .each_ref()
            .map(|data| HashRequest::new(std::slice::from_ref(data), &mut []));
        (
            hash.digest_batch(&mut requests),
            requests.map(|request| request.result),
        )
    };
    let (whole, [first, second, third]) = run([b"wrong", b"", b"refused"]);
    assert_eq!(whole, Err(Error::PacketsFailed { count: 2 }));
    assert_eq!([first, second], [Err(Error::Driver("wrong")), Ok(())]);
    assert!(third.unwrap_err().is_retryable());

    let (whole, each) = run([b"refused", b"", b""]);
    assert!(whole.unwrap_err().is_retryable());
    assert_eq!(each, [Err(Error::NotRun); 3]);
    assert_eq!(hash.hasher().unwrap_err(), Error::NotIncremental);
}

#[test]
fn the_self_test_catches_a_wrong_driver() {
    static WRONG: Descriptor =
        Descriptor::of_skcipher::<OutsideEcb<true>>(Driver::new("ecb(aes)", "wrong", 1), SIZES);
    assert_eq!(WRONG.self_test(), Err(Error::SelfTestFailed("wrong")));
    assert_eq!(
        outside(Driver::new("rot13", "rot13-a", 1)).self_test(),
        Err(Error::NoKnownAnswer("rot13"))
    );
}

#[test]
fn lookup_follows_priority_flags_and_features() {
    // No CPU has both.
    let impossible = Features::AVX.union(Features::NEON);
    let mut registry = Registry::empty();
    for driver in [
        Driver::new("x", "earlier", 100),
        Driver::new("x", "later", 100),
        Driver::new("x", "async", 200).with_flags(Flags::ASYNC),
        Driver::new("x", "internal", 300).with_flags(Flags::INTERNAL),
        Driver::new("x", "unavailable", 400).requiring(impossible),
    ] {
        registry.register(outside(driver)).unwrap();
    }
    let find = |name, filter| {
        registry
            .find_filtered(Kind::Skcipher, name, filter)
            .map(|found| found.driver().name())
    };
    assert_eq!(find("x", Filter::new()), Ok("async"));
    assert_eq!(find("x", Filter::new().sync_only()), Ok("later"));
    assert_eq!(find("x", Filter::new().with_internal()), Ok("internal"));
    assert_eq!(find("earlier", Filter::new()), Ok("earlier"));
    assert_eq!(find("internal", Filter::new()), Err(Error::NoSuchDriver));
    assert!(matches!(
        find("unavailable", Filter::new()),
        Err(Error::MissingFeatures(_))
    ));
    assert_eq!(
        registry.find(Kind::Aead, "x").unwrap_err(),
        Error::NoSuchDriver
    );

    let mut added = (5..)
        .map(|number| registry.register(outside(Driver::new("y", number.to_string().leak(), 1))));
    assert_eq!(
        added.position(|result| result == Err(Error::RegistryFull(128))),
        Some(123)
    );
}

#[test]
fn names_and_typed_keys_choose_the_same_driver() {
    let descriptor = Registry::builtin().find(Kind::Aead, "gcm(aes)").unwrap();
    assert_eq!(descriptor.driver(), AesGcm::new(&[0; 16]).unwrap().driver());
    assert_eq!(
        AesGcm::with_driver("xts-aes-generic", &[0; 16]).unwrap_err(),
        Error::NoSuchDriver
    );
    assert_eq!(
        descriptor.skcipher(&[0; 16]).unwrap_err(),
        Error::WrongKind(Kind::Aead)
    );
    assert!(size_of::<AesGcm>() <= 1536);
}

#[test]
fn a_key_fits_the_storage_that_its_descriptor_states() {
    let descriptor = Registry::builtin().find(Kind::Aead, "gcm(aes)").unwrap();
    let layout = descriptor.key_layout();
    let mut storage = vec![MaybeUninit::uninit(); layout.size() + layout.align()];
    let aligned = storage.as_ptr().align_offset(layout.align());
    let exact = &mut storage[aligned..][..layout.size()];
    let refused = descriptor
        .aead_in(&mut exact[..layout.size() - 1], &[1; 16])
        .unwrap_err();
    assert_eq!(
        refused,
        Error::BufferTooShort {
            got: layout.size() - 1,
            needed: layout.size()
        }
    );

    let mut tag = [0; 16];
    descriptor
        .aead_in(exact, &[1; 16])
        .unwrap()
        .seal(&[2; 12], &[], Buffers::in_place(&mut []), &mut tag)
        .unwrap();
    assert_eq!(tag, reference::gcm(&[1; 16], &[2; 12], &[], &[]).1);
}

fn drivers_of(algorithm: &str) -> Vec<&'static Descriptor> {
    let runs =
        |one: &&Descriptor| one.driver().algorithm() == algorithm && one.driver().is_available();
    let drivers: Vec<_> = Registry::builtin().iter().filter(runs).collect();
    assert!(!drivers.is_empty());
    drivers
}

#[test]
fn ivs_are_left_as_linux_leaves_them() {
    let (key, iv, plaintext) = ([1; 16], [0xfe; 16], [2; 48]);
    let cbc = Cbc::expected(&key, &iv, &plaintext);
    let essiv = CbcEssiv::expected(&key, &iv, &plaintext);
    let three_later = (u128::from_be_bytes(iv) + 3).to_be_bytes();
    for (algorithm, ciphertext, next_iv) in [
        ("cbc(aes)", cbc.clone(), &cbc[32..]),
        ("essiv(cbc(aes),sha256)", essiv.clone(), &essiv[32..]),
        (
            "ctr(aes)",
            Ctr::expected(&key, &iv, &plaintext[..33]),
            &three_later[..],
        ),
        ("xctr(aes)", Xctr::expected(&key, &iv, &plaintext), &iv[..]),
    ] {
        for descriptor in drivers_of(algorithm) {
            let (cipher, mut text) = (
                descriptor.skcipher(&key).unwrap(),
                plaintext[..ciphertext.len()].to_vec(),
            );
            let (mut after_encrypt, mut after_decrypt) = (iv, iv);
            cipher
                .encrypt(&mut after_encrypt, Buffers::in_place(&mut text))
                .unwrap();
            assert_eq!(
                (&text, &after_encrypt[..]),
                (&ciphertext, next_iv),
                "{cipher:?}"
            );
            cipher
                .decrypt(&mut after_decrypt, Buffers::in_place(&mut text))
                .unwrap();
            assert_eq!(
                (&text[..], &after_decrypt[..]),
                (&plaintext[..text.len()], next_iv),
                "{cipher:?}"
            );
            let refused = cipher.encrypt(&mut [0; 15], Buffers::in_place(&mut text));
            assert!(matches!(refused, Err(Error::NonceLength { got: 15, .. })));
        }
    }
}

#[test]
fn ipsec_entries_take_a_copy_of_the_iv_in_the_aad() {
    let rng = &mut Rng::with_seed(2);
    let (key, iv) = (bytes(rng, 20), bytes(rng, 8));
    let nonce = [&key[16..], &iv].concat();
    for (header_len, len) in [(8, 0), (8, 45), (12, 1400), (12, 20_000)] {
        let (header, plaintext) = (bytes(rng, header_len), bytes(rng, len));
        let gmac = reference::gcm(
            &key[..16],
            &nonce,
            &[&header[..], &iv, &plaintext].concat(),
            &[],
        )
        .1;
        for (algorithm, expected) in [
            (
                "rfc4106(gcm(aes))",
                reference::gcm(&key[..16], &nonce, &header, &plaintext),
            ),
            ("rfc4543(gcm(aes))", (plaintext.clone(), gmac)),
        ] {
            for (descriptor, shape) in drivers_of(algorithm)
                .into_iter()
                .flat_map(|one| Shape::ALL.map(|shape| (one, shape)))
            {
                let (aead, mut tag) = (descriptor.aead(&key).unwrap(), [0; 16]);
                let (_, sealed) = shape.run(rng, &plaintext, |text| {
                    aead.seal(&iv, &[&header, &iv], text, &mut tag).unwrap()
                });
                assert_eq!(
                    (&sealed, &tag),
                    (&expected.0, &expected.1),
                    "{aead:?}, {shape:?}"
                );
                let joined = [&header[..], &iv].concat();
                assert_eq!(
                    shape.run(rng, &sealed, |text| aead.open(&iv, &[&joined], text, &tag)),
                    (Ok(()), plaintext.clone())
                );

                let left = if shape.is_in_place() {
                    sealed.clone()
                } else {
                    vec![0; len]
                };
                assert_eq!(
                    shape.run(rng, &sealed, |text| aead.open(
                        &iv,
                        &[&joined],
                        text,
                        &[0; 16]
                    )),
                    (Err(Error::BadTag), left)
                );
                let refused = aead.seal(&iv, &[&header], Buffers::in_place(&mut []), &mut tag);
                assert!(matches!(refused, Err(Error::AadLength { .. })));
            }
        }
    }
}

/// RFC 3686, section 6, the first test vector.
#[test]
fn rfc3686_counts_from_one_and_leaves_its_iv() {
    let key = hex_literal::hex!("ae6852f8121067cc4bf7a5765577f39e 00000030");
    let expected = hex_literal::hex!("e4095d4fb7a7b3792d6175a3261311b8");
    assert_eq!(
        Esp::<Ctr>::expected(&key, &[0; 8], b"Single block msg"),
        expected
    );
    for descriptor in drivers_of("rfc3686(ctr(aes))") {
        let (cipher, mut iv, mut text) = (
            descriptor.skcipher(&key).unwrap(),
            [0; 8],
            *b"Single block msg",
        );
        cipher
            .encrypt(&mut iv, Buffers::in_place(&mut text))
            .unwrap();
        assert_eq!((text, iv), (expected, [0; 8]), "{cipher:?}");
    }
}

/// CCM's tag depends on its length, so a short one is not the start of a long one.
#[test]
fn rfc4309_drops_the_copy_of_the_iv_at_each_tag_length() {
    use aes::cipher::consts::{U8, U11, U12, U16};
    use ccm::Ccm;
    use ccm::aead::{Aead, KeyInit, Payload};
    fn sealed<A: Aead + KeyInit>(key: &[u8], iv: &[u8], aad: &[u8], msg: &[u8]) -> Vec<u8> {
        let nonce = [&key[16..], iv].concat();
        let aead = A::new_from_slice(&key[..16]).unwrap();
        aead.encrypt(nonce[..].try_into().unwrap(), Payload { msg, aad })
            .unwrap()
    }
    let rng = &mut Rng::with_seed(4);
    let [key, iv, header, plaintext] = [19, 8, 12, 45].map(|len| bytes(rng, len));
    for expected in [
        sealed::<Ccm<aes::Aes128, U8, U11>>(&key, &iv, &header, &plaintext),
        sealed::<Ccm<aes::Aes128, U12, U11>>(&key, &iv, &header, &plaintext),
        sealed::<Ccm<aes::Aes128, U16, U11>>(&key, &iv, &header, &plaintext),
    ] {
        for descriptor in drivers_of("rfc4309(ccm(aes))") {
            let (aead, mut packet) = (descriptor.aead(&key).unwrap(), plaintext.clone());
            packet.resize(expected.len(), 0);
            let (text, tag) = packet.split_at_mut(plaintext.len());
            aead.seal(&iv, &[&header, &iv], Buffers::in_place(text), tag)
                .unwrap();
            assert_eq!(packet, expected, "{aead:?}");
        }
    }
}

#[test]
fn ccm_reads_its_nonce_length_from_the_iv() {
    let ccm = drivers_of("ccm(aes)")[0].aead(&[1; 16]).unwrap();
    let (mut iv, mut text, mut tag) = ([9; 16], [2; 20], [0; 8]);
    iv[0] = 1;
    ccm.seal(&iv, &[b"aad"], Buffers::in_place(&mut text), &mut tag)
        .unwrap();
    assert_eq!(
        [&text[..], &tag].concat(),
        reference::ccm(&[1; 16], &[9; 13], b"aad", &[2; 20])
    );
    iv[0] = 7;
    ccm.seal(&iv, &[], Buffers::in_place(&mut []), &mut tag[..4])
        .unwrap();
    assert_eq!(tag[..4], reference::ccm(&[1; 16], &[9; 7], b"", b""));
    for flags in [0, 8, 255] {
        iv[0] = flags;
        let refused = ccm.seal(&iv, &[], Buffers::in_place(&mut text), &mut tag);
        assert!(matches!(refused, Err(Error::NonceLength { .. })));
    }
}

/// The standard library's detection is the independent reference.
#[cfg(target_arch = "x86_64")]
#[test]
fn every_tier_that_this_cpu_has_is_available() {
    use std::is_x86_feature_detected as has;
    let aesni = has!("aes") && has!("pclmulqdq") && has!("sse4.1");
    let avx2 = aesni && has!("avx2") && has!("vaes") && has!("vpclmulqdq");
    let avx512 = avx2 && has!("avx512bw") && has!("avx512vl");
    for (tier, expected) in [
        ("generic", true),
        ("aesni", aesni),
        ("aesni-avx", aesni && has!("avx")),
        ("vaes-avx2", avx2),
        ("vaes-avx512", avx512),
    ] {
        for (kind, stem) in [
            (Kind::Aead, "gcm-aes"),
            (Kind::Skcipher, "xts-aes"),
            (Kind::Hash, "polyval"),
        ] {
            let name = format!("{stem}-{tier}");
            assert_eq!(
                Registry::builtin().find(kind, &name).is_ok(),
                expected,
                "{name}"
            );
        }
    }
}

/// The lengths that Linux's entries of these names take, and kcrypt's own in their manner.
#[test]
fn aeads_take_exactly_their_iv_tag_and_aad_lengths() {
    type Takes = fn(usize) -> bool;
    let (any, esp_header): (Takes, Takes) = (|_| true, |len| len == 16 || len == 20);
    for (algorithm, key_len, iv_len, tag_lens, takes_aad) in [
        ("gcm(aes)", 16, 12, &[4, 8, 12, 13, 14, 15, 16][..], any),
        ("rfc4106(gcm(aes))", 20, 8, &[8, 12, 16], esp_header),
        ("rfc4543(gcm(aes))", 20, 8, &[16], esp_header),
        ("ccm(aes)", 16, 16, &[4, 6, 8, 10, 12, 14, 16], any),
        ("rfc4309(ccm(aes))", 19, 8, &[8, 12, 16], esp_header),
        ("gcm-siv(aes)", 16, 12, &[16], any),
        ("rfc7539(chacha20,poly1305)", 32, 12, &[16], any),
        ("rfc7539esp(chacha20,poly1305)", 36, 8, &[16], |len| {
            len >= 8
        }),
        ("xchacha20poly1305", 32, 24, &[16], any),
    ] {
        let (entry, bytes) = (drivers_of(algorithm)[0], [3; 40]);
        let aead = entry.aead(&bytes[..key_len]).unwrap();
        let takes = |iv_len, aad_len, tag_len| {
            let (iv, aad, tag) = (
                &bytes[..iv_len],
                &[&bytes[..aad_len]],
                &mut [0; 40][..tag_len],
            );
            let sealed = aead.seal(iv, aad, Buffers::in_place(&mut []), tag);
            assert_eq!(aead.open(iv, aad, Buffers::in_place(&mut []), tag), sealed);
            sealed.is_ok()
        };
        for len in 0..=40 {
            let label = format!("{algorithm}, {len}");
            assert_eq!(takes(len, 16, 16), len == iv_len, "{label}");
            assert_eq!(takes(iv_len, len, 16), takes_aad(len), "{label}");
            assert_eq!(takes(iv_len, 16, len), tag_lens.contains(&len), "{label}");
            assert_eq!(
                entry.sizes().tag.contains(len as u64),
                tag_lens.contains(&len),
                "{label}"
            );
        }
    }
}

/// The views of a text that other crates' drivers work through.
#[test]
fn a_text_is_read_and_rewritten_in_order() {
    let rng = &mut Rng::with_seed(3);
    for len in [0, 1, 63, 64, 65, 1000, 40_000] {
        let input = bytes(rng, len);
        for shape in Shape::ALL {
            let ((), output) = shape.run(rng, &input, |mut text| {
                assert_eq!((text.len(), text.is_empty()), (len, len == 0));
                assert!(len == 0 || text.is_in_place() == shape.is_in_place());
                let (mut read, mut done) = (Vec::new(), 0);
                text.read(|piece| read.extend_from_slice(piece));
                assert_eq!(read, input, "{shape:?}");
                text.rewrite(|piece| {
                    assert_eq!(done % 64, 0, "{shape:?}");
                    done += piece.len();
                    piece.iter_mut().for_each(|byte| *byte = !*byte);
                });
                text.output()
                    .rewrite(|piece| piece.iter_mut().for_each(|byte| *byte ^= 1));
            });
            assert!(
                output
                    .iter()
                    .zip(&input)
                    .all(|(out, byte)| *out == !byte ^ 1),
                "{shape:?}"
            );
        }
    }
}
