//! A primitive's key is an enum with a variant for each tier, and a call on it is a `match`.

use core::mem::MaybeUninit;
use core::ops::Deref;

use super::tiers::Family;
use crate::budget::SimdToken;

/// The enum of a primitive's keys. It is wiped on drop.
pub(crate) trait Primitive: Clone {
    type Tier: Family;
    /// What the key is made from.
    type Material<'k>;
    /// No key yet. No [`Key`](crate::Key) is handed out in this state.
    const UNSET: Self;

    /// Wipes the old key, if any, and sets a new one up in place.
    fn set(&mut self, simd: SimdToken<'_>, tier: Self::Tier, material: Self::Material<'_>);

    /// Shows `run` a key that lasts only that long, in a frame that its caller's other work reuses.
    #[inline(never)]
    fn with_key(
        simd: SimdToken<'_>,
        tier: Self::Tier,
        material: Self::Material<'_>,
        run: impl FnOnce(&Self),
    ) {
        let mut key = Self::UNSET;
        key.set(simd, tier, material);
        run(&key);
    }

    fn tier(&self) -> Self::Tier;

    /// Starts to fetch the bytes that its tier uses.
    fn prefetch(&self);
}

/// A tier's driver for primitive `P`. A `Key` is made nowhere else, so it too proves the features.
pub(crate) trait Init<P: Primitive> {
    /// It owns nothing but its bytes, which are wiped in place of a destructor.
    type Key: Clone;

    /// Sets the key up in `slot`, with no copy on the stack, and returns that slot. Never unwinds.
    fn init<'s>(
        self,
        simd: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Self::Key>,
        material: P::Material<'_>,
    ) -> &'s mut Self::Key;
}

/// A driver's key, which is set up where it lies. Its enum wipes it.
pub(crate) struct InPlace<K>(MaybeUninit<K>);

impl<K> InPlace<K> {
    /// # Safety
    /// Nothing but a drop may be done with it until [`Self::init`] has returned `true`.
    #[inline(always)]
    pub(super) const unsafe fn uninit() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// Only a reference to the slot itself proves that `init` has filled it.
    #[inline(always)]
    pub(super) fn init(&mut self, init: impl FnOnce(&mut MaybeUninit<K>) -> &mut K) -> bool {
        let slot = self.0.as_ptr();
        core::ptr::eq(init(&mut self.0), slot)
    }
}

impl<K> Deref for InPlace<K> {
    type Target = K;

    #[inline(always)]
    fn deref(&self) -> &K {
        // SAFETY: whoever called `uninit` has filled it since.
        unsafe { self.0.assume_init_ref() }
    }
}

impl<K: Clone> Clone for InPlace<K> {
    #[inline]
    fn clone(&self) -> Self {
        Self(MaybeUninit::new(K::clone(self)))
    }
}

/// A place for one tier's key with no enum around it. It is wiped on drop.
pub(super) struct Bare<K>(pub(super) MaybeUninit<K>);

impl<K> Drop for Bare<K> {
    #[inline]
    fn drop(&mut self) {
        let start = self.0.as_mut_ptr().cast();
        // SAFETY: these are the bytes of a `MaybeUninit`, which may hold anything.
        crate::secret::wipe_uninit(unsafe {
            core::slice::from_raw_parts_mut(start, size_of::<K>())
        });
    }
}

#[cold]
#[inline(never)]
pub(super) fn unset() -> ! {
    unreachable!("a key is set before it is used")
}

/// Declares `$name`, the [`Primitive`] that is made from `$material` on each tier of `$family`.
macro_rules! key_enum {
    ($name:ident, $family:ident, for<$k:lifetime> $material:ty) => {
        $crate::drivers::tiers::with_tiers! {
            $family, $crate::drivers::dispatch::key_enum, [$name $family $k $material]
        }
    };
    (
        [$name:ident $family:ident $k:lifetime $material:ty]
        $($tier:ident: $tier_name:tt, $priority:tt, $features:tt, $assembly:tt;)*
    ) => {
        /// The tags are far apart, so that a `match` is a few comparisons and not a jump table.
        #[derive(Clone)]
        #[repr(u32)]
        #[allow(clippy::large_enum_variant, reason = "nothing may be allocated")]
        pub(crate) enum $name {
            $($tier(
                $crate::drivers::dispatch::InPlace<
                    <$crate::drivers::tiers::$family::$tier as $crate::drivers::dispatch::Init<Self>>::Key,
                >,
                $crate::drivers::tiers::$family::$tier,
            ) = $priority,)*
            Unset = 0,
        }

        /// Wipes more than the variant: a move also copies what the stack held beyond that.
        impl Drop for $name {
            #[inline]
            fn drop(&mut self) {
                if !matches!(self, Self::Unset) {
                    let start = core::ptr::from_mut(self).cast();
                    // SAFETY: these are the bytes of `self`, and zeros are `Unset`.
                    $crate::secret::wipe_uninit(unsafe {
                        core::slice::from_raw_parts_mut(start, size_of::<Self>())
                    });
                }
            }
        }

        impl $crate::drivers::Primitive for $name {
            type Tier = $crate::drivers::tiers::$family::Tier;
            type Material<$k> = $material;
            const UNSET: Self = Self::Unset;

            #[inline]
            #[allow(unused_variables, reason = "a target may have no tier")]
            fn set(&mut self, simd: SimdToken<'_>, tier: Self::Tier, material: Self::Material<'_>) {
                match tier {
                    $($crate::drivers::tiers::$family::Tier::$tier(tier) => {
                        use $crate::drivers::dispatch::{InPlace, Init};

                        // SAFETY: it is filled or replaced straight away, by code that does not unwind.
                        *self = Self::$tier(unsafe { InPlace::uninit() }, tier);
                        if let Self::$tier(key, _) = self
                            && !key.init(|slot| Init::<Self>::init(tier, simd, slot, material))
                        {
                            *self = Self::Unset;
                        }
                    })*
                }
            }

            #[inline]
            fn tier(&self) -> Self::Tier {
                match *self {
                    $(Self::$tier(_, tier) => Self::Tier::$tier(tier),)*
                    Self::Unset => $crate::drivers::dispatch::unset(),
                }
            }

            #[inline]
            fn prefetch(&self) {
                match self {
                    $(Self::$tier(key, _) => $crate::drivers::prefetch::all_of(key),)*
                    Self::Unset => {}
                }
            }
        }
    };
}

