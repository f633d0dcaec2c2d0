//! Every bit of a tag counts, on every route that compares one.

use aead::{AeadInOut, KeyInit};
use kcrypt::algorithms as a;
use kcrypt::registry::{Kind, Registry};
use kcrypt::{Buffers, Error, aead_0_6};
use kcrypt_tests::erased::{Aead, AeadKey, BatchCall};
use kcrypt_tests::inputs::sweep;
use kcrypt_tests::reference;
use kcrypt_tests::{catalogue, on_every_driver, shortest_key_and_iv};

const AAD: &[u8] = b"the ESP header..";
/// For a driver that takes packets together, for one call, and for more than a slice.
const LENS: [usize; 3] = [20, 100, 16_385];

type Open<'a> = &'a dyn Fn(&mut [u8], &[u8]) -> Result<(), Error>;

/// Checks that `open` takes `tag`, and refuses it with any one bit changed.
fn check(label: &str, ciphertext: &[u8], tag: &[u8], open: Open<'_>) {
    let label = format_args!("{label}, {} bytes, tag of {}", ciphertext.len(), tag.len());
    assert_eq!(open(&mut ciphertext.to_vec(), tag), Ok(()), "{label}");
    for bit in (0..8 * tag.len()).rev().step_by(sweep(9, 1)) {
        let mut forged = tag.to_vec();
        forged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(
            open(&mut ciphertext.to_vec(), &forged),
            Err(Error::BadTag),
            "{label}, bit {bit}"
        );
    }
}

/// The comparison is the same code for every driver, so the slow one is spared the long text.
fn lens_for(driver: &kcrypt::Driver) -> &'static [usize] {
    &LENS[..if driver.requires().is_empty() { 2 } else { 3 }]
}

fn full(tag: &[u8]) -> &[u8; 16] {
    tag.try_into().unwrap()
}

