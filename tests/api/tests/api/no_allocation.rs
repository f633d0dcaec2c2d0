//! No request, and no key set-up, touches the heap.

// A global allocator is an unsafe trait.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::mem::MaybeUninit;

use kcrypt::algorithms as a;
use kcrypt::registry::{Descriptor, Kind, Registry};
use kcrypt::{
    AesCbc, AesCtr, AesGcm, AesXts, Buffers, ChaCha20Poly1305, CipherPacket, Error, KeyedBatch,
    Lengths, Packet,
};
use kcrypt_tests::erased::{Aead, Cipher};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(run: impl FnOnce() -> Result<(), Error>) -> usize {
    let before = ALLOCATIONS.get();
    run().unwrap();
    ALLOCATIONS.get() - before
}

const BYTES: &[u8] = b"\x020123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!";

fn longest(lengths: &Lengths) -> usize {
    (0..=64)
        .rev()
        .find(|&len| lengths.contains(len as u64))
        .unwrap()
}

fn requests(
    descriptor: &'static Descriptor,
    key: &[u8],
    mut text: Buffers<'_>,
) -> Result<(), Error> {
    let (storage, sizes) = (&mut [MaybeUninit::uninit(); 2048], descriptor.sizes());
    let iv = &BYTES[..longest(sizes.iv)];
    let (tag, aad) = (
        &mut [0; 64][..longest(sizes.tag)],
        &[&BYTES[..5], &BYTES[..11]],
    );
    match descriptor.kind() {
        Kind::Aead => {
            let aead = descriptor.aead_in(storage, key)?;
            aead.seal(iv, aad, text.reborrow(), tag)?;
            assert_eq!(
                aead.open(iv, aad, text.reborrow(), &[0; 16]),
                Err(Error::BadTag)
            );
            aead.open(iv, aad, text, tag)
        }
        Kind::Skcipher => {
            let (cipher, iv) = (
                descriptor.skcipher_in(storage, key)?,
                &mut [0; 32][..iv.len()],
            );
            cipher.encrypt(iv, text.reborrow())?;
            cipher.decrypt(iv, text)
        }
        _ => descriptor
            .hash_in(storage, key)?
            .digest(&[BYTES, &[0; 20_000]], tag),
    }
}

#[test]
fn the_counter_counts() {
    assert_eq!(
        allocations(|| Registry::builtin()
            .find(Kind::Aead, "gcm(aes)")?
            .aead(&[0; 16])
            .map(drop)),
        1
    );
}

#[test]
fn no_driver_allocates() {
    let mut buffer = vec![0; 40_000];
    for descriptor in Registry::builtin()
        .iter()
        .filter(|one| one.driver().is_available())
    {
        let key = match descriptor.driver().algorithm().starts_with("authenc") {
            true => kcrypt_tests::reference::authenc_key([BYTES, &BYTES[..32]]),
            false => BYTES[..longest(descriptor.sizes().key)].to_vec(),
        };
        for (len, cut) in [(64, 0), (1424, 0), (1424, 701), (40_000, 0), (40_000, 5)] {
            let mut segments: [&mut [u8]; 2] = buffer[..len].split_at_mut(cut).into();
            assert_eq!(
                allocations(|| requests(descriptor, &key, Buffers::scattered(&mut segments))),
                0,
                "{descriptor:?}"
            );
        }
    }
}

#[test]
fn no_typed_call_allocates() {
    let buffer = &mut vec![0; 40_960];
    let count = allocations(|| {
        let gcm = AesGcm::new(&BYTES[..32])?;
        let mut sealer = gcm.begin_seal(&[0; 12]);
        sealer.aad(BYTES)?;
        sealer.update(Buffers::in_place(&mut buffer[9..]))?;
        let mut tag = sealer.finish()?;
        gcm.open_shifted(&[0; 12], BYTES, buffer, 9, &tag)?;

        let packets = &mut [Packet::new(
            [0; 12],
            BYTES,
            Buffers::in_place(&mut buffer[..99]),
            &mut tag,
        )];
        gcm.seal_batch(packets)?;
        gcm.open_batch(packets)?;
        let (cbc, chacha) = (
            AesCbc::new(&BYTES[..16])?,
            ChaCha20Poly1305::new(&BYTES[..32])?,
        );
        let frames = buffer
            .first_chunk_mut::<{ 20 * 80 }>()
            .unwrap()
            .as_chunks_mut::<80>()
            .0;
        let frames: &mut [_; 20] = frames.try_into().unwrap();
        cbc.encrypt_batch(
            &mut frames
                .each_mut()
                .map(|it| CipherPacket::new(&[0; 16], Buffers::in_place(it))),
        )?;
        fn packet(frame: &mut [u8; 80]) -> Packet<'_, [u8; 12]> {
            let (text, tag) = frame.split_last_chunk_mut().unwrap();
            Packet::new([0; 12], &[], Buffers::in_place(text), tag)
        }
        chacha.seal_batch(&mut frames.each_mut().map(packet))?;
        KeyedBatch::new(&mut frames.each_mut().map(|it| (&gcm, packet(it)))).seal()?;
        AesCtr::new(&BYTES[..16])?
            .keystream(&[0; 16])
            .apply(Buffers::in_place(&mut buffer[3..]))?;
        AesXts::new(BYTES)?.encrypt_sectors(0, 4096, buffer)?;
        std::hint::black_box(kcrypt::crc32c(buffer));
        Ok(())
    });
    assert_eq!(count, 0);
}

