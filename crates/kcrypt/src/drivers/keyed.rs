//! A driver's key, held inline as a trait object.

use core::mem::{MaybeUninit, transmute_copy};
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::Usable;
use super::primitives::Primitive;
use super::tier::KEY_ALIGN;
use crate::budget::SimdToken;

/// Like `Option<Box<P>>` in `ROOM` bytes of its own, and wiped on drop.
#[repr(C, align(64))]
pub(crate) struct Keyed<P: Primitive + ?Sized, const ROOM: usize> {
    storage: [MaybeUninit<u8>; ROOM],
    /// Only its vtable is used: the address goes stale when the key moves.
    object: Option<core::ptr::NonNull<P>>,
}

// SAFETY: this owns the `P` in its storage, and a `Primitive` is `Send`.
unsafe impl<P: Primitive + ?Sized, const ROOM: usize> Send for Keyed<P, ROOM> {}
// SAFETY: `&self` gives out only `&P`, and a `Primitive` is `Sync`.
unsafe impl<P: Primitive + ?Sized, const ROOM: usize> Sync for Keyed<P, ROOM> {}

// Only `set` changes a key, and nothing that it calls unwinds.
impl<P: Primitive + ?Sized, const ROOM: usize> UnwindSafe for Keyed<P, ROOM> {}
impl<P: Primitive + ?Sized, const ROOM: usize> RefUnwindSafe for Keyed<P, ROOM> {}

/// A driver's key is plain bytes, as [`Init`](super::Init) demands.
impl<P: Primitive + ?Sized, const ROOM: usize> Clone for Keyed<P, ROOM> {
    #[inline]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

// Stable Rust cannot yet give a trait object another address, so `get` replaces the first of its
// two words. This stops the build on a compiler that lays them out otherwise.
const _: () = {
    let object: *const dyn core::fmt::Debug = core::ptr::null::<u8>();
    // SAFETY: `transmute` checks the size, and any pointer is a valid `*const ()`.
    let [address, vtable]: [*const (); 2] = unsafe { core::mem::transmute(object) };
    assert!(address.is_null() && !vtable.is_null());
};

impl<P: Primitive + ?Sized, const ROOM: usize> Keyed<P, ROOM> {
    pub(crate) const ROOM: usize = ROOM;

    #[inline]
    pub(crate) const fn empty() -> Self {
        const { assert!(align_of::<Self>() == KEY_ALIGN) };
        Self {
            storage: [MaybeUninit::uninit(); ROOM],
            object: None,
        }
    }

    /// Wipes the old key, if any, and sets a new one up in place.
    #[inline]
    pub(crate) fn set(
        &mut self,
        driver: Usable<P>,
        simd: SimdToken<'_>,
        material: P::Material<'_>,
    ) {
        self.wipe();
        let setup = driver.setup();
        // `ROOM` is computed from the table that `setup` is in.
        let slot = self.storage[..setup.size].as_mut_ptr().cast::<u8>();
        // SAFETY: the slot has the size of the driver's key and `KEY_ALIGN`, which `Setup::of`
        // checked to be enough. `Usable` proves the CPU's features.
        let object = unsafe { (setup.init)(slot, simd, material) };
        self.object = core::ptr::NonNull::new(object).filter(|key| key.as_ptr().cast() == slot);
    }

    /// The key. No [`Key`](crate::Key) is handed out before `set`, so there always is one.
    #[inline]
    pub(crate) fn get(&self) -> &P {
        const { assert!(size_of::<*const P>() == size_of::<[*const (); 2]>()) };
        let object = self.object.expect("a key is set before it is used");
        // SAFETY: a trait object is an address and a vtable, as asserted above. `set` left a value
        // of the vtable's type at the start of the storage, and it has moved along with `self`.
        unsafe {
            let [_, vtable]: [*const (); 2] = transmute_copy(&object);
            &*transmute_copy::<_, *const P>(&[self.storage.as_ptr().cast::<()>(), vtable])
        }
    }

    #[inline]
    fn wipe(&mut self) {
        if self.object.take().is_some() {
            crate::secret::wipe_uninit(&mut self.storage);
        }
    }
}

impl<P: Primitive + ?Sized, const ROOM: usize> Drop for Keyed<P, ROOM> {
    #[inline]
    fn drop(&mut self) {
        self.wipe();
    }
}
