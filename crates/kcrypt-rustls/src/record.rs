//! What records and packets of every protocol share: a key, an IV, and sealing from chunks.

use std::iter;

use kcrypt::Buffers;
use rustls::Error;
use rustls::crypto::cipher::{AeadKey, Iv, OutboundChunks, PrefixedPayload};

use crate::cipher::{BoxedKey, Cipher, TAG_LEN};

/// The most chunks, and the least bytes, that are sealed from where they lie. A record's buffer
/// has to be filled with something first, so for a shorter one the plaintext is as cheap as zeros.
const MAX_CHUNKS: usize = 16;
const MIN_GATHERED: usize = 2048;

/// One direction of a connection.
pub(crate) struct Protection<C: Cipher> {
    pub(crate) key: BoxedKey<C::Aead>,
    pub(crate) iv: Iv,
}

impl<C: Cipher> Protection<C> {
    pub(crate) fn new(key: &AeadKey, iv: Iv) -> Self {
        Self {
            key: BoxedKey::new(key),
            iv,
        }
    }

    /// A payload of `prefix`, the encryption of `chunks` and then `suffix`, and the tag.
    #[inline]
    pub(crate) fn seal(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        prefix: &[u8],
        chunks: &OutboundChunks<'_>,
        suffix: &[u8],
    ) -> Result<PrefixedPayload, Error> {
        let len = chunks.len() + suffix.len();
        let mut payload = PrefixedPayload::with_capacity(prefix.len() + len + TAG_LEN);
        payload.extend_from_slice(prefix);
        let tag = if len >= MIN_GATHERED
            && let Some(sources) = list(chunks, suffix)
        {
            payload.extend(iter::repeat_n(&0, len));
            let output = &mut [&mut payload.as_mut()[prefix.len()..]];
            self.key
                .with(|key| key.seal_buffers(nonce, &[aad], Buffers::gathered(&sources, output)?))?
        } else {
            payload.extend_from_chunks(chunks);
            payload.extend_from_slice(suffix);
            self.key
                .with(|key| key.seal(nonce, aad, &mut payload.as_mut()[prefix.len()..]))?
        };
        payload.extend_from_slice(&tag);
        Ok(payload)
    }

    /// Opens a text that ends in its tag, and returns the plaintext.
    #[inline]
    pub(crate) fn open<'a>(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        sealed: &'a mut [u8],
    ) -> Result<&'a [u8], Error> {
        let (text, tag) = sealed.split_last_chunk_mut().ok_or(Error::DecryptError)?;
        self.key
            .with(|key| key.open_or_wipe(nonce, aad, text, tag))?;
        Ok(text)
    }
}

/// The pieces of a record, padded with empty ones, unless there are too many.
fn list<'a>(chunks: &OutboundChunks<'a>, suffix: &'a [u8]) -> Option<[&'a [u8]; MAX_CHUNKS + 1]> {
    let mut list = [&[][..]; MAX_CHUNKS + 1];
    let (last, slots) = list.split_last_mut()?;
    *last = suffix;
    match *chunks {
        OutboundChunks::Single(chunk) => slots[0] = chunk,
        OutboundChunks::Multiple { chunks, start, end } => {
            let (mut slots, mut offset) = (slots.iter_mut(), 0);
            for chunk in chunks {
                let [from, to] = [start, end].map(|at| at.saturating_sub(offset).min(chunk.len()));
                if from < to {
                    *slots.next()? = &chunk[from..to];
                }
                offset += chunk.len();
            }
        }
    }
    Some(list)
}
