//! A tier of CPUs, and how a driver in it sets a key up.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use kcrypt_core::cpu::{self, Features};

use super::primitives::Primitive;
use crate::budget::SimdToken;
use crate::{Driver, Error};

/// The alignment of key storage: a cache line, and a zmm register.
pub(super) const KEY_ALIGN: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Tier {
    /// The end of a driver's name.
    pub(crate) name: &'static str,
    pub(crate) priority: u32,
    /// A tier that requires nothing touches no vector register itself, and needs no section.
    pub(crate) requires: Features,
}

/// Proof that this CPU has the features of driver `K`.
pub(crate) struct Detected<K>(PhantomData<K>);

/// A driver's key type. It owns nothing but its bytes, which [`Keyed`](super::Keyed) copies to clone
/// it, and wipes instead of running a destructor.
pub(crate) trait Init<P: Primitive + ?Sized>: Sized + 'static {
    const TIER: Tier;

    /// Sets the key up in `slot`, with no copy on the stack, and returns that same slot.
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        cpu: Detected<Self>,
        simd: SimdToken<'_>,
        material: P::Material<'_>,
    ) -> &'s mut P;
}

/// One line of a primitive's table: an [`Init`] with its type erased.
pub(crate) struct Setup<P: Primitive + ?Sized> {
    pub(crate) tier: Tier,
    pub(super) size: usize,
    pub(super) init: unsafe fn(*mut u8, SimdToken<'_>, P::Material<'_>) -> *mut P,
}

impl<P: Primitive + ?Sized> Setup<P> {
    pub(super) const fn of<K: Init<P>>() -> Self {
        assert!(align_of::<K>() <= KEY_ALIGN);
        Self {
            tier: K::TIER,
            size: size_of::<K>(),
            init: Self::init_erased::<K>,
        }
    }

    /// # Safety
    /// `slot` is valid for writing a `K`, and the CPU has the features of `K::TIER`.
    unsafe fn init_erased<K: Init<P>>(
        slot: *mut u8,
        simd: SimdToken<'_>,
        material: P::Material<'_>,
    ) -> *mut P {
        // SAFETY: the caller vouches for the slot.
        let slot = unsafe { &mut *slot.cast::<MaybeUninit<K>>() };
        K::init(slot, Detected(PhantomData), simd, material)
    }

    /// The storage that the largest key in `table` needs.
    pub(crate) const fn room(table: &[Self]) -> usize {
        match table {
            [] => 0,
            [first, rest @ ..] => {
                let rest = Self::room(rest);
                if first.size > rest { first.size } else { rest }
            }
        }
    }

    /// The line of `table` that serves `driver`: that of its tier, or else the next one down.
    #[inline]
    pub(crate) fn select(table: &'static [Self], driver: &Driver) -> Result<Usable<P>, Error> {
        let setup = table
            .iter()
            .find(|setup| setup.tier.priority <= driver.base_priority());
        let setup = setup.ok_or(Error::NoSuchDriver)?;
        Error::check_features(setup.tier.requires.difference(cpu::features()))?;
        Ok(Usable(setup))
    }
}

/// A [`Setup`] whose features this CPU has.
pub(crate) struct Usable<P: Primitive + ?Sized>(&'static Setup<P>);

impl<P: Primitive + ?Sized> Usable<P> {
    /// Whether a [`Keyed`](super::Keyed) with that much room can hold this driver's key.
    #[inline]
    pub(crate) fn fits_in(self, room: usize) -> bool {
        self.0.size <= room
    }

    pub(super) fn setup(self) -> &'static Setup<P> {
        self.0
    }
}

impl<P: Primitive + ?Sized> Clone for Usable<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Primitive + ?Sized> Copy for Usable<P> {}
