//! The bare block cipher.

use super::{CipherMode, aes_mode, direct};
use crate::algorithms::CipherAlgorithm;
use crate::buffers::{Buffers, InOut};
use crate::drivers::primitives::{BLOCK, Block, Direction};
use crate::drivers::{Permit, Work};
use crate::key::on_key_and_within;
use crate::{Error, Lengths};

aes_mode! {
    /// The algorithm of [`RawAesEcb`](crate::RawAesEcb).
    Ecb(KeyedAes): "ecb(aes)", "ecb-aes", AES
}

impl Ecb {
    #[inline]
    fn crypt_flat(&self, permit: Permit<'_>, direction: Direction, blocks: InOut<'_>) {
        match direction {
            Direction::Encrypt => self.0.get().forward().ecb_encrypt(permit, blocks),
            Direction::Decrypt => self.0.get().ecb_decrypt(permit, blocks),
        }
    }

    #[inline]
    fn crypt_block(&self, work: &mut Work<'_>, direction: Direction, block: &Block) -> Block {
        let mut result = [0; BLOCK];
        self.crypt_flat(
            work.spend(BLOCK),
            direction,
            InOut::block(block, &mut result),
        );
        result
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
        work: &mut Work<'_>,
        direction: Direction,
        _: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        direct::crypt(work, text, move |permit, blocks| {
            self.crypt_flat(permit, direction, blocks)
        });
        None
    }
}

on_key_and_within! {
    impl[] Ecb {
        /// Encrypts one block, as QUIC's header protection does.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn encrypt_block(&self, block: &[u8; 16]) -> Result<[u8; 16], Error> {
            self.request().run(|ecb, work| ecb.crypt_block(work, Direction::Encrypt, block))
        }

        /// Decrypts one block.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn decrypt_block(&self, block: &[u8; 16]) -> Result<[u8; 16], Error> {
            self.request().run(|ecb, work| ecb.crypt_block(work, Direction::Decrypt, block))
        }
    }
}
