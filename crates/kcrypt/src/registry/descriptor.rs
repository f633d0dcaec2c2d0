//! What the registry knows about a driver.

use core::alloc::Layout;
use core::fmt;
use core::mem::MaybeUninit;

use super::handle::{Constructor, Handle};
use super::{Aead, DriverKey, Hash, Kind, Skcipher};
use crate::{Driver, Error, Flags, Lengths};

/// The lengths that a driver accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// Of a key.
    pub key: &'static Lengths,
    /// Of an IV, nonce or tweak.
    pub iv: &'static Lengths,
    /// Of a tag or digest.
    pub tag: &'static Lengths,
}

impl Sizes {
    /// Use [`Lengths::NONE`] for what the algorithm does not have.
    #[must_use]
    pub const fn new(key: &'static Lengths, iv: &'static Lengths, tag: &'static Lengths) -> Self {
        Self { key, iv, tag }
    }
}

/// A driver, its sizes, and the way to set up a key for it.
#[derive(Clone, Copy)]
pub struct Descriptor {
    driver: Driver,
    sizes: Sizes,
    key_layout: Layout,
    child: Option<&'static Descriptor>,
    constructor: AnyConstructor,
}

#[derive(Clone, Copy)]
enum AnyConstructor {
    Skcipher(Constructor<dyn Skcipher>),
    Aead(Constructor<dyn Aead>),
    Hash(Constructor<dyn Hash>),
}

/// The three calls of one [`Kind`].
macro_rules! kind {
    ($kind:ident, $describe:ident, $key_in:ident, $boxed_key:ident) => {
        #[doc = concat!("Describes a driver whose keys are of type `K`, a [`", stringify!($kind), "`].")]
        #[must_use]
        pub const fn $describe<K: $kind + DriverKey>(driver: Driver, sizes: Sizes) -> Self {
            let constructor = AnyConstructor::$kind(super::handle::constructor!(K => dyn $kind));
            Self { driver, sizes, key_layout: Layout::new::<K>(), child: None, constructor }
        }

        /// Sets `key` up in `storage`, which must have room for [`key_layout`](Self::key_layout)
        /// at some aligned offset.
        ///
        /// # Errors
        /// [`Error::WrongKind`], [`Error::BufferTooShort`], [`Error::KeyLength`],
        /// [`Error::MissingFeatures`], [`Error::SimdUnusable`], and the driver's own.
        pub fn $key_in<'s>(
            &'static self,
            storage: &'s mut [MaybeUninit<u8>],
            key: &[u8],
        ) -> Result<Handle<'s, dyn $kind>, Error> {
            match self.constructor {
                AnyConstructor::$kind(constructor) => Handle::in_storage(self, constructor, storage, key),
                _ => Err(Error::WrongKind(self.kind())),
            }
        }

        #[doc = concat!("Like [`", stringify!($key_in), "`](Self::", stringify!($key_in), "), on the heap.")]
        ///
        /// # Errors
        /// The same.
        #[cfg(feature = "alloc")]
        pub fn $boxed_key(&'static self, key: &[u8]) -> Result<Handle<'static, dyn $kind>, Error> {
            match self.constructor {
                AnyConstructor::$kind(constructor) => Handle::on_heap(self, constructor, key),
                _ => Err(Error::WrongKind(self.kind())),
            }
        }
    };
}

impl Descriptor {
    kind!(Skcipher, of_skcipher, skcipher_in, skcipher);
    kind!(Aead, of_aead, aead_in, aead);
    kind!(Hash, of_hash, hash_in, hash);

    /// The same driver under other names and with `flags` added, to register a second time.
    #[must_use]
    pub const fn aliased(self, algorithm: &'static str, name: &'static str, flags: Flags) -> Self {
        Self {
            driver: self.driver.renamed(algorithm, name).with_flags(flags),
            ..self
        }
    }

    /// The same driver as a wrapper of `child`, which its [`DriverKey::init`] can then reach.
    #[must_use]
    pub const fn wrapping(self, child: &'static Self) -> Self {
        Self {
            child: Some(child),
            ..self
        }
    }

    /// The driver that this one wraps, if any.
    #[must_use]
    pub const fn child(&self) -> Option<&'static Self> {
        self.child
    }

    /// Its names, priority, flags and CPU features.
    #[must_use]
    pub const fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Its interface.
    #[must_use]
    pub const fn kind(&self) -> Kind {
        match self.constructor {
            AnyConstructor::Skcipher(_) => Kind::Skcipher,
            AnyConstructor::Aead(_) => Kind::Aead,
            AnyConstructor::Hash(_) => Kind::Hash,
        }
    }

    /// The lengths that it accepts.
    #[must_use]
    pub const fn sizes(&self) -> Sizes {
        self.sizes
    }

    /// The size and alignment of a key once it is set up. They may change between releases.
    #[must_use]
    pub const fn key_layout(&self) -> Layout {
        self.key_layout
    }

    pub(super) const fn with_driver(self, driver: Driver) -> Self {
        Self { driver, ..self }
    }
}

impl fmt::Debug for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut descriptor = f.debug_struct("Descriptor");
        descriptor
            .field("kind", &self.kind())
            .field("driver", &self.driver)
            .finish_non_exhaustive()
    }
}
