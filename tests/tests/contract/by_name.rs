//! A handle's batches, held sections and pieces. Its single calls are held to the references
//! elsewhere, so here they give the expected values.

use kcrypt::registry::{
    Aead, AeadRequest, Descriptor, Handle, Hash, HashRequest, Kind, Registry, Skcipher,
    SkcipherRequest,
};
use kcrypt::{Buffers, Error, Lengths, with_section};
use kcrypt_core::fpu::{self, Policy};
use kcrypt_tests::erased::counted;
use kcrypt_tests::inputs::{self, Rng, Segments, bytes, sweep};
use kcrypt_tests::shortest_key_and_iv;

/// Under this policy a call that opened a section of its own inside the held one would be refused.
fn each_driver(kind: Kind, mut test: impl FnMut(&mut Rng, &'static Descriptor, &[u8], &[u8])) {
    fpu::set_policy(Policy::MaskSoftirqs).unwrap();
    let rng = &mut Rng::with_seed(81);
    for entry in Registry::builtin().iter() {
        if entry.kind() == kind && entry.driver().is_available() {
            let (key, iv) = shortest_key_and_iv(entry);
            test(rng, entry, &key, &iv);
        }
    }
}

/// The lengths of each batch's texts. Some are ones that a cipher refuses.
fn batches(rng: &mut Rng) -> Vec<Vec<usize>> {
    let counts = sweep(&[20][..], &[0, 1, 2, 9, 20, 40]).iter();
    let kinds = counts.flat_map(|&count| [(count, 64), (count, 1600)]);
    let mut len = |longest| match rng.usize(..=longest) {
        len if len % 8 == 0 => len + 1,
        len => len.next_multiple_of(16),
    };
    let batch = |(count, longest)| (0..count).map(|_| len(longest)).collect();
    kinds.map(batch).collect()
}

/// Mostly a length that is accepted.
fn length_for(rng: &mut Rng, accepted: &Lengths) -> usize {
    let lens: Vec<_> = (0..=64)
        .filter(|&len| accepted.contains(len as u64))
        .collect();
    if rng.u8(..16) == 0 {
        33
    } else {
        lens[rng.usize(..lens.len())]
    }
}

/// CCM's first byte gives its nonce's length.
fn iv_like(rng: &mut Rng, usual: &[u8]) -> Vec<u8> {
    let len = usual.len() + usize::from(rng.u8(..16) == 0);
    let mut iv = bytes(rng, len);
    iv.iter_mut()
        .take(1)
        .for_each(|first| *first = rng.u8(1..=7));
    iv.iter_mut().skip(3).take(1).for_each(|top| *top &= 0x7f); // of ChaCha20's counter
    iv
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Single,
    SingleWithin,
    Batch,
    BatchWithin,
}

const OTHER_WAYS: [Way; 3] = [Way::SingleWithin, Way::Batch, Way::BatchWithin];

/// Runs `requests` that way, through a handle's `$single` or `$batch`, and sets their results.
macro_rules! run {
    ($handle:expr, $way:expr, $requests:expr, $batch:ident, |$it:ident| $single:ident $arguments:tt) => {{
        let whole = match $way {
            Way::Single => {
                $requests.iter_mut().for_each(|$it| $it.result = $handle.$single $arguments);
                None
            }
            Way::SingleWithin => with_section(|section| {
                let within = $handle.within(&section);
                $requests.iter_mut().for_each(|$it| $it.result = within.$single $arguments);
                None
            })
            .unwrap(),
            Way::Batch => Some($handle.$batch(&mut $requests)),
            Way::BatchWithin => with_section(|section| $handle.within(&section).$batch(&mut $requests)).ok(),
        };
        let results: Vec<_> = $requests.iter().map(|it| it.result).collect();
        whole.map_or(results.clone(), |whole| counted(whole, results))
    }};
}

/// An IV or a tag, and a text.
type Pairs = Vec<(Vec<u8>, Vec<u8>)>;
type Outcome = (Vec<Result<(), Error>>, Pairs);

fn crypt(key: &Handle<'_, dyn Skcipher>, way: Way, encrypts: bool, mut messages: Pairs) -> Outcome {
    let requests = messages.iter_mut();
    let requests = requests.map(|(iv, text)| SkcipherRequest::new(iv, Buffers::in_place(text)));
    let mut requests: Vec<_> = requests.collect();
    let results = match encrypts {
        true => run!(key, way, requests, encrypt_batch, |it| encrypt(
            it.iv,
            it.text.reborrow()
        )),
        false => run!(key, way, requests, decrypt_batch, |it| decrypt(
            it.iv,
            it.text.reborrow()
        )),
    };
    (results, messages)
}

#[test]
fn ciphers_run_every_way_and_leave_the_same_ivs() {
    each_driver(Kind::Skcipher, |rng, entry, key, iv| {
        let key = entry.skcipher(key).unwrap();
        for lens in batches(rng) {
            let messages: Pairs = lens
                .iter()
                .map(|&len| (iv_like(rng, iv), bytes(rng, len)))
                .collect();
            for encrypts in [true, false] {
                let expected = crypt(&key, Way::Single, encrypts, messages.clone());
                assert!(lens.len() < 9 || expected.0.contains(&Ok(())), "{key:?}");
                for way in OTHER_WAYS {
                    assert!(
                        crypt(&key, way, encrypts, messages.clone()) == expected,
                        "{key:?}, {way:?}"
                    );
                }
            }
        }
    });
}

type Headers<'a> = [(Vec<u8>, Vec<&'a [u8]>)];

