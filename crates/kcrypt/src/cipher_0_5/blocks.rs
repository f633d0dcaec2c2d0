//! The AES block cipher, and CBC.

use core::cell::Cell;

use cipher::consts::{U16, U24, U32};
use cipher::{
    Block, BlockCipherDecBackend, BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncBackend,
    BlockCipherEncClosure, BlockCipherEncrypt, BlockModeDecBackend, BlockModeDecClosure,
    BlockModeDecrypt, BlockModeEncBackend, BlockModeEncClosure, BlockModeEncrypt, BlockSizeUser,
    InOut, InOutBuf, Iv, IvSizeUser, KeyInit, KeyIvInit, KeySizeUser, ParBlocks, ParBlocksSizeUser,
};

use super::or_panic;
use crate::algorithms::{Cbc, CipherAlgorithm, Ecb};
use crate::drivers::primitives::Direction;
use crate::modes::opaque_debug;
use crate::{Buffers, Key, buffers};

/// Runs blocks under a key, and follows the IV if the mode has one.
struct Backend<'a, A, const IV: usize> {
    key: &'a Key<A>,
    iv: &'a Cell<[u8; IV]>,
}

impl<A: CipherAlgorithm, const IV: usize> Backend<'_, A, IV> {
    #[inline]
    fn run(&self, direction: Direction, blocks: InOutBuf<'_, '_, Block<Self>>) {
        let text = Buffers::from_flat(buffers::InOut::from_inout(blocks));
        let next_iv = or_panic(self.key.request().crypt(direction, &self.iv.get(), text));
        if let Some(next_iv) = next_iv.as_ref().and_then(|iv| iv.first_chunk()) {
            self.iv.set(*next_iv);
        }
    }
}

impl<A, const IV: usize> BlockSizeUser for Backend<'_, A, IV> {
    type BlockSize = U16;
}

impl<A, const IV: usize> ParBlocksSizeUser for Backend<'_, A, IV> {
    /// The widest driver's loop.
    type ParBlocksSize = U32;
}

macro_rules! backend {
    ($trait:ident, $direction:ident, [$($mut:tt)?], $one:ident, $many:ident, $tail:ident) => {
        impl<A: CipherAlgorithm, const IV: usize> $trait for Backend<'_, A, IV> {
            fn $one(&$($mut)? self, block: InOut<'_, '_, Block<Self>>) {
                self.run(Direction::$direction, InOutBuf::from_mut(block.into_out_with_copied_in()));
            }

            fn $many(&$($mut)? self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
                self.run(Direction::$direction, blocks.into_buf());
            }

            fn $tail(&$($mut)? self, blocks: InOutBuf<'_, '_, Block<Self>>) {
                self.run(Direction::$direction, blocks);
            }
        }
    };
}

backend!(
    BlockCipherEncBackend,
    Encrypt,
    [],
    encrypt_block,
    encrypt_par_blocks,
    encrypt_tail_blocks
);
backend!(
    BlockCipherDecBackend,
    Decrypt,
    [],
    decrypt_block,
    decrypt_par_blocks,
    decrypt_tail_blocks
);
backend!(BlockModeEncBackend, Encrypt, [mut], encrypt_block, encrypt_par_blocks, encrypt_tail_blocks);
backend!(BlockModeDecBackend, Decrypt, [mut], decrypt_block, decrypt_par_blocks, decrypt_tail_blocks);

macro_rules! sizes {
    ($name:ident, $key_size:ty) => {
        opaque_debug!($name);

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl BlockSizeUser for $name {
            type BlockSize = U16;
        }
    };
}

macro_rules! cbc {
    ($name:ident, $key_size:ty, $trait:ident, $method:ident, $closure:ident, $($what:literal),+) => {
        #[doc = concat!($($what),+)]
        pub struct $name(Key<Cbc>, [u8; 16]);

        sizes!($name, $key_size);

        impl IvSizeUser for $name {
            type IvSize = U16;
        }

        impl KeyIvInit for $name {
            fn new(key: &cipher::Key<Self>, iv: &Iv<Self>) -> Self {
                Self(or_panic(Key::new(key)), iv.0)
            }
        }

        impl $trait for $name {
            fn $method(&mut self, closure: impl $closure<BlockSize = U16>) {
                closure.call(&mut Backend { key: &self.0, iv: Cell::from_mut(&mut self.1) });
            }
        }
    };
}

macro_rules! aes {
    ($bits:literal, $key_size:ty, $name:ident, $cbc_encryptor:ident, $cbc_decryptor:ident) => {
        #[doc = concat!("The bare AES-", $bits, " block cipher.")]
        pub struct $name(Key<Ecb>);

        sizes!($name, $key_size);

        impl KeyInit for $name {
            fn new(key: &cipher::Key<Self>) -> Self {
                Self(or_panic(Key::new(key)))
            }
        }

        impl BlockCipherEncrypt for $name {
            fn encrypt_with_backend(&self, closure: impl BlockCipherEncClosure<BlockSize = U16>) {
                closure.call(&Backend {
                    key: &self.0,
                    iv: &Cell::new([]),
                });
            }
        }

        impl BlockCipherDecrypt for $name {
            fn decrypt_with_backend(&self, closure: impl BlockCipherDecClosure<BlockSize = U16>) {
                closure.call(&Backend {
                    key: &self.0,
                    iv: &Cell::new([]),
                });
            }
        }

        cbc!(
            $cbc_encryptor,
            $key_size,
            BlockModeEncrypt,
            encrypt_with_backend,
            BlockModeEncClosure,
            "AES-",
            $bits,
            "-CBC encryption, like `cbc::Encryptor`."
        );
        cbc!(
            $cbc_decryptor,
            $key_size,
            BlockModeDecrypt,
            decrypt_with_backend,
            BlockModeDecClosure,
            "AES-",
            $bits,
            "-CBC decryption, like `cbc::Decryptor`."
        );
    };
}

aes!("128", U16, Aes128, Aes128CbcEnc, Aes128CbcDec);
aes!("192", U24, Aes192, Aes192CbcEnc, Aes192CbcDec);
aes!("256", U32, Aes256, Aes256CbcEnc, Aes256CbcDec);
