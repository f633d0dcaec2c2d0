//! A key whose type is known only to its descriptor.

// Erasing a type into storage that the caller supplies has no safe form.
#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::ptr::NonNull;
use core::{fmt, slice};

use super::{Descriptor, DriverKey};
use crate::{Driver, Error};

/// Sets a key up in the [`Place`] made for its descriptor, and returns it as a `T`.
pub(super) type Constructor<T> = fn(Place, &[u8]) -> Result<NonNull<T>, Error>;

/// The [`Constructor`] of key type `$key`.
macro_rules! constructor {
    ($key:ty => $interface:ty) => {
        |place, key| {
            place
                .init::<$key>(key)
                .map(|key| key as core::ptr::NonNull<$interface>)
        }
    };
}

pub(super) use constructor;

/// Unused memory with the layout of a descriptor's key.
pub(super) struct Place {
    start: NonNull<u8>,
    descriptor: &'static Descriptor,
}

impl Place {
    pub(super) fn init<K: DriverKey>(self, key: &[u8]) -> Result<NonNull<K>, Error> {
        assert_eq!(
            self.descriptor.key_layout(),
            core::alloc::Layout::new::<K>()
        );
        // SAFETY: the place is ours alone, and has the layout of a `K`.
        let slot = unsafe { self.start.cast::<MaybeUninit<K>>().as_mut() };
        // Only a reference to the slot itself proves that the slot was filled.
        if !core::ptr::eq(
            K::init(slot, self.descriptor, key)?,
            self.start.cast().as_ptr(),
        ) {
            return Err(Error::Driver(
                "its init returned something other than the slot",
            ));
        }
        Ok(self.start.cast())
    }
}

/// A key from a [`Descriptor`], used as a `dyn Skcipher`, `dyn Aead` or `dyn Hash`. Dropping it
/// wipes its storage.
pub struct Handle<'s, T: ?Sized> {
    key: NonNull<T>,
    storage: Storage<'s>,
}

// SAFETY: a handle owns its `T`, as a box does.
unsafe impl<T: ?Sized + Send> Send for Handle<'_, T> {}
// SAFETY: `&self` gives out only `&T`.
unsafe impl<T: ?Sized + Sync> Sync for Handle<'_, T> {}

/// The memory of a [`Place`], which is wiped, and freed if it is ours, even if set-up fails.
struct Storage<'s> {
    place: Place,
    #[cfg(feature = "alloc")]
    on_heap: bool,
    borrowed: PhantomData<&'s mut [MaybeUninit<u8>]>,
}

impl<'s, T: ?Sized> Handle<'s, T> {
    pub(super) fn in_storage(
        descriptor: &'static Descriptor,
        constructor: Constructor<T>,
        storage: &'s mut [MaybeUninit<u8>],
        key: &[u8],
    ) -> Result<Self, Error> {
        let layout = descriptor.key_layout();
        let padding = storage.as_ptr().addr().wrapping_neg() % layout.align();
        let (got, needed) = (storage.len(), padding + layout.size());
        let aligned = storage
            .get_mut(padding..needed)
            .ok_or(Error::BufferTooShort { got, needed })?;
        let storage = Storage {
            place: Place {
                start: NonNull::from(aligned).cast(),
                descriptor,
            },
            #[cfg(feature = "alloc")]
            on_heap: false,
            borrowed: PhantomData,
        };
        Self::construct(storage, constructor, key)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn on_heap(
        descriptor: &'static Descriptor,
        constructor: Constructor<T>,
        key: &[u8],
    ) -> Result<Self, Error> {
        let layout = descriptor.key_layout();
        let on_heap = layout.size() > 0;
        let start = if on_heap {
            // SAFETY: the size is not zero.
            unsafe { alloc::alloc::alloc(layout) }
        } else {
            core::ptr::without_provenance_mut(layout.align())
        };
        let start = NonNull::new(start).unwrap_or_else(|| alloc::alloc::handle_alloc_error(layout));
        let place = Place { start, descriptor };
        Self::construct(
            Storage {
                place,
                on_heap,
                borrowed: PhantomData,
            },
            constructor,
            key,
        )
    }

    fn construct(
        storage: Storage<'s>,
        constructor: Constructor<T>,
        key: &[u8],
    ) -> Result<Self, Error> {
        let descriptor = storage.place.descriptor;
        Error::check_key(key.len(), descriptor.sizes().key)?;
        Error::check_features(descriptor.driver().missing_features())?;
        Ok(Self {
            key: constructor(Place { ..storage.place }, key)?,
            storage,
        })
    }

    /// The driver that this key runs on.
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        self.storage.place.descriptor.driver()
    }
}

impl<T: ?Sized> Deref for Handle<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the constructor left a `T` there, which lives until the handle is dropped.
        unsafe { self.key.as_ref() }
    }
}

impl<T: ?Sized> Drop for Handle<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the handle owns the `T`, and nothing uses it afterwards.
        unsafe { self.key.drop_in_place() };
    }
}

impl Drop for Storage<'_> {
    fn drop(&mut self) {
        let (start, layout) = (
            self.place.start.as_ptr(),
            self.place.descriptor.key_layout(),
        );
        // SAFETY: the memory is ours, and any key in it has been dropped.
        let bytes =
            unsafe { slice::from_raw_parts_mut(start.cast::<MaybeUninit<u8>>(), layout.size()) };
        crate::secret::wipe_uninit(bytes);
        #[cfg(feature = "alloc")]
        if self.on_heap {
            // SAFETY: it came from `alloc` with this layout.
            unsafe { alloc::alloc::dealloc(start, layout) };
        }
    }
}

impl<T: ?Sized> fmt::Debug for Handle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle")
            .field("driver", &self.driver().name())
            .finish_non_exhaustive()
    }
}
