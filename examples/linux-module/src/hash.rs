//! The calls of Linux's `shash`. A digest in progress lies in the caller's descriptor.

use core::ffi::{c_int, c_uint};
use core::mem::MaybeUninit;
use core::slice;

use kcrypt::registry::Hash;

use crate::linux::{Errno, bytes, enter};
use crate::{Context, Key};

/// `HASH_STATE` bytes.
type State = [u8; 256];

fn key(context: &Context) -> Result<&dyn Hash, Errno> {
    match &context.key {
        Some(Key::Hash(key)) => Ok(&**key),
        _ => Err(Errno::NoKey),
    }
}

#[unsafe(no_mangle)]
extern "C" fn kcrypt_hash_start(context: &Context, state: &mut MaybeUninit<State>) -> c_int {
    enter(|| Ok(key(context)?.start_digest(state.write([0; _]))?))
}

/// # Safety
/// `data` has `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_hash_update(
    context: &Context,
    state: &mut State,
    data: *const u8,
    len: c_uint,
) -> c_int {
    // SAFETY: the caller's promise.
    enter(|| Ok(key(context)?.continue_digest(None, state, unsafe { bytes(data, len) })?))
}

/// Wipes the state too.
///
/// # Safety
/// `digest` has room for `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_hash_finish(
    context: &Context,
    state: &mut State,
    digest: *mut u8,
    size: c_uint,
) -> c_int {
    enter(|| {
        // SAFETY: the caller's promise.
        let digest = unsafe { slice::from_raw_parts_mut(digest, size as usize) };
        key(context)?.finish_digest(None, state, digest)?;
        *state = [0; _];
        Ok(())
    })
}

/// # Safety
/// `data` has `len` bytes, and `digest` room for `size`. The two may overlap.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_hash(
    context: &Context,
    data: *const u8,
    len: c_uint,
    digest: *mut u8,
    size: c_uint,
) -> c_int {
    enter(|| {
        let own = &mut [0; 64];
        let own = own.get_mut(..size as usize).ok_or(Errno::Invalid)?;
        // SAFETY: the caller's promise, and the data is no longer borrowed when it is written over.
        unsafe {
            key(context)?.digest(&[bytes(data, len)], own)?;
            digest.copy_from(own.as_ptr(), own.len());
        }
        // A digest may be a key.
        own.fill(0);
        core::hint::black_box(own);
        Ok(())
    })
}
