//! The `aes` crate's three ciphers as one type, so that each mode over them is compiled once.

use aes::cipher::consts::{U4, U16};
use aes::cipher::inout::InOut;
use aes::cipher::{
    BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncBackend, BlockCipherEncClosure,
    BlockCipherEncrypt, BlockSizeUser, KeyInit, ParBlocks, ParBlocksSizeUser,
};
use aes::{Aes128Enc, Aes192Enc, Aes256Enc, Block};

pub(super) enum AnyAes {
    Aes128(Aes128Enc),
    Aes192(Aes192Enc),
    Aes256(Aes256Enc),
}

impl AnyAes {
    pub(super) fn new(key: &[u8]) -> Self {
        match key.len() {
            16 => Self::Aes128(KeyInit::new_from_slice(key).unwrap()),
            24 => Self::Aes192(KeyInit::new_from_slice(key).unwrap()),
            _ => Self::Aes256(KeyInit::new_from_slice(key).unwrap()),
        }
    }

    #[inline(never)]
    pub(super) fn encrypt(&self, blocks: &mut [Block]) {
        match self {
            Self::Aes128(aes) => aes.encrypt_blocks(blocks),
            Self::Aes192(aes) => aes.encrypt_blocks(blocks),
            Self::Aes256(aes) => aes.encrypt_blocks(blocks),
        }
    }
}

impl BlockSizeUser for AnyAes {
    type BlockSize = U16;
}

impl ParBlocksSizeUser for AnyAes {
    type ParBlocksSize = U4;
}

impl BlockCipherEncBackend for AnyAes {
    fn encrypt_block(&self, block: InOut<'_, '_, Block>) {
        self.encrypt(std::slice::from_mut(block.into_out_with_copied_in()));
    }

    fn encrypt_par_blocks(&self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
        self.encrypt(blocks.into_out_with_copied_in());
    }
}

impl BlockCipherEncrypt for AnyAes {
    fn encrypt_with_backend(&self, mode: impl BlockCipherEncClosure<BlockSize = U16>) {
        mode.call(self);
    }
}

/// `xts-mode` asks for this even to encrypt.
impl BlockCipherDecrypt for AnyAes {
    fn decrypt_with_backend(&self, _: impl BlockCipherDecClosure<BlockSize = U16>) {
        unreachable!("the references only encrypt");
    }
}
