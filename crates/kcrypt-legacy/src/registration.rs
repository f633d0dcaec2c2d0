//! How the simd helper showed in the registry.

use std::mem::MaybeUninit;

use kcrypt::registry::{Aead, Descriptor, DriverKey, Handle, Kind, Registry, Skcipher};
use kcrypt::{Buffers, Error, Flags};

/// Registers `real` as internal, with `__` before both names, and a wrapper that takes over its
/// names and priority and is flagged asynchronous. Returns the wrapper.
///
/// The wrapper is meant for [`SimdHelper::new`](crate::SimdHelper::new). The registry's own calls
/// borrow their buffers and so cannot queue: they fail where SIMD is unusable.
///
/// Descriptors are `'static`, so each call leaks a few hundred bytes.
///
/// # Errors
/// [`Error::WrongKind`] for a hash, and those of [`Registry::register`]. Nothing is then added.
pub fn register_simd_helper(
    registry: &mut Registry,
    real: &'static Descriptor,
) -> Result<&'static Descriptor, Error> {
    let driver = real.driver();
    let outer = driver.with_flags(Flags::ASYNC);
    let wrapper = match real.kind() {
        Kind::Skcipher => Descriptor::of_skcipher::<Direct<dyn Skcipher>>(outer, real.sizes()),
        Kind::Aead => Descriptor::of_aead::<Direct<dyn Aead>>(outer, real.sizes()),
        other => return Err(Error::WrongKind(other)),
    };
    let hide = |name| &*format!("__{name}").leak();
    let (algorithm, name) = (hide(driver.algorithm()), hide(driver.name()));
    let internal = Box::leak(Box::new(real.aliased(algorithm, name, Flags::INTERNAL)));
    let wrapper = Box::leak(Box::new(wrapper.wrapping(internal)));

    let mut extended = registry.clone();
    extended.register(wrapper)?;
    extended.register(internal)?;
    *registry = extended;
    Ok(wrapper)
}

/// The built-in drivers of `algorithms` as Linux used to register them: every SIMD driver is behind
/// the helper, so a sync-only lookup gets the generic one.
///
/// # Errors
/// [`Error::NoSuchDriver`] for an unknown algorithm, and those of [`register_simd_helper`].
pub fn legacy_registry(algorithms: &[&str]) -> Result<Registry, Error> {
    let (builtin, mut registry) = (Registry::builtin(), Registry::empty());
    for &algorithm in algorithms {
        let named = |one: &&Descriptor| one.driver().algorithm() == algorithm;
        builtin.iter().find(named).ok_or(Error::NoSuchDriver)?;
        for descriptor in builtin.iter().filter(named) {
            if descriptor.driver().requires().is_empty() {
                registry.register(descriptor)?;
            } else {
                register_simd_helper(&mut registry, descriptor)?;
            }
        }
    }
    Ok(registry)
}

/// A wrapper's key: the helper's direct call, without the queue.
struct Direct<T: ?Sized>(Handle<'static, T>);

fn child(wrapper: &Descriptor) -> Result<&'static Descriptor, Error> {
    wrapper.child().ok_or(Error::NoSuchDriver)
}

impl DriverKey for Direct<dyn Skcipher> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        Ok(slot.write(Self(child(descriptor)?.skcipher(key)?)))
    }
}

impl Skcipher for Direct<dyn Skcipher> {
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.0.encrypt(iv, text)
    }

    fn decrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.0.decrypt(iv, text)
    }
}

impl DriverKey for Direct<dyn Aead> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        Ok(slot.write(Self(child(descriptor)?.aead(key)?)))
    }
}

impl Aead for Direct<dyn Aead> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        self.0.seal(iv, aad, text, tag)
    }

    fn open(&self, iv: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error> {
        self.0.open(iv, aad, text, tag)
    }
}
