//! Runs a driver against its algorithm's known answer.

use core::mem::MaybeUninit;

use super::authenc::put_key_header;
use super::builtin::KNOWN_ANSWERS;
use super::known_answer::{KnownAnswer, RAGGED, fingerprint, pattern};
use super::{Descriptor, Kind};
use crate::{Buffers, Error};

/// Enough for any built-in key, at any alignment.
const STORAGE: usize = 2048;

impl Descriptor {
    /// Checks the driver against a known answer for its algorithm: both directions, on a text long
    /// enough to fill its vectors, and for an AEAD a forged tag too. It takes about 4 KiB of
    /// stack on top of a request's own.
    ///
    /// # Errors
    /// [`Error::SelfTestFailed`]; [`Error::NoKnownAnswer`] for an algorithm that kcrypt does not
    /// have, and those of setting up a key in 2 KiB.
    #[inline]
    pub fn self_test(&'static self) -> Result<(), Error> {
        // Linux marks the names of internal drivers with two underscores.
        let algorithm = self.driver().algorithm().trim_start_matches("__");
        let known = KNOWN_ANSWERS
            .iter()
            .find(|known| known.algorithm == algorithm);
        if self.gives(known.ok_or(Error::NoKnownAnswer(algorithm))?)? {
            Ok(())
        } else {
            Err(Error::SelfTestFailed(self.driver().name()))
        }
    }

    #[inline]
    fn gives(&'static self, known: &KnownAnswer) -> Result<bool, Error> {
        let storage = &mut [MaybeUninit::uninit(); STORAGE];
        let (mut key, iv, aad) = (pattern::<64>(1), pattern::<32>(2), pattern::<20>(3));
        if known.algorithm.starts_with("authenc") {
            put_key_header(&mut key);
        }
        let (key, aad) = (&key[..known.key_len], &[&aad[..]]);
        let (mut text, mut tag) = (pattern::<RAGGED>(4), [0; 64]);
        let (text, tag) = (&mut text[..known.text_len], &mut tag[..known.tag_len]);
        let plaintext = fingerprint(&[text]);
        let encrypts = match self.kind() {
            Kind::Skcipher => {
                let cipher = self.skcipher_in(storage, key)?;
                cipher.encrypt(&mut { iv }[..known.iv_len], Buffers::in_place(text))?;
                let answer = fingerprint(&[text]);
                cipher.decrypt(&mut { iv }[..known.iv_len], Buffers::in_place(text))?;
                answer == known.answer
            }
            Kind::Aead => {
                let (aead, iv) = (self.aead_in(storage, key)?, &iv[..known.iv_len]);
                aead.seal(iv, aad, Buffers::in_place(text), tag)?;
                let answer = fingerprint(&[text, tag]);
                let mut accepts =
                    |tag: &[u8]| match aead.open(iv, aad, Buffers::in_place(text), tag) {
                        Err(Error::BadTag) => Ok(false),
                        other => other.map(|()| true),
                    };
                !accepts(&[0; 64][..tag.len()])? && accepts(tag)? && answer == known.answer
            }
            Kind::Hash => {
                self.hash_in(storage, key)?.digest(&[text], tag)?;
                fingerprint(&[tag]) == known.answer
            }
        };
        Ok(encrypts && fingerprint(&[text]) == plaintext)
    }
}
