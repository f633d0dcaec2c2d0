//! Counter modes and ChaCha20, as seekable stream ciphers.

use cipher::consts::{U12, U16, U24, U32};
use cipher::{
    InOutBuf, Iv, IvSizeUser, KeyIvInit, KeySizeUser, OverflowError, SeekNum, StreamCipher,
    StreamCipherError, StreamCipherSeek,
};

use super::{common_traits, or_panic};
use crate::buffers::InOut;
use crate::modes::StreamState;
use crate::{Buffers, Key, algorithms as a};

macro_rules! streams {
    ($($name:ident: $mode:ty, $key_size:ty, $iv_size:ty, $algorithm:literal, $what:literal;)+) => {$(
        #[doc = $what]
        #[derive(Clone)]
        pub struct $name(Key<$mode>, StreamState);

        common_traits!($name, $algorithm);

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl IvSizeUser for $name {
            type IvSize = $iv_size;
        }

        impl KeyIvInit for $name {
            fn new(key: &cipher::Key<Self>, iv: &Iv<Self>) -> Self {
                // ChaCha20's nonce follows a counter that starts at zero.
                let mut whole = [0; 16];
                whole[16 - iv.len()..].copy_from_slice(iv);
                Self(or_panic(Key::new(key)), StreamState::new(&whole))
            }
        }

        impl StreamCipher for $name {
            fn check_remaining(&self, len: usize) -> Result<(), StreamCipherError> {
                self.1.check::<$mode>(len).map_err(|_| StreamCipherError)
            }

            fn unchecked_apply_keystream_inout(&mut self, text: InOutBuf<'_, '_, u8>) {
                let text = Buffers::from_flat(InOut::from_inout(text));
                or_panic(self.0.request().apply_keystream(&mut self.1, text));
            }

            fn unchecked_write_keystream(&mut self, keystream: &mut [u8]) {
                keystream.fill(0);
                self.unchecked_apply_keystream_inout(keystream.into());
            }
        }

        impl StreamCipherSeek for $name {
            // Positions are counted in blocks of one byte.
            fn try_current_pos<T: SeekNum>(&self) -> Result<T, OverflowError> {
                T::from_block_byte(self.1.position().ok_or(OverflowError)?, 1, 1)
            }

            fn try_seek<T: SeekNum>(&mut self, position: T) -> Result<(), StreamCipherError> {
                let (position, _) = position.into_block_byte(1).map_err(|_| StreamCipherError)?;
                self.1.seek::<$mode>(position).map_err(|_| StreamCipherError)
            }
        }
    )+};
}

streams! {
    Aes128Ctr: a::Ctr, U16, U16, "Ctr128BE<Aes128>", "AES-128-CTR, like `ctr::Ctr128BE<Aes128>`.";
    Aes192Ctr: a::Ctr, U24, U16, "Ctr128BE<Aes192>", "AES-192-CTR, like `ctr::Ctr128BE<Aes192>`.";
    Aes256Ctr: a::Ctr, U32, U16, "Ctr128BE<Aes256>", "AES-256-CTR, like `ctr::Ctr128BE<Aes256>`.";
    Aes128CtrLe: a::CtrLe, U16, U16, "Ctr128LE<Aes128>", "AES-128-CTR, like `ctr::Ctr128LE<Aes128>`.";
    Aes192CtrLe: a::CtrLe, U24, U16, "Ctr128LE<Aes192>", "AES-192-CTR, like `ctr::Ctr128LE<Aes192>`.";
    Aes256CtrLe: a::CtrLe, U32, U16, "Ctr128LE<Aes256>", "AES-256-CTR, like `ctr::Ctr128LE<Aes256>`.";
    ChaCha20: a::ChaCha, U32, U12, "ChaCha20", "ChaCha20 with a 12-byte nonce (RFC 8439).";
}