/// Declares a trait for drivers, and implements it for enums by passing each call on to the
/// variant. An enum is listed as `family(Enum)`, or as `family(Enum.field)` if it is that field of
/// each variant that has the trait.
macro_rules! dispatched {
    ([$($family:ident $target:tt),+], $($definition:tt)+) => {
        $($definition)+
        dispatched!(@each [$($family $target)+] { $($definition)+ });
    };
    (@each [$($family:ident $target:tt)+] $definition:tt) => {
        $(dispatched!(@impl $family $target $definition);)+
    };
    (
        @impl $family:ident ($enum:ident $(.$field:ident)?)
        { $(#[$doc:meta])* $visibility:vis trait $trait:ident $(: $super:ident)? { $($methods:tt)* } }
    ) => {
        #[allow(unused_variables, reason = "a target may have no tier")]
        impl $trait for $enum {
            dispatched!(@methods $family [$(.$field)?] $($methods)*);
        }
    };
    (@methods $family:ident $field:tt) => {};
    (
        @methods $family:ident $field:tt
        $(#[$doc:meta])* fn $name:ident $parameters:tt $(-> $result:ty)? $default:block $($rest:tt)*
    ) => {
        dispatched!(@methods $family $field fn $name $parameters $(-> $result)?; $($rest)*);
    };
    (
        @methods $family:ident $field:tt
        $(#[$doc:meta])* fn $name:ident(&self $(, $argument:ident: $type:ty)* $(,)?) $(-> $result:ty)?;
        $($rest:tt)*
    ) => {
        #[inline(always)]
        fn $name(&self, $($argument: $type),*) $(-> $result)? {
            $crate::drivers::tiers::with_tiers! {
                $family, $crate::drivers::dispatch::match_tier, [self $field $name ($($argument),*)]
            }
        }
        dispatched!(@methods $family $field $($rest)*);
    };
}

macro_rules! match_tier {
    ([$this:tt $field:tt $name:ident $arguments:tt] $($tier:ident: $($row:tt),+;)*) => {
        match $this {
            $(Self::$tier(key, ..) => $crate::drivers::dispatch::match_tier!(key $field $name $arguments),)*
            #[allow(unreachable_patterns, reason = "an enum of bare tiers is never unset")]
            _ => $crate::drivers::dispatch::unset(),
        }
    };
    ($key:ident [$($field:tt)*] $name:ident $arguments:tt) => { $key $($field)* .$name $arguments };
}

pub(super) use dispatched;
pub(super) use key_enum;
pub(super) use match_tier;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::drivers::tiers::aes::Tier;
    use crate::drivers::{AesKeyBytes, Driver, GcmKey, drivers_of};

    #[test]
    fn a_drop_wipes_the_bytes_beyond_the_variant() {
        const DRIVERS: &[Driver] = drivers_of!("gcm(aes)", "gcm-aes", Tier);
        for driver in DRIVERS.iter().filter(|driver| driver.is_available()) {
            let (tier, mut place) = (Tier::detect(driver).unwrap(), MaybeUninit::uninit());
            let key = place.write(GcmKey::UNSET);
            Budget::enter(driver.requires(), None, |budget| {
                key.set(budget.spend(0), tier, AesKeyBytes::new(&[7; 32]).unwrap());
            })
            .unwrap();
            let start = place.as_mut_ptr().cast::<u8>();
            // SAFETY: the key is only dropped, which reads no more than its tag and writes it all.
            let bytes = unsafe {
                start.add(size_of::<GcmKey>() - 1).write(0xff);
                start.cast::<GcmKey>().drop_in_place();
                core::slice::from_raw_parts(start, size_of::<GcmKey>())
            };
            assert!(bytes.iter().all(|&byte| byte == 0), "{}", driver.name());
        }
    }
}