/// These are the algorithms that have a way of their own, and one that has not.
#[test]
fn no_call_on_a_keys_bytes_allocates() {
    let (buffer, key) = (&mut vec![0; 20_001], &BYTES[..32]);
    for len in [50, buffer.len()] {
        let text = &mut buffer[..len];
        for aead in [
            Aead::of::<a::Gcm>(),
            Aead::of::<a::GcmSiv>(),
            Aead::of::<a::XChaChaPoly>(),
        ] {
            let nonce = &BYTES[..aead.nonce_len];
            for driver in (aead.on_every_driver)(key) {
                let count = allocations(|| {
                    let tag = driver.seal_once(key, nonce, BYTES, text)?;
                    assert_eq!(
                        driver.open_once(key, nonce, b"", text, &tag),
                        Err(Error::BadTag)
                    );
                    driver.open_once(key, nonce, BYTES, text, &tag)
                });
                assert_eq!(count, 0, "{driver:?}");
            }
        }
        for cipher in [
            Cipher::of::<a::Xts>(),
            Cipher::of::<a::CbcCts>(),
            Cipher::of::<a::Hctr2>(),
            Cipher::of::<a::Ctr>(),
        ] {
            for driver in (cipher.on_every_driver)(key) {
                let count = allocations(|| {
                    driver.encrypt_once(key, &[0; 16], text)?;
                    driver.decrypt_once(key, &[0; 16], text)
                });
                assert_eq!(count, 0, "{driver:?}");
            }
        }
    }
}

#[test]
fn cmac_key_wrap_and_the_generator_do_not_allocate() {
    let buffer = &mut vec![0; 20_000];
    let count = allocations(|| {
        let cmac = kcrypt::AesCmac::new(&BYTES[..16])?;
        cmac.authenticate_batch(&[&buffer[..300]; 70], &mut [[0; 16]; 70])?;
        let mut hasher = cmac.begin();
        hasher.update(buffer)?;
        cmac.verify_message(buffer, &hasher.finish()?)?;

        let kek = kcrypt::AesKeyWrapPadded::new(&BYTES[..16])?;
        kek.unwrap(kek.wrap(&BYTES[..21], &mut [0; 32])?, buffer)?;

        let mut drbg = kcrypt::CtrDrbg::new();
        drbg.instantiate(BYTES, BYTES, BYTES)?;
        drbg.reseed(BYTES, buffer)?;
        drbg.generate(BYTES, buffer)
    });
    assert_eq!(count, 0);
}

#[test]
fn no_hash_or_derivation_allocates() {
    let buffer = &mut vec![0; 20_000];
    let count = allocations(|| {
        let messages = [&buffer[..1000]; 40];
        kcrypt::Sha512::digest_batch(&messages, &mut [[0; 64]; 40])?;
        let hmac = kcrypt::HmacSha256::new(buffer);
        hmac.authenticate_batch(&messages, &mut [[0; 32]; 40])?;
        let mut hasher = hmac.begin();
        hasher.update(buffer);
        hmac.verify(buffer, &hasher.clone().finish())?;
        kcrypt::Blake2s128::keyed(&BYTES[..32])?.finish_batch(&messages, &mut [[0; 16]; 40])?;
        kcrypt::HkdfSha384::new(BYTES, BYTES).expand(BYTES, &mut buffer[..5000])?;
        kcrypt::Pbkdf2HmacSha1::new(BYTES).derive(BYTES, 3, &mut buffer[..1000])
    });
    assert_eq!(count, 0);
}
