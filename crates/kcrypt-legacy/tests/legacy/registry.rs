//! Wrapping the registry's drivers, in both of the old ways.

use kcrypt::registry::{Aead, Filter, Kind, Registry, Skcipher};
use kcrypt::{Buffers, Error, Flags};
use kcrypt_legacy::{
    Cryptd, Request, ScalarFallback, SimdHelper, Waiter, legacy_registry, register_simd_helper,
};

use crate::support::*;

#[test]
fn a_sync_only_lookup_gets_the_generic_driver() {
    let registry = legacy_registry(&["gcm(aes)", "xts(aes)"]).unwrap();
    for (kind, algorithm) in [(Kind::Aead, "gcm(aes)"), (Kind::Skcipher, "xts(aes)")] {
        let sync = registry.find_filtered(kind, algorithm, Filter::new().sync_only());
        assert!(sync.unwrap().driver().name().ends_with("-generic"));

        let (any, best) = (
            registry.find(kind, algorithm).unwrap(),
            best(kind, algorithm),
        );
        assert_eq!(any.driver().name(), best.driver().name());
        let is_simd = !best.driver().requires().is_empty();
        assert_eq!(any.driver().flags().contains(Flags::ASYNC), is_simd);
    }
    assert_eq!(
        legacy_registry(&["rot13"]).unwrap_err(),
        Error::NoSuchDriver
    );
}

#[test]
fn the_real_driver_is_internal_and_the_wrapper_takes_its_place() {
    let (real, mut registry) = (best(Kind::Aead, "gcm(aes)"), Registry::empty());
    let wrapper = register_simd_helper(&mut registry, real).unwrap();
    assert_eq!(wrapper.driver().priority(), real.driver().priority());
    assert_eq!(wrapper.driver().flags(), Flags::ASYNC);

    let find = |filter| registry.find_filtered(Kind::Aead, "__gcm(aes)", filter);
    assert_eq!(find(Filter::new()).unwrap_err(), Error::NoSuchDriver);
    let internal = find(Filter::new().with_internal()).unwrap().driver();
    assert_eq!(internal.name(), format!("__{}", real.driver().name()));

    let again = register_simd_helper(&mut registry, real).unwrap_err();
    assert_eq!(again, Error::DuplicateDriver(real.driver().name()));
    assert_eq!(registry.iter().count(), 2);
}

#[test]
fn every_skcipher_and_aead_can_be_wrapped() {
    let (cryptd, waiter) = (Cryptd::start().unwrap(), Waiter::new());
    let completion = waiter.completion();
    let builtin = Registry::builtin();
    for real in builtin.iter().filter(|one| one.driver().is_available()) {
        let wrapper = register_simd_helper(&mut Registry::empty(), real);
        if real.kind() == Kind::Hash {
            assert_eq!(wrapper.unwrap_err(), Error::WrongKind(Kind::Hash));
            continue;
        }
        let (wrapper, sizes, name) = (wrapper.unwrap(), real.sizes(), real.driver().name());
        assert_eq!(wrapper.self_test(), Ok(()), "{name}");

        let bytes = |lengths: &kcrypt::Lengths| {
            let len = (0..=64).rev().find(|&len| lengths.contains(len.into()));
            Vec::from_iter(3..3 + len.unwrap_or(0u8))
        };
        let (mut key, iv, tag) = (bytes(sizes.key), bytes(sizes.iv), bytes(sizes.tag));
        if name.starts_with("authenc") {
            let header = [8u16.to_ne_bytes(), 1u16.to_ne_bytes(), [0, 0], [0, 16]];
            key[..8].copy_from_slice(header.as_flattened());
        }
        let mut request = Request::new();
        (request.iv, request.tag) = (iv.clone(), tag.clone());
        (request.aad, request.text) = (vec![1; 16], vec![2; 320]);
        let helper = SimdHelper::new(wrapper, &key, &cryptd).unwrap();
        let queued = waiter.wait(in_collision(|| helper.submit(request, completion)));
        assert_eq!(queued.result(), Ok(()), "{name}");

        let (mut iv, mut tag, mut text) = (iv, tag, vec![2; 320]);
        let buffers = Buffers::in_place(&mut text);
        let fallbacks = if real.kind() == Kind::Aead {
            let scalar = ScalarFallback::aead(real, &key).unwrap();
            in_collision(|| scalar.seal(&iv, &[&[1; 16]], buffers, &mut tag)).unwrap();
            scalar.fallbacks()
        } else {
            let scalar = ScalarFallback::skcipher(real, &key).unwrap();
            in_collision(|| scalar.encrypt(&mut iv, buffers)).unwrap();
            scalar.fallbacks()
        };
        assert_eq!(fallbacks, 1, "{name}");
        assert_eq!(
            [&queued.iv, &queued.text, &queued.tag],
            [&iv, &text, &tag],
            "{name}"
        );
    }
}

#[test]
fn the_scalar_driver_runs_only_in_a_collision() {
    let gcm = ScalarFallback::aead(best(Kind::Aead, "gcm(aes)"), &[0; 16]).unwrap();
    assert_eq!(gcm.fallback_driver().name(), "gcm-aes-generic");
    let open = || {
        let mut text = CIPHERTEXT;
        let result = gcm.open(&[0; 12], &[], Buffers::in_place(&mut text), &TAG);
        assert_eq!((result, text), (Ok(()), [0; 16]));
        gcm.fallbacks()
    };
    assert_eq!([open(), in_softirq(open), in_collision(open)], [0, 0, 1]);
}
