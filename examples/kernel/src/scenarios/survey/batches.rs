//! The stack of batches that are large enough for lanes, and their results against single calls'.

use kcrypt::algorithms::{AeadAlgorithm, CipherAlgorithm};
use kcrypt::registry::{AeadRequest, Handle, Hash, HashRequest, SkcipherRequest};
use kcrypt::{Buffers, CipherPacket, Driver, Key, KeyedBatch, Packet};
use spin::Mutex;

use super::any_key::{AnyHandle, AnyKey};
use super::cases::{self, Tag};
use super::emulator::miscomputes;
use super::meter::Meter;

/// Enough for two groups of lanes, and one over.
const COUNT: usize = 17;
const LONGEST: usize = 1424;
pub const AAD: &[u8] = &[7; 16];
const TEXT: u8 = 5;

/// A text, and its tag or IV. Opening is measured with a bad tag, which adds the undoing.
pub type Frames<'a> = [(&'a mut [u8], &'a mut Tag); COUNT];

/// Shows `calls` frames whose texts have each length that takes other paths through the lanes.
pub fn each_length(driver: &Driver, name: &'static str, calls: &dyn Fn(&Meter, Frames)) {
    static FRAMES: Mutex<[([u8; LONGEST], Tag); COUNT]> = Mutex::new([([0; _], [0; _]); _]);
    let (meter, frames) = (Meter::new(driver.name(), name), &mut *FRAMES.lock());
    for len in [60, 64, LONGEST] {
        if cases::is_valid(driver.algorithm(), len) {
            frames.fill(([TEXT; _], [0; _]));
            calls(
                &meter,
                frames.each_mut().map(|(text, tag)| (&mut text[..len], tag)),
            );
        }
    }
}

pub fn aead<A: AeadAlgorithm>(key: &Key<A>, nonce: A::Nonce) {
    each_length(key.driver(), "batch in lanes", &|meter, frames| {
        let mut packets = frames.map(|(text, tag)| {
            let tag = tag.first_chunk_mut().expect("it holds any tag");
            Packet::new(nonce, AAD, Buffers::in_place(text), tag)
        });
        meter.measure(|| key.open_batch(&mut packets));
        meter.measure(|| key.seal_batch(&mut packets));
        let mut packets = packets.map(|packet| (key, packet));
        meter.measure(|| KeyedBatch::new(&mut packets).seal());
        meter.measure(|| KeyedBatch::new(&mut packets).open());
        assert!(packets.iter().all(|(_, packet)| packet.result().is_ok()));
    });
}

pub fn cipher<A: CipherAlgorithm>(key: &Key<A>, iv: &A::Iv) {
    each_length(key.driver(), "batch in lanes", &|meter, frames| {
        let mut packets = frames.map(|(text, _)| CipherPacket::new(iv, Buffers::in_place(text)));
        meter.measure(|| key.encrypt_batch(&mut packets));
        let mut packets = packets.map(|packet| (key, packet));
        meter.measure(|| KeyedBatch::new(&mut packets).encrypt());
    });
}

/// Bochs may be the only CPU at hand with AVX-512, so this also compares the results.
pub fn by_name(driver: &Driver, key: &AnyKey) {
    let ivs: [_; COUNT] = core::array::from_fn(|index| cases::iv(driver.algorithm(), index));
    each_length(driver, "batch by name", &|meter, mut frames| {
        match &key.handle {
            AnyHandle::Skcipher(handle) => {
                let mut ivs = ivs;
                let mut ivs = ivs.iter_mut().map(|iv| &mut iv[..key.iv_len]);
                let mut requests = frames.each_mut().map(|(text, _)| {
                    SkcipherRequest::new(ivs.next().expect("one for each"), Buffers::in_place(text))
                });
                meter.measure(|| handle.encrypt_batch(&mut requests));
            }
            AnyHandle::Aead(handle) => {
                let mut ivs = ivs.iter().map(|iv| &iv[..key.iv_len]).cycle();
                let mut next_iv = || ivs.next().expect("it cycles");
                let mut requests = (frames.each_mut()).map(|(text, tag)| {
                    AeadRequest::new(
                        next_iv(),
                        &[AAD],
                        Buffers::in_place(text),
                        &tag[..key.tag_len],
                    )
                });
                meter.measure(|| handle.open_batch(&mut requests));
                let mut requests = (frames.each_mut()).map(|(text, tag)| {
                    AeadRequest::new(
                        next_iv(),
                        &[AAD],
                        Buffers::in_place(text),
                        &mut tag[..key.tag_len],
                    )
                });
                meter.measure(|| handle.seal_batch(&mut requests));
            }
            AnyHandle::Hash(handle) => {
                return hash(driver, meter, handle, key.tag_len, frames);
            }
        }
        for ((text, own_tag), iv) in frames.into_iter().zip(ivs) {
            let expected = &mut [TEXT; LONGEST][..text.len()];
            let tag = key.encrypt(iv, &[AAD], Buffers::in_place(expected));
            assert!(
                text == expected && (Ok(*own_tag) == tag || miscomputes(driver)),
                "{}: a batch is wrong",
                driver.name()
            );
        }
    });
}

/// The messages differ in their first bytes, and end in different blocks.
fn hash(driver: &Driver, meter: &Meter, key: &Handle<dyn Hash>, len: usize, mut frames: Frames) {
    let mut hasher = key.hasher().expect("kcrypt's hashes take pieces");
    meter.measure(|| hasher.update(frames[0].0));
    meter.measure(|| hasher.finish(&mut frames[0].1[..len]));

    let mut index = 0;
    let mut frames = frames.map(|(text, tag)| {
        index += 1;
        text[0] = index as u8;
        ([&text[..text.len() - 3 * index]], &mut tag[..len])
    });
    let mut requests = (frames.each_mut()).map(|(data, digest)| HashRequest::new(data, digest));
    meter.measure(|| key.digest_batch(&mut requests));
    for (data, digest) in frames {
        let expected = &mut [0; size_of::<Tag>()][..len];
        let is_right = key.digest(&data, expected).is_ok() && digest == expected;
        assert!(
            is_right || miscomputes(driver),
            "{}: a batch is wrong",
            driver.name()
        );
    }
}
