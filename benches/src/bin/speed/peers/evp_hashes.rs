//! OpenSSL's hashes, MACs and PBKDF2. Contexts are reused, and last as long as the process.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use super::evp::{Object, OpenSsl};
use super::hash::{Hash, Sha};

const UTF8_STRING: c_uint = 4;

type Fetch = unsafe extern "C" fn(Object, *const c_char, *const c_char) -> Object;
type Update = unsafe extern "C" fn(Object, *const u8, usize) -> c_int;

/// `OSSL_PARAM`. A list ends at one with no name.
#[repr(C)]
struct Parameter {
    name: *const c_char,
    kind: c_uint,
    data: *const c_char,
    len: usize,
    returned: usize,
}

impl Parameter {
    fn text(name: *const c_char, value: &CStr) -> Self {
        Self {
            name,
            kind: UTF8_STRING,
            data: value.as_ptr(),
            len: value.count_bytes(),
            returned: usize::MAX,
        }
    }
}

impl OpenSsl {
    /// # Safety
    /// `F` is the type that OpenSSL's headers give the function.
    unsafe fn function<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller's promise, and the library is never unloaded.
        unsafe { self.library.get(name).ok().map(|function| *function) }
    }

    /// # Safety
    /// `fetch` names one of the `EVP_*_fetch` functions.
    unsafe fn fetched(&self, fetch: &str, name: &CStr) -> Option<Object> {
        // SAFETY: null asks for the default library context and properties.
        let object = unsafe { self.function::<Fetch>(fetch)?(null_mut(), name.as_ptr(), null()) };
        (!object.is_null()).then_some(object)
    }

    /// Through the deprecated calls, which skip the providers, if this build has them.
    pub fn sha(&self, sha: Sha) -> Option<impl Hash + use<>> {
        let stem = match sha {
            Sha::Sha1 => "SHA1",
            Sha::Sha256 => "SHA256",
            Sha::Sha512 => "SHA512",
        };
        // SAFETY: the types are those of <openssl/sha.h>, whose largest context has 216 bytes.
        unsafe {
            let init: unsafe extern "C" fn(Object) -> c_int =
                self.function(&format!("{stem}_Init"))?;
            let update: Update = self.function(&format!("{stem}_Update"))?;
            let finish: unsafe extern "C" fn(*mut u8, Object) -> c_int =
                self.function(&format!("{stem}_Final"))?;
            Some(move |data: &[u8], digest: &mut [u8]| {
                assert_eq!(digest.len(), sha.digest_len());
                let mut context = MaybeUninit::<[u64; 32]>::uninit();
                let context = context.as_mut_ptr().cast();
                init(context);
                update(context, data.as_ptr(), data.len());
                finish(digest.as_mut_ptr(), context);
            })
        }
    }

    /// The hash of this name, through EVP.
    pub fn digest(&self, name: &CStr) -> Option<impl Hash + use<>> {
        // SAFETY: the types are those of <openssl/evp.h>, and both objects are checked.
        unsafe {
            let hash = self.fetched("EVP_MD_fetch", name)?;
            let len =
                self.function::<unsafe extern "C" fn(Object) -> c_int>("EVP_MD_get_size")?(hash);
            let context = self.function::<unsafe extern "C" fn() -> Object>("EVP_MD_CTX_new")?();
            assert!(!context.is_null());
            let init: unsafe extern "C" fn(Object, Object, Object) -> c_int =
                self.function("EVP_DigestInit_ex2")?;
            let update: Update = self.function("EVP_DigestUpdate")?;
            let finish: unsafe extern "C" fn(Object, *mut u8, Object) -> c_int =
                self.function("EVP_DigestFinal_ex")?;
            Some(move |data: &[u8], digest: &mut [u8]| {
                assert!(
                    digest.len() == len as usize
                        && init(context, hash, null_mut()) == 1
                        && update(context, data.as_ptr(), data.len()) == 1
                        && finish(context, digest.as_mut_ptr(), null_mut()) == 1
                );
            })
        }
    }

    pub fn hmac_sha256(&self, key: &[u8]) -> Option<impl Hash + use<>> {
        self.mac(c"HMAC", c"digest", c"SHA256", key)
    }

    /// Under a key of 16 bytes.
    pub fn cmac(&self, key: &[u8]) -> Option<impl Hash + use<>> {
        self.mac(c"CMAC", c"cipher", c"AES-128-CBC", key)
    }

    fn mac(
        &self,
        name: &CStr,
        parameter: &CStr,
        value: &CStr,
        key: &[u8],
    ) -> Option<impl Hash + use<>> {
        let parameters = [parameter.as_ptr(), null()].map(|name| Parameter::text(name, value));
        // SAFETY: the types are those of <openssl/evp.h>, both objects are checked, and each
        // pointer comes with its slice's length.
        unsafe {
            let new: unsafe extern "C" fn(Object) -> Object = self.function("EVP_MAC_CTX_new")?;
            let init: unsafe extern "C" fn(Object, *const u8, usize, *const Parameter) -> c_int =
                self.function("EVP_MAC_init")?;
            let update: Update = self.function("EVP_MAC_update")?;
            let finish: unsafe extern "C" fn(Object, *mut u8, &mut usize, usize) -> c_int =
                self.function("EVP_MAC_final")?;
            let context = new(self.fetched("EVP_MAC_fetch", name)?);
            assert!(!context.is_null());
            assert!(init(context, key.as_ptr(), key.len(), parameters.as_ptr()) == 1);
            Some(move |data: &[u8], tag: &mut [u8]| {
                assert!(
                    init(context, null(), 0, null()) == 1
                        && update(context, data.as_ptr(), data.len()) == 1
                        && finish(context, tag.as_mut_ptr(), &mut 0, tag.len()) == 1
                );
            })
        }
    }

    pub fn pbkdf2(&self, password: Vec<u8>, iterations: u32) -> Option<impl Hash + use<>> {
        type Derive = unsafe extern "C" fn(
            *const u8,
            c_int,
            *const u8,
            c_int,
            c_int,
            Object,
            c_int,
            *mut u8,
        ) -> c_int;
        // SAFETY: the type is that of <openssl/evp.h>, and each pointer comes with its length.
        unsafe {
            let sha = self.fetched("EVP_MD_fetch", c"SHA256")?;
            let derive: Derive = self.function("PKCS5_PBKDF2_HMAC")?;
            Some(move |salt: &[u8], key: &mut [u8]| {
                let outcome = derive(
                    password.as_ptr(),
                    password.len() as _,
                    salt.as_ptr(),
                    salt.len() as _,
                    iterations as _,
                    sha,
                    key.len() as _,
                    key.as_mut_ptr(),
                );
                assert!(outcome == 1);
            })
        }
    }
}
