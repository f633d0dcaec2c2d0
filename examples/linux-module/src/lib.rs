//! The Rust half of a Linux module: the calls that `glue.c` makes, over kcrypt's registry.

#![no_std]

mod adapter;
mod hash;
mod linux;
mod request;
mod scatterlist;

use core::ffi::{c_int, c_uint};
use core::mem::MaybeUninit;
use core::slice;

use kcrypt::Lengths;
use kcrypt::registry::{self, Aead, Descriptor, Handle, Hash, Registry, Skcipher};

use crate::linux::{Description, Errno, Kind, Request, enter};

static REGISTRY: Registry = Registry::builtin();

/// The start of a transform's context. The storage of its key follows.
struct Context {
    descriptor: &'static Descriptor,
    key: Option<Key>,
}

enum Key {
    Skcipher(Handle<'static, dyn Skcipher>),
    Aead(Handle<'static, dyn Aead>),
    Hash(Handle<'static, dyn Hash>),
}

// Linux aligns a context to no more than this.
const _: () = assert!(align_of::<Context>() <= 8);

/// Room for a key at any alignment.
fn storage_len(descriptor: &Descriptor) -> usize {
    let layout = descriptor.key_layout();
    layout.size() + layout.align() - 1
}

/// The least and the greatest of `lengths`, as far as Linux needs to know them.
fn bounds(lengths: &Lengths) -> (c_uint, c_uint) {
    let mut accepted = (0..=512).filter(|&len: &c_uint| lengths.contains(len.into()));
    let least = accepted.next().unwrap_or(0);
    (least, accepted.next_back().unwrap_or(least))
}

/// Finds the best driver of an algorithm for this CPU.
///
/// # Safety
/// `name` has `len` bytes of ASCII.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_describe(
    kind: Kind,
    name: *const u8,
    len: usize,
    found: &mut MaybeUninit<Description>,
) -> c_int {
    enter(|| {
        // SAFETY: the caller's promise.
        let name = unsafe { str::from_utf8_unchecked(slice::from_raw_parts(name, len)) };
        let kind = match kind {
            Kind::Skcipher => registry::Kind::Skcipher,
            Kind::Aead => registry::Kind::Aead,
            Kind::Hash => registry::Kind::Hash,
        };
        let descriptor = REGISTRY.find(kind, name)?;
        let (name, sizes) = (descriptor.driver().name(), descriptor.sizes());
        let (min_keysize, max_keysize) = bounds(sizes.key);
        found.write(Description {
            descriptor,
            name: name.as_ptr(),
            name_len: name.len() as c_uint,
            ctxsize: (size_of::<Context>() + storage_len(descriptor)) as c_uint,
            min_keysize,
            max_keysize,
            ivsize: bounds(sizes.iv).1,
            maxauthsize: bounds(sizes.tag).1,
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kcrypt_takes_authsize(descriptor: &Descriptor, authsize: c_uint) -> bool {
    descriptor.sizes().tag.contains(authsize.into())
}

#[unsafe(no_mangle)]
extern "C" fn kcrypt_init(context: &mut MaybeUninit<Context>, descriptor: &'static Descriptor) {
    let key = None;
    context.write(Context { descriptor, key });
}

/// Wipes the key.
#[unsafe(no_mangle)]
extern "C" fn kcrypt_exit(context: &mut Context) {
    enter(|| {
        context.key = None;
        Ok(())
    });
}

/// # Safety
/// `context` has been through `kcrypt_init`, has its description's `ctxsize`, stays where it is
/// until `kcrypt_exit`, and is not in use. `key` has `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_setkey(context: *mut Context, key: *const u8, len: c_uint) -> c_int {
    enter(|| {
        // SAFETY: the caller's promise.
        let (storage, context) = unsafe { (context.add(1).cast(), &mut *context) };
        let descriptor = context.descriptor;
        context.key = None;
        // SAFETY: the same, and the handle that borrowed the storage has just been dropped.
        let storage = unsafe { slice::from_raw_parts_mut(storage, storage_len(descriptor)) };
        // SAFETY: the caller's promise.
        let key = unsafe { linux::bytes(key, len) };
        context.key = Some(match descriptor.kind() {
            registry::Kind::Aead => Key::Aead(descriptor.aead_in(storage, key)?),
            registry::Kind::Hash => Key::Hash(descriptor.hash_in(storage, key)?),
            _ => Key::Skcipher(descriptor.skcipher_in(storage, key)?),
        });
        Ok(())
    })
}

/// # Safety
/// That of [`request::run`].
#[unsafe(no_mangle)]
unsafe extern "C" fn kcrypt_crypt(context: &Context, request: &Request) -> c_int {
    // SAFETY: passed on to the caller.
    enter(|| unsafe { request::run(context.key.as_ref().ok_or(Errno::NoKey)?, request) })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: Linux answers with an oops and a backtrace, as it does for its own `BUG`.
    unsafe { core::arch::asm!("ud2", options(noreturn, nomem, nostack)) }
}
