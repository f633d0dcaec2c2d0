//! The AES block cipher, and CBC.

use core::cell::Cell;

use cipher::common::InnerUser;
use cipher::consts::{U16, U24, U32};
use cipher::inout::NotEqualError;
use cipher::{
    Block, BlockCipherDecBackend, BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncBackend,
    BlockCipherEncClosure, BlockCipherEncrypt, BlockModeDecBackend, BlockModeDecClosure,
    BlockModeDecrypt, BlockModeEncBackend, BlockModeEncClosure, BlockModeEncrypt, BlockSizeUser,
    InOut, InOutBuf, InnerIvInit, Iv, IvSizeUser, IvState, KeyInit, KeySizeUser, ParBlocks,
    ParBlocksSizeUser, SetIvState,
};

use super::{common_traits, or_panic};
use crate::algorithms::Ecb;
use crate::drivers::Direction::{self, Decrypt, Encrypt};
use crate::modes::cbc_chain;
use crate::secret::Secret;
use crate::{Buffers, Key, buffers};

/// Runs blocks under a key: in CBC if there is an IV, and otherwise each on its own.
struct Backend<'a> {
    key: &'a Key<Ecb>,
    iv: Option<&'a Cell<[u8; 16]>>,
}

impl Backend<'_> {
    #[inline]
    fn run(&self, direction: Direction, blocks: InOutBuf<'_, '_, Block<Self>>) {
        if blocks.is_empty() {
            return;
        }
        let request = self.key.request();
        let text = Buffers::from_flat(buffers::InOut::from_inout(blocks));
        or_panic(match self.iv {
            None => request.crypt(direction, &[], text, drop),
            Some(iv) => request.run(|ecb, budget| {
                let mut next = iv.get();
                cbc_chain(&ecb.0, budget, direction, &mut next, text);
                iv.set(next);
            }),
        });
    }
}

impl BlockSizeUser for Backend<'_> {
    type BlockSize = U16;
}

impl ParBlocksSizeUser for Backend<'_> {
    /// The widest driver's loop.
    type ParBlocksSize = U32;
}

macro_rules! backend {
    ($($trait:ident, $direction:ident, [$($mut:tt)?], $one:ident, $many:ident, $tail:ident;)+) => {$(
        impl $trait for Backend<'_> {
            fn $one(&$($mut)? self, block: InOut<'_, '_, Block<Self>>) {
                self.run($direction, InOutBuf::from_mut(block.into_out_with_copied_in()));
            }

            fn $many(&$($mut)? self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
                self.run($direction, blocks.into_buf());
            }

            fn $tail(&$($mut)? self, blocks: InOutBuf<'_, '_, Block<Self>>) {
                self.run($direction, blocks);
            }
        }
    )+};
}

backend! {
    BlockCipherEncBackend, Encrypt, [], encrypt_block, encrypt_par_blocks, encrypt_tail_blocks;
    BlockCipherDecBackend, Decrypt, [], decrypt_block, decrypt_par_blocks, decrypt_tail_blocks;
    BlockModeEncBackend, Encrypt, [mut], encrypt_block, encrypt_par_blocks, encrypt_tail_blocks;
    BlockModeDecBackend, Decrypt, [mut], decrypt_block, decrypt_par_blocks, decrypt_tail_blocks;
}

/// The methods of one direction of a block cipher, or with `[mut]` of a block mode. Those for many
/// blocks make one request, where the traits' own would make one for every 32 blocks.
macro_rules! methods {
    (Encrypt, $mut:tt, $closure:ident) => {
        methods!(@ Encrypt, $mut, $closure, encrypt_with_backend, encrypt_blocks_inout, encrypt_blocks, encrypt_blocks_b2b);
    };
    (Decrypt, $mut:tt, $closure:ident) => {
        methods!(@ Decrypt, $mut, $closure, decrypt_with_backend, decrypt_blocks_inout, decrypt_blocks, decrypt_blocks_b2b);
    };
    (@ $direction:ident, [$($mut:tt)?], $closure:ident, $with_backend:ident, $inout:ident, $in_place:ident, $apart:ident) => {
        fn $with_backend(&$($mut)? self, closure: impl $closure<BlockSize = U16>) {
            closure.call(&$($mut)? self.backend());
        }

        #[inline]
        fn $inout(&$($mut)? self, blocks: InOutBuf<'_, '_, Block<Self>>) {
            self.backend().run($direction, blocks);
        }

        #[inline]
        fn $in_place(&$($mut)? self, blocks: &mut [Block<Self>]) {
            self.$inout(blocks.into());
        }

        #[inline]
        fn $apart(&$($mut)? self, src: &[Block<Self>], dst: &mut [Block<Self>]) -> Result<(), NotEqualError> {
            InOutBuf::new(src, dst).map(|blocks| self.$inout(blocks))
        }
    };
}