fn in_halves<R>(text: &mut [u8], call: impl FnOnce(Buffers<'_>) -> R) -> R {
    call(Buffers::scattered(&mut <[_; 2]>::from(
        text.split_at_mut(text.len() / 2),
    )))
}

/// Opens `count` copies of a packet in one batch, whose verdicts must agree.
fn in_batch(
    key: &dyn AeadKey,
    nonce: &[u8],
    count: usize,
    scattered: bool,
    text: &[u8],
    tag: &[u8],
) -> Result<(), Error> {
    let (mut texts, mut tags) = (vec![text.to_vec(); count], vec![*full(tag); count]);
    let cut = usize::from(scattered);
    let mut lists: Vec<[_; 2]> = texts
        .iter_mut()
        .map(|text| text.split_at_mut(cut).into())
        .collect();
    let packets = (lists.iter_mut().zip(&mut tags))
        .map(|(list, tag)| (nonce, AAD, Buffers::scattered(list), tag));
    let results = key.batch(BatchCall::Open, packets.collect());
    assert_eq!(results, vec![results[0]; count]);
    results[0]
}

fn every_route(aead: Aead) {
    let (material, nonce) = (vec![1; aead.key_lens[0]], &vec![0; aead.nonce_len]);
    for key in (aead.on_every_driver)(&material) {
        let routes: [(&str, Open<'_>); _] = [
            ("open", &|text, tag| key.open(nonce, AAD, text, full(tag))),
            ("or wipe", &|text, tag| {
                key.open_or_wipe(nonce, AAD, text, full(tag))
            }),
            ("once", &|text, tag| {
                key.open_once(&material, nonce, AAD, text, full(tag))
            }),
            ("to", &|text, tag| {
                key.open_to(nonce, AAD, text, &mut text.to_vec(), full(tag))
            }),
            ("appended", &|text, tag| {
                key.open_appended(nonce, AAD, &mut [text, tag].concat())
                    .map(drop)
            }),
            ("shifted", &|text, tag| {
                key.open_shifted(nonce, AAD, text, 0, full(tag)).map(drop)
            }),
            ("in segments", &|text, tag| {
                in_halves(text, |text| {
                    key.open_buffers(nonce, &[AAD], text, full(tag))
                })
            }),
            ("AAD in segments", &|text, tag| {
                key.open_buffers(
                    nonce,
                    &[&AAD[..1], &AAD[1..]],
                    Buffers::in_place(text),
                    full(tag),
                )
            }),
            ("alone in a batch", &|text, tag| {
                in_batch(&*key, nonce, 1, false, text, tag)
            }),
            ("in a group", &|text, tag| {
                in_batch(
                    &*key,
                    nonce,
                    if text.len() < 64 { 9 } else { 2 },
                    false,
                    text,
                    tag,
                )
            }),
            ("in segments in a batch", &|text, tag| {
                in_batch(&*key, nonce, 1, true, text, tag)
            }),
        ];
        for &len in lens_for(key.driver()) {
            let (ciphertext, tag) = (aead.expected)(&material, nonce, AAD, &vec![2; len]);
            for (route, open) in routes {
                check(&format!("{key:?}, {route}"), &ciphertext, &tag, open);
            }
        }
    }
}

#[test]
fn typed_keys() {
    let aeads = catalogue::all().into_iter().filter_map(|it| it.aead);
    aeads.for_each(every_route);
}

#[test]
fn gcm_in_pieces_and_gmac() {
    for (gcm, gmac) in on_every_driver::<a::Gcm>(&[1; 16])
        .iter()
        .zip(on_every_driver::<a::Gmac>(&[1; 16]))
    {
        for &len in lens_for(gcm.driver()) {
            let (ciphertext, tag) = reference::gcm(&[1; 16], &[0; 12], b"", &vec![2; len]);
            for is_held in [false, true] {
                check(
                    &format!("{gcm:?} in pieces"),
                    &ciphertext,
                    &tag,
                    &|text, tag| {
                        let mut opener = gcm.begin_open_unverified(&[0; 12]);
                        opener.update_unverified(Buffers::in_place(text))?;
                        match is_held {
                            false => opener.verify(full(tag)),
                            true => kcrypt::with_section(|section| {
                                opener.within(&section).verify(full(tag))
                            })?,
                        }
                    },
                );
            }
            let (_, tag) = reference::gcm(&[1; 16], &[0; 12], &ciphertext, b"");
            check(&format!("{gmac:?}"), &ciphertext, &tag, &|data, tag| {
                gmac.verify(&[0; 12], data, full(tag))
            });
        }
    }
}

/// Other tests hold these tags to their references. Here it is only the comparison that counts.
#[test]
fn registered_aeads_at_each_tag_length() {
    let registry = Registry::builtin();
    for entry in registry
        .iter()
        .filter(|it| it.kind() == Kind::Aead && it.driver().is_available())
    {
        let sizes = entry.sizes();
        let (key, iv) = shortest_key_and_iv(entry);
        let (aead, label) = (entry.aead(&key).unwrap(), entry.driver().name());
        let len = if label.contains("cbc") { 32 } else { 100 };
        for tag_len in (0..=64).filter(|&len| sizes.tag.contains(len)) {
            let (mut text, mut tag) = (vec![2; len], vec![0; tag_len as usize]);
            aead.seal(&iv, &[AAD], Buffers::in_place(&mut text), &mut tag)
                .unwrap();
            check(label, &text, &tag, &|text, tag| {
                aead.open(&iv, &[AAD], Buffers::in_place(text), tag)
            });
            check(label, &text, &tag, &|text, tag| {
                in_halves(text, |text| aead.open(&iv, &[AAD], text, tag))
            });
        }
    }
}

#[test]
fn the_trait_adapters() {
    let adapter = aead_0_6::Aes128Gcm::new(&[1; 16].into());
    for len in LENS {
        let (ciphertext, tag) = reference::gcm(&[1; 16], &[0; 12], AAD, &vec![2; len]);
        check("the adapter", &ciphertext, &tag, &|text, tag| {
            let opened =
                adapter.decrypt_inout_detached(&[0; 12].into(), AAD, text.into(), full(tag).into());
            opened.map_err(|aead::Error| Error::BadTag)
        });
    }
}

/// A method of the same name on another `Key` would stop this compiling.
#[test]
fn gmac_is_inferred_from_its_calls() {
    let key = kcrypt::Key::new(&[1; 16]).unwrap();
    let tag = kcrypt::Key::authenticate(&key, &[2; 12], AAD).unwrap();
    assert_eq!(tag[..], reference::gcm(&[1; 16], &[2; 12], AAD, b"").1[..]);
    assert_eq!(kcrypt::Key::verify(&key, &[2; 12], AAD, &tag), Ok(()));
}
