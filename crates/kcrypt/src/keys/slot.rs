//! Setting a key up where it will stay.

use core::fmt;
use core::mem::MaybeUninit;

use zeroize::ZeroizeOnDrop;

use super::Key;
use crate::modes::Algorithm;
use crate::{Driver, Error};

/// A place for a [`Key`] that is set up in place, and so leaves no copy on the stack.
///
/// Put the empty slot where the key is to live, then fill it.
///
/// ```
/// use kcrypt::KeySlot;
/// use kcrypt::algorithms::Gcm;
///
/// let mut slot = Box::new(KeySlot::<Gcm>::new());
/// let gcm = slot.init(&[7; 32])?;
/// gcm.seal(&[0; 12], b"", &mut [1, 2, 3])?;
///
/// slot.get_mut().unwrap().rekey(&[8; 16])?;
/// slot.clear();
/// assert!(slot.get().is_none());
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct KeySlot<A> {
    key: Key<A>,
    is_set: bool,
}

impl<A: Algorithm> KeySlot<A> {
    /// An empty slot.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self {
            key: Key::UNKEYED,
            is_set: false,
        }
    }

    /// Sets `key` up for the best driver on this CPU, and wipes any key that was here.
    ///
    /// # Errors
    /// As [`Key::new`]. The slot then stays as it was.
    #[inline]
    pub fn init(&mut self, key: &[u8]) -> Result<&mut Key<A>, Error> {
        self.set(Key::<A>::best_driver()?, key)
    }

    /// Like [`init`](Self::init), for the driver of this name.
    ///
    /// # Errors
    /// As [`Key::with_driver`].
    pub fn init_with_driver(&mut self, name: &str, key: &[u8]) -> Result<&mut Key<A>, Error> {
        self.set(Key::<A>::named_driver(name)?, key)
    }

    /// The key, if there is one.
    #[inline]
    #[must_use]
    pub fn get(&self) -> Option<&Key<A>> {
        self.is_set.then_some(&self.key)
    }

    /// The key, if there is one, to [`rekey`](Key::rekey).
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut Key<A>> {
        self.is_set.then_some(&mut self.key)
    }

    /// Wipes the key, if there is one.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    #[inline]
    fn set(&mut self, driver: &'static Driver, key: &[u8]) -> Result<&mut Key<A>, Error> {
        self.key.set(driver, key)?;
        self.is_set = true;
        Ok(&mut self.key)
    }
}

impl<A: Algorithm> Default for KeySlot<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Algorithm> ZeroizeOnDrop for KeySlot<A> {}

impl<A: Algorithm> fmt::Debug for KeySlot<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KeySlot").field(&self.get()).finish()
    }
}

impl<A: Algorithm> Key<A> {
    /// A result that one call fills is built where the caller wants it, which saves a copy of the
    /// key. The compiler does not do that for a value that is first made and then changed.
    #[inline]
    #[allow(unsafe_code)]
    pub(super) fn for_driver(
        driver: Result<&'static Driver, Error>,
        key: &[u8],
    ) -> Result<Self, Error> {
        let mut result = MaybeUninit::uninit();
        Self::fill(&mut result, driver, key);
        // SAFETY: `fill` starts by writing it.
        unsafe { result.assume_init() }
    }

    #[inline(never)]
    fn fill(
        result: &mut MaybeUninit<Result<Self, Error>>,
        driver: Result<&'static Driver, Error>,
        key: &[u8],
    ) {
        let result = result.write(Ok(Self::UNKEYED));
        if let Ok(this) = result
            && let Err(error) = driver.and_then(|driver| this.set(driver, key))
        {
            *result = Err(error);
        }
    }
}
