//! The calls of every AEAD.

use super::{Packet, on_key_and_within};
use crate::Error;
use crate::buffers::{Buffers, InOut, Input, Unmetered};
use crate::modes::{AeadAlgorithm, Header};
use crate::request::{AeadBatch, AfterBadTag};

/// Splits a buffer into its text and the tag at its end.
#[inline]
fn split_tag(buffer: &mut [u8]) -> Result<(&mut [u8], &mut [u8; 16]), Error> {
    let got = buffer.len();
    buffer
        .split_last_chunk_mut()
        .ok_or(Error::BufferTooShort { got, needed: 16 })
}

// A call that returns a tag is always inlined. Otherwise the tag is written into the `Result` in
// pieces, and reading it back is a store-forwarding stall.
on_key_and_within! {
    /// **For AEADs only:** one message.
    impl[A: AeadAlgorithm] A {
        /// Encrypts `buffer` in place, and returns the tag that covers it and `aad`.
        ///
        /// A nonce must never be used twice under one key.
        ///
        /// # Errors
        /// [`Error::TextLength`] or [`Error::AadLength`] past the algorithm's limits, and
        /// [`Error::SimdUnusable`].
        #[doc(alias("seal_in_place_separate_tag", "encrypt_inout_detached", "crypto_aead_encrypt"))]
        #[inline(always)]
        pub fn seal(&self, nonce: &A::Nonce, aad: &[u8], buffer: &mut [u8]) -> Result<[u8; 16], Error> {
            self.request().seal_detached(nonce.as_ref(), aad, InOut::in_place(buffer))
        }

        /// Checks `tag` and decrypts `buffer` in place.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which `buffer` holds its ciphertext again, and those of
        /// [`seal`](Self::seal).
        #[doc(alias("decrypt_inout_detached", "crypto_aead_decrypt"))]
        #[inline]
        pub fn open(&self, nonce: &A::Nonce, aad: &[u8], buffer: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
            let text = InOut::in_place(buffer);
            self.request().open_flat(nonce.as_ref(), aad, text, tag, AfterBadTag::Restore)
        }

        /// Like [`open`](Self::open), but a forgery costs less: `buffer` is zeroed, not restored.
        ///
        /// # Errors
        /// As [`open`](Self::open).
        #[inline]
        pub fn open_or_wipe(&self, nonce: &A::Nonce, aad: &[u8], buffer: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
            let text = InOut::in_place(buffer);
            self.request().open_flat(nonce.as_ref(), aad, text, tag, AfterBadTag::Wipe)
        }

        /// Like [`seal`](Self::seal), from `src` to `dst`.
        ///
        /// # Errors
        /// [`Error::OutputLength`], and those of [`seal`](Self::seal).
        #[inline(always)]
        pub fn seal_to(&self, nonce: &A::Nonce, aad: &[u8], src: &[u8], dst: &mut [u8]) -> Result<[u8; 16], Error> {
            self.request().seal_detached(nonce.as_ref(), aad, InOut::separate(src, dst)?)
        }

        /// Like [`open`](Self::open), from `src` to `dst`.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which `dst` is zeroed, and those of [`seal_to`](Self::seal_to).
        #[inline]
        pub fn open_to(&self, nonce: &A::Nonce, aad: &[u8], src: &[u8], dst: &mut [u8], tag: &[u8; 16]) -> Result<(), Error> {
            let text = InOut::separate(src, dst)?;
            self.request().open_flat(nonce.as_ref(), aad, text, tag, AfterBadTag::Wipe)
        }

        /// Encrypts all but the last 16 bytes of `buffer` in place, and writes the tag to those.
        ///
        /// Unlike ring's `seal_in_place_append_tag`, it does not grow the buffer: add the 16 bytes
        /// first, or the tag replaces the end of the text.
        ///
        /// # Errors
        /// [`Error::BufferTooShort`], and those of [`seal`](Self::seal).
        #[doc(alias("seal_in_place_append_tag", "encrypt_in_place"))]
        #[inline]
        pub fn seal_appended(&self, nonce: &A::Nonce, aad: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
            let (text, tag) = split_tag(buffer)?;
            self.request().seal_flat(nonce.as_ref(), aad, InOut::in_place(text), tag)
        }

        /// Opens a ciphertext that ends in its tag, and returns the plaintext part of `buffer`.
        ///
        /// # Errors
        /// [`Error::BufferTooShort`], and those of [`open`](Self::open).
        #[doc(alias("open_in_place", "decrypt_in_place"))]
        #[inline]
        pub fn open_appended<'b>(&self, nonce: &A::Nonce, aad: &[u8], buffer: &'b mut [u8]) -> Result<&'b mut [u8], Error> {
            let (text, tag) = split_tag(buffer)?;
            self.open(nonce, aad, text, tag)?;
            Ok(text)
        }

        /// Opens the ciphertext `buffer[offset..]` to the start of `buffer`, over a header that is
        /// no longer needed, and returns the plaintext.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which the plaintext's place is zeroed;
        /// [`Error::BufferTooShort`], and those of [`seal`](Self::seal).
        #[doc(alias("open_in_place_separate_tag", "open_within"))]
        #[inline]
        pub fn open_shifted<'b>(&self, nonce: &A::Nonce, aad: &[u8], buffer: &'b mut [u8], offset: usize, tag: &[u8; 16]) -> Result<&'b mut [u8], Error> {
            let text = InOut::shifted(buffer, offset)?;
            let len = text.len();
            self.request().open_flat(nonce.as_ref(), aad, text, tag, AfterBadTag::Wipe)?;
            Ok(&mut buffer[..len])
        }

        /// Like [`seal`](Self::seal), with the AAD in pieces and the text in any shape.
        ///
        /// # Errors
        /// As [`seal`](Self::seal).
        #[inline(always)]
        pub fn seal_buffers(&self, nonce: &A::Nonce, aad: &[&[u8]], text: Buffers<'_>) -> Result<[u8; 16], Error> {
            let mut tag = [0; 16];
            self.seal_hazardous_lengths(nonce.as_ref(), aad, text, &mut tag).map(|()| tag)
        }

        /// Like [`open`](Self::open), with the AAD in pieces and the text in any shape.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which a text in place holds its ciphertext again and a separate
        /// output is zeroed, and those of [`seal`](Self::seal).
        #[inline]
        pub fn open_buffers(&self, nonce: &A::Nonce, aad: &[&[u8]], text: Buffers<'_>, tag: &[u8; 16]) -> Result<(), Error> {
            self.open_hazardous_lengths(nonce.as_ref(), aad, text, tag)
        }

        /// Like [`seal_buffers`](Self::seal_buffers), with any nonce and tag length that the
        /// algorithm's standard has.
        ///
        /// A short tag is easier to forge, in GCM far more so than its length suggests, and GCM
        /// hashes a nonce that is not 12 bytes, so that two may collide. Use this only where a
        /// protocol demands it.
        ///
        /// # Errors
        /// [`Error::NonceLength`], [`Error::TagLength`], and those of [`seal`](Self::seal).
        #[doc(alias("crypto_aead_setauthsize"))]
        #[inline]
        pub fn seal_hazardous_lengths(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &mut [u8]) -> Result<(), Error> {
            let aad = &Input::gathered(&mut Unmetered, aad)?;
            self.request().seal_any(&Header::sealing(nonce, aad, tag.len()), &mut { text }, tag)
        }

        /// Undoes [`seal_hazardous_lengths`](Self::seal_hazardous_lengths). The length of `tag`
        /// must be the protocol's: never let the sender choose it.
        ///
        /// # Errors
        /// [`Error::NonceLength`], [`Error::TagLength`], and those of
        /// [`open_buffers`](Self::open_buffers).
        #[inline]
        pub fn open_hazardous_lengths(&self, nonce: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error> {
            let aad = &Input::gathered(&mut Unmetered, aad)?;
            self.request().open_any(&Header::opening(nonce, aad, tag), &mut { text }, AfterBadTag::Restore)
        }
    }
}

on_key_and_within! {
    /// **For AEADs only:** many packets.
    impl[A: AeadAlgorithm] A {
        /// Seals each packet. One that fails does not affect the others. For a key with each packet,
        /// see [`KeyedBatch`](crate::KeyedBatch).
        ///
        /// # Errors
        /// [`Error::PacketsFailed`], and then [`Packet::result`] says how each went;
        /// [`Error::SimdUnusable`], and then no packet has run.
        #[inline(always)]
        pub fn seal_batch(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch().aead(AeadBatch::Seal, packets)
        }

        /// Opens each packet as [`open_buffers`](Self::open_buffers) would. `Ok` means that all
        /// are authentic. One bad tag does not affect the others.
        ///
        /// # Errors
        /// As [`seal_batch`](Self::seal_batch).
        #[inline(always)]
        pub fn open_batch(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch().aead(AeadBatch::Open(AfterBadTag::Restore), packets)
        }

        /// Like [`open_batch`](Self::open_batch), but a forged packet is zeroed, not restored.
        ///
        /// # Errors
        /// The same.
        #[inline(always)]
        pub fn open_batch_or_wipe(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch().aead(AeadBatch::Open(AfterBadTag::Wipe), packets)
        }
    }
}
