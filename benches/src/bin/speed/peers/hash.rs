//! Hashes, MACs and PBKDF2 from ring, aws-lc and RustCrypto. aws-lc gets its C calls, which are
//! cheaper than aws-lc-rs's, and its contexts last as long as the process.
#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::ptr::{null, null_mut};

use aws_lc_sys as aws;
use hmac::{KeyInit, Mac};

/// Writes a message's digest or tag, or what a salt derives. Any key is already set up.
pub trait Hash: FnMut(&[u8], &mut [u8]) + 'static {}

impl<F: FnMut(&[u8], &mut [u8]) + 'static> Hash for F {}

#[derive(Clone, Copy, PartialEq)]
pub enum Sha {
    Sha1,
    Sha256,
    Sha512,
}

impl Sha {
    pub fn digest_len(self) -> usize {
        match self {
            Self::Sha1 => 20,
            Self::Sha256 => 32,
            Self::Sha512 => 64,
        }
    }
}

pub fn ring_sha(sha: Sha) -> impl Hash {
    let algorithm = match sha {
        Sha::Sha1 => &ring::digest::SHA1_FOR_LEGACY_USE_ONLY,
        Sha::Sha256 => &ring::digest::SHA256,
        Sha::Sha512 => &ring::digest::SHA512,
    };
    move |data: &[u8], digest: &mut [u8]| {
        digest.copy_from_slice(ring::digest::digest(algorithm, data).as_ref());
    }
}

pub fn ring_hmac(key: &[u8]) -> impl Hash + use<> {
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, key);
    move |data: &[u8], tag: &mut [u8]| {
        tag[..32].copy_from_slice(ring::hmac::sign(&key, data).as_ref());
    }
}

pub fn ring_pbkdf2(password: Vec<u8>, iterations: u32) -> impl Hash {
    use ring::pbkdf2::{PBKDF2_HMAC_SHA256, derive};
    let iterations = NonZeroU32::new(iterations).unwrap();
    move |salt: &[u8], key: &mut [u8]| derive(PBKDF2_HMAC_SHA256, iterations, salt, &password, key)
}

pub fn aws_lc_sha(sha: Sha) -> impl Hash {
    aws_lc_rs::init();
    let function = match sha {
        Sha::Sha1 => aws::SHA1,
        Sha::Sha256 => aws::SHA256,
        Sha::Sha512 => aws::SHA512,
    };
    move |data: &[u8], digest: &mut [u8]| {
        assert_eq!(digest.len(), sha.digest_len());
        // SAFETY: the data has that length, and the digest the function's.
        unsafe { function(data.as_ptr(), data.len(), digest.as_mut_ptr()) };
    }
}

pub fn aws_lc_hmac(key: &[u8]) -> impl Hash + use<> {
    aws_lc_rs::init();
    // SAFETY: the context is checked before use, and the key has that length.
    let context = unsafe {
        let (context, sha) = (aws::HMAC_CTX_new(), aws::EVP_sha256());
        assert!(!context.is_null());
        assert!(aws::HMAC_Init_ex(context, key.as_ptr().cast(), key.len(), sha, null_mut()) == 1);
        context
    };
    move |data: &[u8], tag: &mut [u8]| {
        // SAFETY: the context is live and keeps its key, and the tag has room.
        assert!(unsafe {
            aws::HMAC_Init_ex(context, null(), 0, null(), null_mut()) == 1
                && aws::HMAC_Update(context, data.as_ptr(), data.len()) == 1
                && aws::HMAC_Final(context, tag[..32].as_mut_ptr(), &mut 0) == 1
        });
    }
}

/// Under a key of 16 bytes.
pub fn aws_lc_cmac(key: &[u8]) -> impl Hash + use<> {
    aws_lc_rs::init();
    // SAFETY: the context is checked before use, and the key has that length.
    let context = unsafe {
        let (context, aes) = (aws::CMAC_CTX_new(), aws::EVP_aes_128_cbc());
        assert!(!context.is_null());
        assert!(aws::CMAC_Init(context, key.as_ptr().cast(), key.len(), aes, null_mut()) == 1);
        context
    };
    move |data: &[u8], tag: &mut [u8]| {
        // SAFETY: the context is live, and the tag has room.
        assert!(unsafe {
            aws::CMAC_Reset(context) == 1
                && aws::CMAC_Update(context, data.as_ptr(), data.len()) == 1
                && aws::CMAC_Final(context, tag[..16].as_mut_ptr(), &mut 0) == 1
        });
    }
}

pub fn aws_lc_pbkdf2(password: Vec<u8>, iterations: u32) -> impl Hash {
    aws_lc_rs::init();
    move |salt: &[u8], key: &mut [u8]| {
        // SAFETY: each pointer comes with its slice's length.
        let outcome = unsafe {
            aws::PKCS5_PBKDF2_HMAC(
                password.as_ptr().cast(),
                password.len(),
                salt.as_ptr(),
                salt.len(),
                iterations,
                aws::EVP_sha256(),
                key.len(),
                key.as_mut_ptr(),
            )
        };
        assert!(outcome == 1);
    }
}

pub fn rustcrypto_digest<D: sha2::Digest + 'static>() -> impl Hash {
    |data: &[u8], digest: &mut [u8]| {
        D::new_with_prefix(data).finalize_into(digest.try_into().unwrap());
    }
}

pub fn rustcrypto_mac<M: Mac + KeyInit + Clone + 'static>(key: &[u8]) -> impl Hash + use<M> {
    let key = M::new_from_slice(key).unwrap();
    move |data: &[u8], tag: &mut [u8]| {
        let computed = key.clone().chain_update(data).finalize();
        tag[..M::output_size()].copy_from_slice(computed.as_bytes());
    }
}

pub fn rustcrypto_pbkdf2(password: Vec<u8>, iterations: u32) -> impl Hash {
    move |salt: &[u8], key: &mut [u8]| {
        pbkdf2::pbkdf2_hmac::<sha2::Sha256>(&password, salt, iterations, key);
    }
}
