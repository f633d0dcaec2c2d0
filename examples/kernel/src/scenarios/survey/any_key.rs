//! One way to call every kind of algorithm in the registry.

use core::mem::MaybeUninit;

use kcrypt::registry::{Aead, Descriptor, Handle, Hash, Kind, Skcipher};
use kcrypt::{Buffers, Error, Lengths};

use super::cases::{self, Tag};

pub type Storage = [MaybeUninit<u8>; 8192];

pub struct AnyKey<'s> {
    pub handle: AnyHandle<'s>,
    pub iv_len: usize,
    pub tag_len: usize,
}

pub enum AnyHandle<'s> {
    Skcipher(Handle<'s, dyn Skcipher>),
    Aead(Handle<'s, dyn Aead>),
    Hash(Handle<'s, dyn Hash>),
}

pub fn key_lengths(descriptor: &Descriptor) -> impl Iterator<Item = usize> {
    let sample = cases::sample_of_key_lengths(descriptor.driver().algorithm());
    accepted(descriptor.sizes().key, 0..=255)
        .filter(move |len| sample.is_none_or(|sample| sample.contains(len)))
}

fn accepted(
    lengths: &Lengths,
    tried: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = usize> {
    tried
        .into_iter()
        .filter(|&len| lengths.contains(len as u64))
}

impl<'s> AnyKey<'s> {
    pub fn new(
        descriptor: &'static Descriptor,
        storage: &'s mut Storage,
        len: usize,
    ) -> Result<Self, Error> {
        let key = &cases::key(descriptor.driver().algorithm(), len)[..len];
        let longest = |lengths| {
            accepted(lengths, 0..=size_of::<Tag>())
                .last()
                .expect("some length is accepted")
        };
        Ok(Self {
            handle: match descriptor.kind() {
                Kind::Skcipher => AnyHandle::Skcipher(descriptor.skcipher_in(storage, key)?),
                Kind::Aead => AnyHandle::Aead(descriptor.aead_in(storage, key)?),
                _ => AnyHandle::Hash(descriptor.hash_in(storage, key)?),
            },
            iv_len: longest(descriptor.sizes().iv),
            tag_len: longest(descriptor.sizes().tag),
        })
    }

    /// Encrypts, and returns any tag or digest, padded with zeros.
    pub fn encrypt(&self, mut iv: [u8; 32], aad: &[&[u8]], text: Buffers) -> Result<Tag, Error> {
        let mut padded = [0; _];
        let (iv, tag) = (&mut iv[..self.iv_len], &mut padded[..self.tag_len]);
        match &self.handle {
            AnyHandle::Skcipher(key) => key.encrypt(iv, text)?,
            AnyHandle::Aead(key) => key.seal(iv, aad, text, tag)?,
            // A hash has no text: it digests the AAD.
            AnyHandle::Hash(key) => key.digest(aad, tag)?,
        }
        Ok(padded)
    }

    pub fn decrypt(
        &self,
        mut iv: [u8; 32],
        aad: &[&[u8]],
        text: Buffers,
        tag: &Tag,
    ) -> Result<(), Error> {
        let iv = &mut iv[..self.iv_len];
        match &self.handle {
            AnyHandle::Skcipher(key) => key.decrypt(iv, text),
            AnyHandle::Aead(key) => key.open(iv, aad, text, &tag[..self.tag_len]),
            AnyHandle::Hash(_) => Ok(()),
        }
    }
}
