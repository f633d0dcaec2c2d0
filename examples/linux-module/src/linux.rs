//! What `glue.c` supplies, and the layouts that it shares.

use core::ffi::{c_int, c_uint};

use kcrypt::Error;
use kcrypt::registry::Descriptor;

/// Linux's `struct scatterlist`, which only C looks into.
pub enum Scatterlist {}

/// `enum kind`.
#[expect(dead_code, reason = "only C makes one")]
#[repr(C)]
pub enum Kind {
    Skcipher,
    Aead,
    Hash,
}

/// `enum fpu_access`.
#[expect(dead_code, reason = "only C makes one")]
#[repr(C)]
pub enum Access {
    Free,
    TaskRegistersLive,
    SaveOnStack,
    Busy,
    InNmi,
}

/// `struct description`: what Linux must know to register a driver.
#[repr(C)]
pub struct Description {
    pub descriptor: &'static Descriptor,
    pub name: *const u8,
    pub name_len: c_uint,
    pub ctxsize: c_uint,
    pub min_keysize: c_uint,
    pub max_keysize: c_uint,
    pub ivsize: c_uint,
    pub maxauthsize: c_uint,
}

/// `struct crypt_request`. Each list holds the AAD or room for it, the text, and then any tag.
#[repr(C)]
pub struct Request {
    pub src: *mut Scatterlist,
    pub dst: *mut Scatterlist,
    pub iv: *mut u8,
    pub ivsize: c_uint,
    pub assoclen: c_uint,
    /// When decrypting, it includes the tag.
    pub cryptlen: c_uint,
    pub authsize: c_uint,
    pub decrypt: bool,
    pub may_sleep: bool,
}

unsafe extern "C" {
    pub safe fn kcrypt_linux_fpu_access() -> Access;
    pub fn kcrypt_linux_fpu_begin();
    pub fn kcrypt_linux_fpu_end();
    pub fn kcrypt_linux_segment(entry: *mut Scatterlist, len: &mut usize) -> *mut u8;
    /// Returns null after the last entry.
    pub fn kcrypt_linux_next(entry: *mut Scatterlist) -> *mut Scatterlist;
    pub fn kcrypt_linux_allocate(size: usize, may_sleep: bool) -> *mut u8;
    pub fn kcrypt_linux_free(memory: *mut u8);
}

/// Linux's error numbers.
#[derive(Clone, Copy)]
pub enum Errno {
    NoEntry = 2,
    /// In place of `EBUSY`, which tells a caller that its request was queued.
    Again = 11,
    NoMemory = 12,
    NoDevice = 19,
    Invalid = 22,
    BadMessage = 74,
    NoKey = 126,
}

impl From<Error> for Errno {
    fn from(error: Error) -> Self {
        match error {
            Error::BadTag => Self::BadMessage,
            Error::SimdUnusable(_) => Self::Again,
            Error::NoSuchDriver => Self::NoEntry,
            Error::NoDriverForCpu { .. } | Error::MissingFeatures(_) => Self::NoDevice,
            _ => Self::Invalid,
        }
    }
}

/// A buffer from C, where an empty one may be null.
///
/// # Safety
/// `start` has `len` bytes, which stay as they are for `'a`.
pub unsafe fn bytes<'a>(start: *const u8, len: c_uint) -> &'a [u8] {
    match len {
        0 => &[],
        // SAFETY: the caller's promise.
        _ => unsafe { core::slice::from_raw_parts(start, len as usize) },
    }
}

/// Runs a call from C, and returns its result as Linux would.
///
/// Linux aligns its stacks to 8 bytes, but Rust's target counts on 16, and so does assembly that is
/// handed an aligned local. A local that needs still more makes this function align the stack.
#[inline(never)]
pub fn enter(call: impl FnOnce() -> Result<(), Errno>) -> c_int {
    #[repr(align(32))]
    struct Aligned(#[expect(dead_code, reason = "it only takes up room")] u8);

    let anchor = Aligned(0);
    core::hint::black_box(&anchor);
    let result = call();
    core::hint::black_box(&anchor);
    result.map_or_else(|errno| -(errno as c_int), |()| 0)
}
