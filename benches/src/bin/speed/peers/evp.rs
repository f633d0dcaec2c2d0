//! The EVP cipher interface of OpenSSL, loaded at run time, and of aws-lc, for the XTS that
//! aws-lc-rs lacks. A context is keyed once; each message sets only its IV.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context as _, Result};
use aws_lc_sys as aws;
use libloading::Library;

use super::aead::{Aead, Nonce, Tag};
use super::cipher::{Cipher, Direction, Iv};

const GET_TAG: c_int = 0x10;
const SET_TAG: c_int = 0x11;
const SAME_DIRECTION: c_int = -1;

pub(super) type Object = *mut c_void;

pub struct OpenSsl {
    pub version: String,
    pub(super) library: &'static Library,
    fetch: unsafe extern "C" fn(Object, *const c_char, *const c_char) -> Object,
    new: unsafe extern "C" fn() -> Object,
    free: unsafe extern "C" fn(Object),
    init: unsafe extern "C" fn(Object, Object, Object, *const u8, *const u8, c_int) -> c_int,
    cipher: unsafe extern "C" fn(Object, *mut u8, *const u8, c_int) -> c_int,
    update: unsafe extern "C" fn(Object, *mut u8, &mut c_int, *const u8, c_int) -> c_int,
    finish: unsafe extern "C" fn(Object, *mut u8, &mut c_int) -> c_int,
    control: unsafe extern "C" fn(Object, c_int, c_int, *mut u8) -> c_int,
}

