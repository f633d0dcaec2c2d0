//! The AEADs.

use std::hint::black_box;

use aes_gcm::aead::{self, AeadInOut, consts};
use kcrypt::algorithms::AeadAlgorithm;

pub type Tag = [u8; 16];
pub type Nonce = [u8; 12];

/// A key that is already set up.
pub trait Aead: Sized + 'static {
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag;

    /// Whether the tag was right.
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool;

    /// Sets another key up in the cheapest way there is, which for most is `new`.
    #[inline]
    fn rekey(&mut self, key: &[u8], new: impl Fn(&[u8]) -> Self) {
        black_box(&new(key));
    }
}

impl<A: AeadAlgorithm<Nonce = Nonce>> Aead for kcrypt::Key<A> {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        Self::seal(self, nonce, aad, text).unwrap()
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        Self::open(self, nonce, aad, text, tag).is_ok()
    }

    #[inline]
    fn rekey(&mut self, key: &[u8], _: impl Fn(&[u8]) -> Self) {
        Self::rekey(self, key).unwrap();
    }
}

impl Aead for ring::aead::LessSafeKey {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        let nonce = ring::aead::Nonce::assume_unique_for_key(*nonce);
        let tag = self.seal_in_place_separate_tag(nonce, ring::aead::Aad::from(aad), text);
        tag.unwrap().as_ref().try_into().unwrap()
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        let nonce = ring::aead::Nonce::assume_unique_for_key(*nonce);
        let aad = ring::aead::Aad::from(aad);
        self.open_in_place_separate_tag(nonce, aad, (*tag).into(), text, 0..)
            .is_ok()
    }
}

impl Aead for aws_lc_rs::aead::LessSafeKey {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        let aad = aws_lc_rs::aead::Aad::from(aad);
        let tag = self.seal_in_place_separate_tag(nonce.into(), aad, text);
        tag.unwrap().as_ref().try_into().unwrap()
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        let aad = aws_lc_rs::aead::Aad::from(aad);
        self.open_in_place_separate_tag(nonce.into(), aad, tag, text)
            .is_ok()
    }
}

macro_rules! graviola_aead {
    ($($key:ty),*) => {$(
        impl Aead for $key {
            #[inline]
            fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
                let mut tag = Tag::default();
                self.encrypt(nonce, aad, text, &mut tag);
                tag
            }

            #[inline]
            fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
                self.decrypt(nonce, aad, text, tag).is_ok()
            }
        }
    )*};
}

graviola_aead!(graviola::aead::AesGcm, graviola::aead::ChaCha20Poly1305);

pub struct RustCrypto<A>(A);

impl<A: aead::KeyInit> RustCrypto<A> {
    #[inline]
    pub fn new(key: &[u8]) -> Self {
        Self(A::new_from_slice(key).unwrap())
    }
}

impl<A> Aead for RustCrypto<A>
where
    A: AeadInOut<NonceSize = consts::U12, TagSize = consts::U16> + 'static,
{
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        let tag = self
            .0
            .encrypt_inout_detached(nonce.into(), aad, text.into());
        tag.unwrap().into()
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        let opened = self
            .0
            .decrypt_inout_detached(nonce.into(), aad, text.into(), tag.into());
        opened.is_ok()
    }
}
