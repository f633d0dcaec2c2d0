//! One key on one driver, taking the values as the files give them.

use kcrypt::registry::{Aead, Descriptor, Handle, Hash, Kind, Skcipher};
use kcrypt::{AesCcm, AesGcm, AesHctr2, Buffers, Error};

use super::read::Message;

/// The registry's entries follow Linux, whose IVs for three algorithms are narrower than their
/// standards'. Those go through their typed keys.
pub enum Engine {
    Gcm(Box<AesGcm>),
    Ccm(Box<AesCcm>),
    Hctr2(Box<AesHctr2>),
    Aead(Handle<'static, dyn Aead>),
    Skcipher(Handle<'static, dyn Skcipher>),
    Hash(Handle<'static, dyn Hash>),
}

impl Engine {
    pub fn new(descriptor: &'static Descriptor, key: &[u8]) -> Result<Self, Error> {
        let name = descriptor.driver().name();
        Ok(match (descriptor.driver().algorithm(), descriptor.kind()) {
            ("gcm(aes)", _) => Self::Gcm(AesGcm::with_driver(name, key)?.into()),
            ("ccm(aes)", _) => Self::Ccm(AesCcm::with_driver(name, key)?.into()),
            ("hctr2(aes)", _) => Self::Hctr2(AesHctr2::with_driver(name, key)?.into()),
            (algorithm, _) if algorithm.starts_with("authenc") => {
                Self::Aead(descriptor.aead(&with_native_header(key))?)
            }
            (_, Kind::Aead) => Self::Aead(descriptor.aead(key)?),
            (_, Kind::Skcipher) => Self::Skcipher(descriptor.skcipher(key)?),
            _ => Self::Hash(descriptor.hash(key)?),
        })
    }

    /// The ciphertext, and a tag or digest as long as the message's.
    pub fn encrypt(&self, message: &Message) -> Result<(Vec<u8>, Vec<u8>), Error> {
        let Message {
            iv, aad, plaintext, ..
        } = message;
        let (mut output, mut tag) = (plaintext.clone(), vec![0; message.tag.len()]);
        let text = Buffers::in_place(&mut output);
        match self {
            Self::Gcm(key) => key.seal_hazardous_lengths(iv, &[aad], text, &mut tag)?,
            Self::Ccm(key) => key.seal_hazardous_lengths(iv, &[aad], text, &mut tag)?,
            Self::Hctr2(key) => key.encrypt_buffers(iv, text)?,
            Self::Aead(key) => key.seal(iv, &[aad], text, &mut tag)?,
            Self::Skcipher(key) => key.encrypt(&mut iv.clone(), text)?,
            Self::Hash(key) => key.digest(&[&std::mem::take(&mut output)], &mut tag)?,
        }
        Ok((output, tag))
    }

    /// The plaintext. A hash has none.
    pub fn decrypt(&self, message: &Message) -> Result<Option<Vec<u8>>, Error> {
        let Message {
            iv,
            aad,
            ciphertext,
            tag,
            ..
        } = message;
        let mut output = vec![0; ciphertext.len()];
        let text = Buffers::separate(ciphertext, &mut output)?;
        match self {
            Self::Gcm(key) => key.open_hazardous_lengths(iv, &[aad], text, tag)?,
            Self::Ccm(key) => key.open_hazardous_lengths(iv, &[aad], text, tag)?,
            Self::Hctr2(key) => key.decrypt_buffers(iv, text)?,
            Self::Aead(key) => key.open(iv, &[aad], text, tag)?,
            Self::Skcipher(key) => key.decrypt(&mut iv.clone(), text)?,
            Self::Hash(_) => return Ok(None),
        }
        Ok(Some(output))
    }
}

/// An authenc key starts with two host-endian numbers. In a file they are little-endian.
fn with_native_header(key: &[u8]) -> Vec<u8> {
    let mut key = key.to_vec();
    for number in key.as_chunks_mut().0.iter_mut().take(2) {
        *number = u16::from_le_bytes(*number).to_ne_bytes();
    }
    key
}