fn seal(
    key: &Handle<'_, dyn Aead>,
    way: Way,
    headers: &Headers<'_>,
    mut messages: Pairs,
) -> Outcome {
    let mut requests: Vec<_> = (headers.iter().zip(&mut messages))
        .map(|((iv, aad), (tag, text))| {
            AeadRequest::new(iv, aad, Buffers::in_place(text), &mut tag[..])
        })
        .collect();
    let results = run!(key, way, requests, seal_batch, |it| seal(
        it.iv,
        it.aad,
        it.text.reborrow(),
        it.tag
    ));
    (results, messages)
}

fn open(
    key: &Handle<'_, dyn Aead>,
    way: Way,
    headers: &Headers<'_>,
    mut messages: Pairs,
) -> Outcome {
    let mut requests: Vec<_> = (headers.iter().zip(&mut messages))
        .map(|((iv, aad), (tag, text))| {
            AeadRequest::new(iv, aad, Buffers::in_place(text), &tag[..])
        })
        .collect();
    let results = run!(key, way, requests, open_batch, |it| open(
        it.iv,
        it.aad,
        it.text.reborrow(),
        it.tag
    ));
    (results, messages)
}

#[test]
fn aeads_run_every_way_with_any_tag_length() {
    each_driver(Kind::Aead, |rng, entry, key, iv| {
        let (key, aad) = (entry.aead(key).unwrap(), bytes(rng, 20));
        // IPsec's entries take 16 or 20 bytes.
        let aads = [
            vec![&aad[..16]],
            vec![&aad[..16]],
            vec![&aad[..12], &aad[12..]],
            vec![&aad[..13]],
        ];
        for lens in batches(rng) {
            let header = |_| (iv_like(rng, iv), aads[rng.usize(..aads.len())].clone());
            let headers: Vec<_> = lens.iter().map(header).collect();
            let message = |&len| {
                (
                    vec![0x3c; length_for(rng, entry.sizes().tag)],
                    bytes(rng, len),
                )
            };
            let messages: Pairs = lens.iter().map(message).collect();
            let sealed = seal(&key, Way::Single, &headers, messages.clone());
            let mut received = sealed.1.clone();
            received
                .iter_mut()
                .step_by(5)
                .for_each(|(tag, _)| tag[0] ^= 1);
            let opened = open(&key, Way::Single, &headers, received.clone());
            assert!(lens.len() < 9 || opened.0.contains(&Ok(())), "{key:?}");
            for way in OTHER_WAYS {
                assert!(
                    seal(&key, way, &headers, messages.clone()) == sealed,
                    "{key:?}, {way:?}"
                );
                assert!(
                    open(&key, way, &headers, received.clone()) == opened,
                    "{key:?}, {way:?}"
                );
            }
        }
    });
}

fn digest(key: &Handle<'_, dyn Hash>, way: Way, mut messages: Pairs) -> Outcome {
    let (mut digests, data): (Vec<_>, Vec<_>) = (messages.iter_mut())
        .map(|(digest, data)| (digest, [&**data]))
        .unzip();
    let mut requests: Vec<_> = (data.iter().zip(&mut digests))
        .map(|(data, digest)| HashRequest::new(data, digest))
        .collect();
    let results = run!(key, way, requests, digest_batch, |it| digest(
        it.data, it.digest
    ));
    (results, messages)
}

#[test]
fn hashes_run_every_way() {
    each_driver(Kind::Hash, |rng, entry, key, _| {
        let key = entry.hash(key).unwrap();
        for lens in batches(rng) {
            let message = |&len| {
                (
                    vec![0x3c; length_for(rng, entry.sizes().tag)],
                    bytes(rng, len),
                )
            };
            let messages: Pairs = lens.iter().map(message).collect();
            let expected = digest(&key, Way::Single, messages.clone());
            assert!(lens.len() < 9 || expected.0.contains(&Ok(())), "{key:?}");
            for way in OTHER_WAYS {
                assert!(
                    digest(&key, way, messages.clone()) == expected,
                    "{key:?}, {way:?}"
                );
            }
        }
    });
}

#[test]
fn hashes_take_their_data_in_any_pieces() {
    each_driver(Kind::Hash, |rng, entry, _, _| {
        let sizes = entry.sizes();
        let [key_len, digest_len] = [sizes.key, sizes.tag]
            .map(|it| (1..=64).find(|&len| it.contains(len)).unwrap_or(0) as usize);
        let key = entry.hash(&bytes(rng, key_len)).unwrap();
        for round in 0..sweep(20, 200) {
            let len = inputs::length(rng);
            let data = bytes(rng, len);
            let segments = Segments::new(rng, &data);
            let pieces = match round % 4 {
                0 if len < 300 => data.chunks(1).collect(),
                1 => data.chunks(16).collect(),
                _ => segments.parts(),
            };
            let [mut expected, mut digest] = [0, 1].map(|fill| vec![fill; digest_len]);
            key.digest(&[&data], &mut expected).unwrap();

            let mut hasher = key.hasher().unwrap();
            for piece in pieces {
                match rng.bool() {
                    true => hasher.update(piece).unwrap(),
                    false => with_section(|it| hasher.within(&it).update(piece))
                        .unwrap()
                        .unwrap(),
                }
            }
            let refusal = hasher.finish(&mut [0; 33]);
            assert!(matches!(refusal, Err(Error::TagLength { got: 33, .. })));
            hasher.finish(&mut digest).unwrap();
            assert_eq!(digest, expected, "{key:?}, {len} bytes");
            assert_eq!(hasher.update(b"more"), Err(Error::Finished));
            assert_eq!(hasher.finish(&mut digest), Err(Error::Finished));
        }
    });
}
