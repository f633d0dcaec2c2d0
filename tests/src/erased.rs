//! Keys and algorithms without their types, so that a test's body is compiled once.
//!
//! kcrypt inlines a request into its caller. Each call therefore has one shim for each algorithm,
//! which is compiled in this library and shared by every test binary.

#![expect(missing_docs, clippy::missing_errors_doc, reason = "they are `Key`'s")]

use std::any::Any;
use std::fmt::Debug;

use kcrypt::algorithms::{AeadAlgorithm, Algorithm, StreamAlgorithm};
use kcrypt::{Buffers, CipherPacket, Driver, Error, Key, KeyedBatch, Packet, with_section};

use crate::inputs::{Rng, bytes};
use crate::on_every_driver;
use crate::reference::{AeadReference, CipherReference, Sealed};

/// Declares a trait, and implements it for keys with methods that are never inlined.
macro_rules! shims {
    (
        $(#[$doc:meta])* $name:ident: $parent:ident for $bound:ident;
        $($(#[$method_doc:meta])* fn $method:ident $(<$life:lifetime>)? ($($inputs:tt)*) -> $output:ty $body:block)+
    ) => {
        $(#[$doc])*
        pub trait $name: $parent {
            $($(#[$method_doc])* fn $method $(<$life>)? ($($inputs)*) -> $output;)+
        }

        impl<A: $bound> $name for Key<A> {
            $(#[inline(never)] fn $method $(<$life>)? ($($inputs)*) -> $output $body)+
        }
    };
}

shims! {
    /// The calls of every key.
    AnyKey: Debug for Algorithm;

    fn driver(&self) -> &'static Driver {
        self.driver()
    }
    fn as_any(&self) -> &dyn Any {
        self
    }
    fn rekey(&mut self, key: &[u8]) -> Result<(), Error> {
        self.rekey(key)
    }
}

shims! {
    /// An AEAD's calls. A nonce must have the algorithm's usual length, unless the call takes any.
    AeadKey: AnyKey for AeadAlgorithm;

    fn seal(&self, nonce: &[u8], aad: &[u8], buffer: &mut [u8]) -> Result<[u8; 16], Error> {
        self.seal(&typed::<A>(nonce), aad, buffer)
    }
    fn open(&self, nonce: &[u8], aad: &[u8], buffer: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
        self.open(&typed::<A>(nonce), aad, buffer, tag)
    }
    fn open_or_wipe(&self, nonce: &[u8], aad: &[u8], buffer: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
        self.open_or_wipe(&typed::<A>(nonce), aad, buffer, tag)
    }
    fn seal_to(&self, nonce: &[u8], aad: &[u8], src: &[u8], dst: &mut [u8]) -> Result<[u8; 16], Error> {
        self.seal_to(&typed::<A>(nonce), aad, src, dst)
    }
    fn open_to(&self, nonce: &[u8], aad: &[u8], src: &[u8], dst: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
        self.open_to(&typed::<A>(nonce), aad, src, dst, tag)
    }
    fn seal_appended(&self, nonce: &[u8], aad: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        self.seal_appended(&typed::<A>(nonce), aad, buffer)
    }
    /// The same, in a section that the caller holds.
    fn seal_appended_within(&self, nonce: &[u8], aad: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        with_section(|section| self.within(&section).seal_appended(&typed::<A>(nonce), aad, buffer))?
    }
    fn open_appended<'b>(&self, nonce: &[u8], aad: &[u8], buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
        self.open_appended(&typed::<A>(nonce), aad, buffer)
    }
    fn open_shifted<'b>(&self, nonce: &[u8], aad: &[u8], buffer: &'b mut [u8], offset: usize, tag: &[u8; 16]) -> Result<&'b mut [u8], Error> {
        self.open_shifted(&typed::<A>(nonce), aad, buffer, offset, tag)
    }
    fn seal_buffers(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>) -> Result<[u8; 16], Error> {
        self.seal_buffers(&typed::<A>(nonce), aad, text)
    }
    fn open_buffers(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8; 16]) -> Result<(), Error> {
        self.open_buffers(&typed::<A>(nonce), aad, text, tag)
    }
    fn seal_hazardous_lengths(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &mut [u8]) -> Result<(), Error> {
        self.seal_hazardous_lengths(nonce, aad, text, tag)
    }
    fn open_hazardous_lengths(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error> {
        self.open_hazardous_lengths(nonce, aad, text, tag)
    }
    /// On this key's driver, but under `key`.
    fn seal_once(&self, key: &[u8], nonce: &[u8], aad: &[u8], buffer: &mut [u8]) -> Result<[u8; 16], Error> {
        Self::seal_once_with_driver(self.driver().name(), key, &typed::<A>(nonce), aad, buffer)
    }
    fn open_once(&self, key: &[u8], nonce: &[u8], aad: &[u8], buffer: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
        Self::open_once_with_driver(self.driver().name(), key, &typed::<A>(nonce), aad, buffer, tag)
    }
    /// Runs a batch, checks that its result counts the failures, and gives each packet's result.
    fn batch(&self, call: BatchCall, parts: Vec<PacketParts<'_>>) -> Vec<Result<(), Error>> {
        let mut packets: Vec<_> = parts.into_iter().map(|it| packet::<A>(call, it)).collect();
        let whole = match call {
            BatchCall::Seal => self.seal_batch(&mut packets),
            BatchCall::Open => self.open_batch(&mut packets),
            BatchCall::OpenOrWipe => self.open_batch_or_wipe(&mut packets),
        };
        counted(whole, packets.iter().map(Packet::result).collect())
    }
    /// The same with one of `keys` for each packet. They are of this key's algorithm.
    fn keyed_batch(&self, keys: &[&dyn AeadKey], call: BatchCall, parts: Vec<PacketParts<'_>>) -> Vec<Result<(), Error>> {
        let keys = keys.iter().map(|key| key.as_any().downcast_ref::<Self>().unwrap());
        let mut packets: Vec<_> = keys.zip(parts.into_iter().map(|it| packet::<A>(call, it))).collect();
        let mut batch = KeyedBatch::new(&mut packets);
        let whole = match call {
            BatchCall::Seal => batch.seal(),
            BatchCall::Open => with_section(|section| batch.within(&section).open()).unwrap(),
            BatchCall::OpenOrWipe => batch.open_or_wipe(),
        };
        counted(whole, packets.iter().map(|(_, it)| it.result()).collect())
    }
}

shims! {
    /// A cipher's calls.
    CipherKey: AnyKey for CipherReference;

    fn encrypt(&self, iv: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        self.encrypt(A::typed_iv(iv), buffer)
    }
    fn decrypt(&self, iv: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        self.decrypt(A::typed_iv(iv), buffer)
    }
    fn encrypt_to(&self, iv: &[u8], src: &[u8], dst: &mut [u8]) -> Result<(), Error> {
        self.encrypt_to(A::typed_iv(iv), src, dst)
    }
    fn decrypt_to(&self, iv: &[u8], src: &[u8], dst: &mut [u8]) -> Result<(), Error> {
        self.decrypt_to(A::typed_iv(iv), src, dst)
    }
    fn encrypt_buffers(&self, iv: &[u8], text: Buffers<'_>) -> Result<(), Error> {
        self.encrypt_buffers(A::typed_iv(iv), text)
    }
    fn decrypt_buffers(&self, iv: &[u8], text: Buffers<'_>) -> Result<(), Error> {
        self.decrypt_buffers(A::typed_iv(iv), text)
    }
    /// The same, in a section that the caller holds.
    fn decrypt_buffers_within(&self, iv: &[u8], text: Buffers<'_>) -> Result<(), Error> {
        with_section(|section| self.within(&section).decrypt_buffers(A::typed_iv(iv), text))?
    }
    /// On this key's driver, but under `key`.
    fn encrypt_once(&self, key: &[u8], iv: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        Self::encrypt_once_with_driver(self.driver().name(), key, A::typed_iv(iv), buffer)
    }
    fn decrypt_once(&self, key: &[u8], iv: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
        Self::decrypt_once_with_driver(self.driver().name(), key, A::typed_iv(iv), buffer)
    }
    /// Runs a batch, checks that its result counts the failures, and gives each message's result.
    fn batch(&self, encrypts: bool, parts: Vec<(&[u8], Buffers<'_>)>) -> Vec<Result<(), Error>> {
        let mut packets: Vec<_> = parts.into_iter().map(cipher_packet::<A>).collect();
        let whole = match encrypts {
            true => self.encrypt_batch(&mut packets),
            false => self.decrypt_batch(&mut packets),
        };
        counted(whole, packets.iter().map(CipherPacket::result).collect())
    }
    /// The same with one of `keys` for each message. They are of this key's algorithm.
    fn keyed_batch(&self, keys: &[&dyn CipherKey], encrypts: bool, parts: Vec<(&[u8], Buffers<'_>)>) -> Vec<Result<(), Error>> {
        let keys = keys.iter().map(|key| key.as_any().downcast_ref::<Self>().unwrap());
        let mut packets: Vec<_> = keys.zip(parts.into_iter().map(cipher_packet::<A>)).collect();
        let whole = match encrypts {
            true => KeyedBatch::new(&mut packets).encrypt(),
            false => KeyedBatch::new(&mut packets).decrypt(),
        };
        counted(whole, packets.iter().map(|(_, it)| it.result()).collect())
    }
}

shims! {
    /// A stream cipher's further call.
    StreamKey: AnyKey for StreamAlgorithm;

    /// Starts a keystream, and lends `body` its `apply`.
    fn with_keystream(&self, iv: &[u8], body: &mut dyn FnMut(Apply<'_>) -> Result<(), Error>) -> Result<(), Error> {
        let mut keystream = self.keystream(iv.try_into().unwrap());
        body(&mut |text| keystream.apply(text))
    }
}

/// [`kcrypt::Keystream::apply`].
pub type Apply<'a> = &'a mut dyn FnMut(Buffers<'_>) -> Result<(), Error>;

/// The arguments of [`Packet::new`].
pub type PacketParts<'a> = (&'a [u8], &'a [u8], Buffers<'a>, &'a mut [u8; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchCall {
    Seal,
    Open,
    OpenOrWipe,
}

pub(crate) fn typed<A: AeadAlgorithm>(bytes: &[u8]) -> A::Nonce {
    let mut nonce = A::Nonce::default();
    nonce.as_mut().copy_from_slice(bytes);
    nonce
}

fn packet<A: AeadAlgorithm>(
    call: BatchCall,
    (nonce, aad, text, tag): PacketParts<'_>,
) -> Packet<'_, A::Nonce> {
    let packet = match call {
        BatchCall::Open => Packet::received(typed::<A>(nonce), aad, text, tag),
        _ => Packet::new(typed::<A>(nonce), aad, text, tag),
    };
    assert_eq!(packet.result(), Err(Error::NotRun));
    packet
}

pub(crate) fn cipher_packet<'a, A: CipherReference>(
    (iv, text): (&'a [u8], Buffers<'a>),
) -> CipherPacket<'a, A::Iv> {
    CipherPacket::new(A::typed_iv(iv), text)
}

/// The results of a batch's packets, once the `whole`'s has been seen to count their failures.
#[track_caller]
pub fn counted(
    whole: Result<(), Error>,
    results: Vec<Result<(), Error>>,
) -> Vec<Result<(), Error>> {
    match results.iter().filter(|result| result.is_err()).count() {
        0 => assert_eq!(whole, Ok(())),
        count => assert_eq!(whole, Err(Error::PacketsFailed { count })),
    }
    results
}

/// A key on each driver that runs on this CPU.
pub type Keys<K> = Vec<Box<K>>;

/// Calls `test` with a random key of each length.
pub fn for_each_key_len(seed: u64, lens: &[usize], test: &mut dyn FnMut(&mut Rng, &[u8])) {
    let rng = &mut Rng::with_seed(seed);
    for &len in lens {
        let key = bytes(rng, len);
        test(rng, &key);
    }
}

/// [`on_every_driver`], with each key in a box that `erase` takes the type from.
pub fn boxed<A: Algorithm, K: ?Sized>(key: &[u8], erase: fn(Key<A>) -> Box<K>) -> Keys<K> {
    let mut keys = Vec::new();
    for key in on_every_driver(key) {
        keys.push(erase(key));
    }
    keys
}

/// [`AeadReference::expected`].
pub type Seal = fn(&[u8], &[u8], &[u8], &[u8]) -> Sealed;

/// [`CipherReference::expected`].
pub type Encrypt = fn(&[u8], &[u8], &[u8]) -> Vec<u8>;

/// An [`AeadReference`] as a value.
#[derive(Clone, Copy, Debug)]
pub struct Aead {
    pub key_lens: &'static [usize],
    pub nonce_len: usize,
    pub expected: Seal,
    pub on_every_driver: fn(&[u8]) -> Keys<dyn AeadKey>,
}

impl Aead {
    #[inline(never)]
    #[must_use]
    pub const fn of<A: AeadReference>() -> Self {
        Self {
            key_lens: A::KEY_LENS,
            nonce_len: size_of::<A::Nonce>(),
            expected: A::expected,
            on_every_driver: |key| boxed::<A, dyn AeadKey>(key, |key| Box::new(key)),
        }
    }
}

/// A [`CipherReference`] as a value.
#[derive(Clone, Copy, Debug)]
pub struct Cipher {
    pub key_lens: &'static [usize],
    pub iv_lens: &'static [usize],
    pub takes: fn(usize) -> bool,
    pub fit_iv: fn(&mut [u8]),
    pub expected: Encrypt,
    pub on_every_driver: fn(&[u8]) -> Keys<dyn CipherKey>,
}

impl Cipher {
    #[inline(never)]
    #[must_use]
    pub const fn of<A: CipherReference>() -> Self {
        Self {
            key_lens: A::KEY_LENS,
            iv_lens: A::IV_LENS,
            takes: A::takes,
            fit_iv: A::fit_iv,
            expected: A::expected,
            on_every_driver: |key| boxed::<A, dyn CipherKey>(key, |key| Box::new(key)),
        }
    }
}