impl OpenSsl {
    /// Loads the libcrypto at `path`, or else the system's. It must be version 3 or later.
    pub fn load(path: Option<&Path>) -> Result<&'static Self> {
        // SAFETY: the library is libcrypto, it is never unloaded, and each field has the type that
        // <openssl/evp.h> gives its function.
        unsafe {
            let library = match path {
                Some(path) => Library::new(path),
                None => Library::new("libcrypto.so.4")
                    .or_else(|_| Library::new("libcrypto.so.3"))
                    .or_else(|_| Library::new("libcrypto.3.dylib")),
            };
            let library =
                library.context("cannot load OpenSSL: install libssl3, or see --openssl")?;
            let library = &*Box::leak(Box::new(library));
            let version: unsafe extern "C" fn(c_int) -> *const c_char =
                *library.get("OpenSSL_version")?;
            const VERSION_STRING: c_int = 6;
            Ok(Box::leak(Box::new(Self {
                version: CStr::from_ptr(version(VERSION_STRING)).to_str()?.into(),
                library,
                fetch: *library.get("EVP_CIPHER_fetch")?,
                new: *library.get("EVP_CIPHER_CTX_new")?,
                free: *library.get("EVP_CIPHER_CTX_free")?,
                init: *library.get("EVP_CipherInit_ex")?,
                cipher: *library.get("EVP_Cipher")?,
                update: *library.get("EVP_CipherUpdate")?,
                finish: *library.get("EVP_CipherFinal_ex")?,
                control: *library.get("EVP_CIPHER_CTX_ctrl")?,
            })))
        }
    }

    /// The algorithm of this name, if this version has it. Its keys have `key_len` bytes.
    pub fn algorithm(&'static self, name: &CStr, key_len: usize) -> Option<Algorithm> {
        // SAFETY: null asks for the default library context and properties.
        let cipher = unsafe { (self.fetch)(null_mut(), name.as_ptr(), null()) };
        (!cipher.is_null()).then_some(Algorithm {
            library: self,
            cipher,
            key_len,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Algorithm {
    library: &'static OpenSsl,
    cipher: Object,
    key_len: usize,
}

impl Algorithm {
    pub fn context(self, key: &[u8], direction: Direction) -> Context {
        let mut context = Context {
            algorithm: self,
            // SAFETY: it has no preconditions.
            raw: unsafe { (self.library.new)() },
        };
        assert!(!context.raw.is_null());
        context.set_key(self.cipher, key, (direction == Direction::Encrypt).into());
        context
    }

    /// A mode with a 16-byte IV and no tag.
    pub fn cipher(self, key: &[u8], direction: Direction) -> impl Cipher + use<> {
        let mut context = self.context(key, direction);
        move |iv: &Iv, text: &mut [u8]| {
            context.start(iv, SAME_DIRECTION);
            let (at, len) = (text.as_mut_ptr(), text.len() as c_int);
            // SAFETY: the context is live, and the text may be replaced in place.
            assert!(unsafe { (self.library.cipher)(context.raw, at, at, len) } > 0);
        }
    }
}

pub struct Context {
    algorithm: Algorithm,
    raw: Object,
}

impl Context {
    fn set_key(&mut self, cipher: Object, key: &[u8], encrypt: c_int) {
        assert_eq!(key.len(), self.algorithm.key_len);
        let init = self.algorithm.library.init;
        // SAFETY: the context is live, and the key has the algorithm's length.
        assert!(unsafe { init(self.raw, cipher, null_mut(), key.as_ptr(), null(), encrypt) } == 1);
    }

    #[inline]
    fn start(&mut self, iv: &[u8], encrypt: c_int) {
        let (init, none) = (self.algorithm.library.init, null_mut());
        // SAFETY: the context is live, and both callers pass their algorithm's default IV length.
        assert!(unsafe { init(self.raw, none, none, null(), iv.as_ptr(), encrypt) } == 1);
    }

    /// Runs a whole AEAD message, and says whether it ended well.
    #[inline]
    fn message(&mut self, aad: &[u8], text: &mut [u8]) -> bool {
        let OpenSsl { update, finish, .. } = self.algorithm.library;
        let (at, len, written) = (text.as_mut_ptr(), text.len() as c_int, &mut 0);
        // SAFETY: the context is live, and an AEAD writes as much as it reads and nothing at the end.
        unsafe {
            update(self.raw, null_mut(), written, aad.as_ptr(), aad.len() as _) == 1
                && update(self.raw, at, written, at, len) == 1
                && finish(self.raw, at, written) == 1
        }
    }

    #[inline]
    fn tag(&mut self, request: c_int, tag: &mut Tag) {
        let control = self.algorithm.library.control;
        // SAFETY: the context is live, and the tag has 16 bytes.
        assert!(unsafe { control(self.raw, request, 16, tag.as_mut_ptr()) } == 1);
    }
}

impl Aead for Context {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        self.start(nonce, 1);
        assert!(self.message(aad, text));
        let mut tag = Tag::default();
        self.tag(GET_TAG, &mut tag);
        tag
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        self.start(nonce, 0);
        self.tag(SET_TAG, &mut { *tag });
        self.message(aad, text)
    }

    #[inline]
    fn rekey(&mut self, key: &[u8], _: impl Fn(&[u8]) -> Self) {
        self.set_key(null_mut(), key, SAME_DIRECTION);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { (self.algorithm.library.free)(self.raw) };
    }
}

/// AES-256-XTS from aws-lc. Its context lasts as long as the process.
pub fn aws_lc_xts(key: &[u8], direction: Direction) -> impl Cipher + use<> {
    assert_eq!(key.len(), 64);
    let (key, encrypt) = (key.as_ptr(), (direction == Direction::Encrypt).into());
    aws_lc_rs::init();
    // SAFETY: the context is checked before use, and the key has the cipher's length.
    let context = unsafe {
        let (context, xts) = (aws::EVP_CIPHER_CTX_new(), aws::EVP_aes_256_xts());
        assert!(!context.is_null());
        assert!(aws::EVP_CipherInit_ex(context, xts, null_mut(), key, null(), encrypt) == 1);
        context
    };
    move |tweak: &Iv, text: &mut [u8]| {
        let (tweak, at) = (tweak.as_ptr(), text.as_mut_ptr());
        // SAFETY: the context is live, the tweak has 16 bytes, and XTS may run in place.
        assert!(unsafe {
            aws::EVP_CipherInit_ex(context, null(), null_mut(), null(), tweak, SAME_DIRECTION) == 1
                && aws::EVP_Cipher(context, at, at, text.len()) > 0
        });
    }
}
