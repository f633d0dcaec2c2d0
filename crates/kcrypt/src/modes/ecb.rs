//! The bare block cipher.

use super::{CipherMode, direct, mode};
use crate::algorithms::CipherAlgorithm;
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::{AesDriver, AesEncryptDriver, BLOCK, Block, Direction};
use crate::keys::{Request, on_key_and_within};
use crate::{Error, Lengths};

mode! {
    /// The algorithm of [`RawAesEcb`](crate::RawAesEcb).
    Ecb(AesKey): "ecb(aes)", "ecb-aes"
}

impl Ecb {
    #[inline]
    fn crypt_flat(&self, simd: SimdToken<'_>, direction: Direction, blocks: InOut<'_>) {
        match direction {
            Direction::Encrypt => self.0.ecb_encrypt(simd, blocks),
            Direction::Decrypt => self.0.ecb_decrypt(simd, blocks),
        }
    }

    /// The block cipher, for a mode that takes a key which is already set up.
    #[cfg(feature = "cipher-0_5")]
    #[inline]
    pub(crate) fn aes(&self) -> &crate::drivers::AesKey {
        &self.0
    }
}

impl Request<'_, Ecb> {
    #[inline]
    fn crypt_block(self, direction: Direction, block: InOut<'_>) -> Result<(), Error> {
        self.run(|ecb, budget| ecb.crypt_flat(budget.spend(BLOCK), direction, block))
    }
}

impl CipherAlgorithm for Ecb {
    type Iv = [u8; 0];
}

impl CipherMode for Ecb {
    const IV_LENGTHS: &'static Lengths = &Lengths::NONE;
    const TEXT_LENGTHS: &'static Lengths = &Lengths::multiple_of(BLOCK as u64);

    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        _: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        direct::crypt(budget, text, move |simd, blocks| {
            self.crypt_flat(simd, direction, blocks)
        });
        None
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
