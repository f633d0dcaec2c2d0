//! The calls of the bare block cipher on one block.

use super::on_key_and_within;
use crate::Error;
use crate::buffers::InOut;
use crate::drivers::{BLOCK, Direction};
use crate::modes::Ecb;
use crate::request::Request;

impl Request<'_, Ecb> {
    #[inline]
    fn crypt_block(self, direction: Direction, block: InOut<'_>) -> Result<(), Error> {
        self.run(|ecb, budget| ecb.crypt_flat(budget.spend(BLOCK), direction, block))
    }
}

on_key_and_within! {
    impl[] Ecb {
        /// Encrypts one block in place.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn encrypt_block_in_place(&self, block: &mut [u8; 16]) -> Result<(), Error> {
            self.request().crypt_block(Direction::Encrypt, InOut::in_place(block))
        }

        /// Decrypts one block in place.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn decrypt_block_in_place(&self, block: &mut [u8; 16]) -> Result<(), Error> {
            self.request().crypt_block(Direction::Decrypt, InOut::in_place(block))
        }

        /// Encrypts one block from `src` to `dst`, as QUIC's header protection does.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[doc(alias("new_mask"))]
        #[inline]
        pub fn encrypt_block_to(&self, src: &[u8; 16], dst: &mut [u8; 16]) -> Result<(), Error> {
            self.request().crypt_block(Direction::Encrypt, InOut::block(src, dst))
        }

        /// Decrypts one block from `src` to `dst`.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn decrypt_block_to(&self, src: &[u8; 16], dst: &mut [u8; 16]) -> Result<(), Error> {
            self.request().crypt_block(Direction::Decrypt, InOut::block(src, dst))
        }

        /// Returns the encryption of `block`, and **leaves `block` as it is**.
        ///
        /// RustCrypto's method of this name works in place, so a call written for that one
        /// encrypts nothing here.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[deprecated(note = "this leaves `block` unencrypted and returns the result; use `encrypt_block_in_place` or `encrypt_block_to`")]
        #[inline]
        pub fn encrypt_block(&self, block: &[u8; 16]) -> Result<[u8; 16], Error> {
            let mut result = [0; BLOCK];
            self.encrypt_block_to(block, &mut result).map(|()| result)
        }

        /// Returns the decryption of `block`, and **leaves `block` as it is**, unlike RustCrypto's
        /// method of this name.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[deprecated(note = "this leaves `block` encrypted and returns the result; use `decrypt_block_in_place` or `decrypt_block_to`")]
        #[inline]
        pub fn decrypt_block(&self, block: &[u8; 16]) -> Result<[u8; 16], Error> {
            let mut result = [0; BLOCK];
            self.decrypt_block_to(block, &mut result).map(|()| result)
        }
    }
}