macro_rules! cbc {
    ($name:ident, $aes:ident, $role:literal, $trait:ident, $direction:ident, $closure:ident) => {
        #[doc = concat!("CBC, like `cbc::", $role, "<", stringify!($aes), ">`.")]
        #[derive(Clone)]
        pub struct $name($aes, Secret<16>);

        common_traits!($name, "cbc::", $role, "<", stringify!($aes), ">");

        impl $name {
            #[inline]
            fn backend(&mut self) -> Backend<'_> {
                Backend {
                    key: &self.0.0,
                    iv: Some(Cell::from_mut(&mut self.1)),
                }
            }
        }

        impl BlockSizeUser for $name {
            type BlockSize = U16;
        }

        impl IvSizeUser for $name {
            type IvSize = U16;
        }

        impl InnerUser for $name {
            type Inner = $aes;
        }

        impl InnerIvInit for $name {
            #[inline]
            fn inner_iv_init(aes: $aes, iv: &Iv<Self>) -> Self {
                Self(aes, Secret::copy_of(&iv.0))
            }
        }

        impl IvState for $name {
            fn iv_state(&self) -> Iv<Self> {
                (*self.1).into()
            }
        }

        impl SetIvState for $name {
            fn set_iv(&mut self, iv: &Iv<Self>) {
                *self.1 = iv.0;
            }
        }

        impl $trait for $name {
            methods!($direction, [mut], $closure);
        }
    };
}

macro_rules! aes {
    ($bits:literal, $key_size:ty, $name:ident, $cbc_encryptor:ident, $cbc_decryptor:ident) => {
        #[doc = concat!("The bare AES-", $bits, " block cipher.")]
        #[derive(Clone)]
        pub struct $name(
            Key<Ecb>,
            /// The key's bytes, for the AEADs that are made `From` a block cipher.
            Secret<{ $bits / 8 }>,
        );

        common_traits!($name, stringify!($name));

        impl $name {
            #[inline]
            fn backend(&self) -> Backend<'_> {
                Backend {
                    key: &self.0,
                    iv: None,
                }
            }

            #[allow(dead_code, reason = "only the AEADs' feature needs it")]
            pub(crate) fn key_bytes(&self) -> &[u8; $bits / 8] {
                &self.1
            }
        }

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl BlockSizeUser for $name {
            type BlockSize = U16;
        }

        impl KeyInit for $name {
            #[inline]
            fn new(key: &cipher::Key<Self>) -> Self {
                Self(or_panic(Key::new(key)), Secret::copy_of(&key.0))
            }
        }

        impl BlockCipherEncrypt for $name {
            methods!(Encrypt, [], BlockCipherEncClosure);
        }

        impl BlockCipherDecrypt for $name {
            methods!(Decrypt, [], BlockCipherDecClosure);
        }

        cbc! { $cbc_encryptor, $name, "Encryptor", BlockModeEncrypt, Encrypt, BlockModeEncClosure }
        cbc! { $cbc_decryptor, $name, "Decryptor", BlockModeDecrypt, Decrypt, BlockModeDecClosure }
    };
}

aes!(128, U16, Aes128, Aes128CbcEnc, Aes128CbcDec);
aes!(192, U24, Aes192, Aes192CbcEnc, Aes192CbcDec);
aes!(256, U32, Aes256, Aes256CbcEnc, Aes256CbcDec);
