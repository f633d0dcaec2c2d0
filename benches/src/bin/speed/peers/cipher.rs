//! The length-preserving ciphers, all with AES-256.

use aes::Aes256;
use aes::cipher::{
    Array, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, KeyInit, StreamCipherCore,
};
use aws_lc_rs::cipher::{
    AES_256, DecryptingKey, DecryptionContext, EncryptingKey, EncryptionContext, UnboundCipherKey,
};

pub type Iv = [u8; 16];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Encrypt,
    Decrypt,
}

/// A key that is already set up for one mode and direction.
pub trait Cipher: FnMut(&Iv, &mut [u8]) + 'static {}

impl<F: FnMut(&Iv, &mut [u8]) + 'static> Cipher for F {}

fn aws_lc_key(key: &[u8]) -> UnboundCipherKey {
    UnboundCipherKey::new(&AES_256, key).unwrap()
}

fn aws_lc_encryptor(key: EncryptingKey) -> impl Cipher {
    move |iv: &Iv, text: &mut [u8]| {
        let context = EncryptionContext::Iv128(iv.into());
        key.less_safe_encrypt(text, context).unwrap();
    }
}

pub fn aws_lc_ctr(key: &[u8]) -> impl Cipher + use<> {
    aws_lc_encryptor(EncryptingKey::ctr(aws_lc_key(key)).unwrap())
}

pub fn aws_lc_cbc_encrypt(key: &[u8]) -> impl Cipher + use<> {
    aws_lc_encryptor(EncryptingKey::cbc(aws_lc_key(key)).unwrap())
}

pub fn aws_lc_cbc_decrypt(key: &[u8]) -> impl Cipher + use<> {
    let key = DecryptingKey::cbc(aws_lc_key(key)).unwrap();
    move |iv: &Iv, text: &mut [u8]| {
        let context = DecryptionContext::Iv128(iv.into());
        key.decrypt(text, context).unwrap();
    }
}

fn aes(key: &[u8]) -> Aes256 {
    Aes256::new_from_slice(key).unwrap()
}

pub fn rustcrypto_ctr(key: &[u8]) -> impl Cipher + use<> {
    let aes = aes(key);
    move |iv: &Iv, text: &mut [u8]| {
        ctr::CtrCore::<_, ctr::flavors::Ctr128BE>::inner_iv_init(&aes, iv.into())
            .apply_keystream_partial(text.into());
    }
}

pub fn rustcrypto_cbc(key: &[u8], direction: Direction) -> impl Cipher + use<> {
    let aes = aes(key);
    move |iv: &Iv, text: &mut [u8]| {
        let blocks = Array::slice_as_chunks_mut(text).0;
        match direction {
            Direction::Encrypt => {
                cbc::Encryptor::inner_iv_init(&aes, iv.into()).encrypt_blocks(blocks);
            }
            Direction::Decrypt => {
                cbc::Decryptor::inner_iv_init(&aes, iv.into()).decrypt_blocks(blocks);
            }
        }
    }
}

pub fn xts_mode(key: &[u8], direction: Direction) -> impl Cipher + use<> {
    let xts = xts_mode::Xts128::new(aes(&key[..32]), aes(&key[32..]));
    move |tweak: &Iv, text: &mut [u8]| match direction {
        Direction::Encrypt => xts.encrypt_sector(text, (*tweak).into()),
        Direction::Decrypt => xts.decrypt_sector(text, (*tweak).into()),
    }
}
