//! The synchronous way out: scalar code whenever SIMD is unusable.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kcrypt::registry::{Aead, Descriptor, Handle, Registry, Skcipher};
use kcrypt::{Buffers, Driver, Error, simd_usable};

/// Whether this build has `--cfg aes_backend="soft" --cfg polyval_backend="soft"`.
///
/// Without them the `generic` AES driver uses the CPU's AES instructions by itself, and a figure for
/// it must not be called scalar.
#[allow(unexpected_cfgs, reason = "the flags belong to other crates")]
pub const GENERIC_AES_IS_SCALAR: bool = cfg!(all(aes_backend = "soft", polyval_backend = "soft"));

/// A key that is set up twice, and runs on the `generic` driver whenever SIMD is unusable.
/// `T` is `dyn Skcipher` or `dyn Aead`, and the key implements that trait.
///
/// ```
/// use kcrypt::registry::{Kind, Registry, Skcipher};
/// use kcrypt_legacy::ScalarFallback;
///
/// let best = Registry::builtin().find(Kind::Skcipher, "ctr(aes)")?;
/// let ctr = ScalarFallback::skcipher(best, &[7; 16])?;
/// let mut text = [0; 40];
/// kcrypt_core::context::nmi(|| ctr.encrypt(&mut [0; 16], kcrypt::Buffers::in_place(&mut text)))?;
/// assert_eq!(ctr.fallbacks(), 1);
/// # Ok::<(), kcrypt::Error>(())
/// ```
#[derive(Debug)]
pub struct ScalarFallback<T: ?Sized> {
    simd: Handle<'static, T>,
    scalar: Handle<'static, T>,
    fallbacks: AtomicU64,
}

impl ScalarFallback<dyn Skcipher> {
    /// Sets `key` up for `simd`, and for the built-in generic driver of the same algorithm.
    ///
    /// # Errors
    /// [`Error::NoSuchDriver`] if there is none, and those of [`Descriptor::skcipher`].
    pub fn skcipher(simd: &'static Descriptor, key: &[u8]) -> Result<Self, Error> {
        Self::new(simd, |descriptor| descriptor.skcipher(key))
    }
}

impl ScalarFallback<dyn Aead> {
    /// Like [`skcipher`](Self::skcipher), for an AEAD.
    ///
    /// # Errors
    /// The same.
    pub fn aead(simd: &'static Descriptor, key: &[u8]) -> Result<Self, Error> {
        Self::new(simd, |descriptor| descriptor.aead(key))
    }
}

impl<T: ?Sized> ScalarFallback<T> {
    fn new(
        simd: &'static Descriptor,
        set_up: impl Fn(&'static Descriptor) -> Result<Handle<'static, T>, Error>,
    ) -> Result<Self, Error> {
        let algorithm = simd.driver().algorithm().trim_start_matches("__");
        let scalar = Registry::builtin().iter().find(|one| {
            one.driver().algorithm() == algorithm && one.driver().requires().is_empty()
        });
        Ok(Self {
            simd: set_up(simd)?,
            scalar: set_up(scalar.ok_or(Error::NoSuchDriver)?)?,
            fallbacks: AtomicU64::new(0),
        })
    }

    /// The driver that runs when SIMD is usable.
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        self.simd.driver()
    }

    /// The driver that runs when it is not.
    #[must_use]
    pub fn fallback_driver(&self) -> &'static Driver {
        self.scalar.driver()
    }

    /// How many requests have fallen back.
    #[must_use]
    pub fn fallbacks(&self) -> u64 {
        self.fallbacks.load(Relaxed)
    }

    #[inline]
    fn choose(&self) -> &T {
        if simd_usable() {
            return &self.simd;
        }
        self.fallbacks.fetch_add(1, Relaxed);
        &self.scalar
    }
}

impl Skcipher for ScalarFallback<dyn Skcipher> {
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.choose().encrypt(iv, text)
    }

    fn decrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.choose().decrypt(iv, text)
    }
}

impl Aead for ScalarFallback<dyn Aead> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        self.choose().seal(iv, aad, text, tag)
    }

    fn open(&self, iv: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error> {
        self.choose().open(iv, aad, text, tag)
    }
}
