//! The calls of every length-preserving cipher.

use super::{CipherPacket, on_key_and_within};
use crate::Error;
use crate::buffers::Buffers;
use crate::drivers::Direction;
use crate::modes::CipherAlgorithm;

on_key_and_within! {
    /// **For length-preserving ciphers only.**
    impl[A: CipherAlgorithm] A {
        /// Encrypts `buffer` in place under an IV or tweak. Nothing is authenticated.
        ///
        /// # Errors
        /// [`Error::TextLength`] or [`Error::CounterExhausted`] outside the algorithm's limits, and
        /// [`Error::SimdUnusable`].
        #[doc(alias("crypto_skcipher_encrypt", "encrypt_blocks"))]
        #[inline]
        pub fn encrypt(&self, iv: &A::Iv, buffer: &mut [u8]) -> Result<(), Error> {
            self.encrypt_buffers(iv, Buffers::in_place(buffer))
        }

        /// Decrypts `buffer` in place.
        ///
        /// # Errors
        /// As [`encrypt`](Self::encrypt).
        #[doc(alias("crypto_skcipher_decrypt", "decrypt_blocks"))]
        #[inline]
        pub fn decrypt(&self, iv: &A::Iv, buffer: &mut [u8]) -> Result<(), Error> {
            self.decrypt_buffers(iv, Buffers::in_place(buffer))
        }

        /// Encrypts from `src` to `dst`.
        ///
        /// # Errors
        /// [`Error::OutputLength`], and those of [`encrypt`](Self::encrypt).
        #[inline]
        pub fn encrypt_to(&self, iv: &A::Iv, src: &[u8], dst: &mut [u8]) -> Result<(), Error> {
            self.encrypt_buffers(iv, Buffers::separate(src, dst)?)
        }

        /// Decrypts from `src` to `dst`.
        ///
        /// # Errors
        /// As [`encrypt_to`](Self::encrypt_to).
        #[inline]
        pub fn decrypt_to(&self, iv: &A::Iv, src: &[u8], dst: &mut [u8]) -> Result<(), Error> {
            self.decrypt_buffers(iv, Buffers::separate(src, dst)?)
        }

        /// Encrypts a text in any shape.
        ///
        /// # Errors
        /// As [`encrypt`](Self::encrypt).
        #[inline(always)]
        pub fn encrypt_buffers(&self, iv: &A::Iv, text: Buffers<'_>) -> Result<(), Error> {
            self.request().crypt(Direction::Encrypt, iv.as_ref(), text, drop)
        }

        /// Decrypts a text in any shape.
        ///
        /// # Errors
        /// As [`encrypt`](Self::encrypt).
        #[inline(always)]
        pub fn decrypt_buffers(&self, iv: &A::Iv, text: Buffers<'_>) -> Result<(), Error> {
            self.request().crypt(Direction::Decrypt, iv.as_ref(), text, drop)
        }

        /// Encrypts each message. One that fails does not affect the others. For a key with each
        /// message, see [`KeyedBatch`](crate::KeyedBatch).
        ///
        /// # Errors
        /// [`Error::PacketsFailed`], and then [`CipherPacket::result`] says how each went;
        /// [`Error::SimdUnusable`], and then no message has run.
        #[inline(always)]
        pub fn encrypt_batch(&self, packets: &mut [CipherPacket<'_, A::Iv>]) -> Result<(), Error> {
            self.request().batch().cipher(Direction::Encrypt, packets)
        }

        /// Decrypts each message.
        ///
        /// # Errors
        /// As [`encrypt_batch`](Self::encrypt_batch).
        #[inline(always)]
        pub fn decrypt_batch(&self, packets: &mut [CipherPacket<'_, A::Iv>]) -> Result<(), Error> {
            self.request().batch().cipher(Direction::Decrypt, packets)
        }
    }
}
