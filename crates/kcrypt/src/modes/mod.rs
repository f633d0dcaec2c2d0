//! The modes: safe Rust, written once for all drivers.
//!
//! A mode checks lengths, walks the buffers, and asks [`Budget`] before each driver call, which is
//! what slices long requests. It never opens a section itself.
//!
//! Even long methods are `#[inline]`, so that only a program that uses a mode compiles it.

// The private supertraits are the seal, and keep the modes' methods out of the API.
#![expect(private_bounds)]

mod aead;
mod authenc;
mod cbc;
mod ccm;
mod chacha;
mod cipher;
mod cmac;
mod ctr;
mod drbg;
mod ecb;
mod esp;
mod essiv;
mod flat;
mod gcm;
mod gcm_siv;
pub(crate) mod hash;
mod hctr2;
mod key_wrap;
mod keystream;
mod lane;
#[cfg(test)]
mod limits;
mod polyval;
mod serial;
mod xts;

use core::panic::{RefUnwindSafe, UnwindSafe};

// What is `pub` among these is the module `algorithms`.
pub use aead::*;
pub use authenc::*;
pub use cbc::*;
pub use ccm::*;
pub use chacha::*;
pub use cipher::*;
pub use cmac::*;
pub use ctr::*;
pub(crate) use drbg::{Drbg, Seeding};
pub use ecb::*;
pub use esp::*;
pub use essiv::*;
pub(crate) use flat::FlatMessage;
pub use gcm::*;
pub use gcm_siv::*;
pub use hash::functions::*;
pub use hctr2::*;
pub use key_wrap::*;
pub(crate) use keystream::StreamState;
pub(crate) use lane::{Batch, LaneMessage, Nonce};
pub use polyval::*;
pub use xts::*;

use crate::budget::{Budget, SimdToken};
use crate::buffers::Input;
use crate::drivers::tiers::Family;
use crate::drivers::{AesKeyBytes, BLOCK, prefetch};
use crate::lanes::Queue;
use crate::{Driver, Error, Lengths};

/// Anything that has a [`Key`](crate::Key).
pub trait Algorithm: Mode + Send + Sync + 'static {}

impl<A: Mode> Algorithm for A {}

/// An algorithm's key, without its choice of driver.
pub(crate) trait Mode: Clone + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    type Tier: Family;
    const ALGORITHM: &'static str;
    /// Best tier first.
    const DRIVERS: &'static [Driver];
    const KEY_LENGTHS: &'static Lengths;
    const UNKEYED: Self;

    /// Sets a key of an accepted length up in place, or fails without changing anything.
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error>;

    /// Shows `run` a key that is set up in the caller's frame, from bytes that have passed every
    /// check, and then wipes it.
    #[inline(always)]
    fn with_key<R>(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        run: impl FnOnce(&Self, &mut Budget<'_>) -> R,
    ) -> R {
        let mut mode = Self::UNKEYED;
        let is_set = mode.set_key(budget.spend(0), tier, key).is_ok();
        assert!(is_set, "the key was checked");
        run(&mode, budget)
    }

    /// Starts to fetch the key into the cache.
    #[inline]
    fn prefetch(&self) {
        prefetch::all_of(self);
    }
}

/// The bytes of a hash in progress.
pub(crate) const HASH_STATE: usize = 48;

/// A keyed hash.
pub(crate) trait HashMode: Mode {
    const DIGEST_LENGTHS: &'static Lengths;
    /// The fewest messages that [`Self::run_in_lanes`] can gain on, if it ever does.
    const FEWEST_IN_LANES: Option<usize> = None;

    /// `digest` has an accepted length.
    fn digest(&self, budget: &mut Budget<'_>, data: Input<'_>, digest: &mut [u8]);

    /// Adds `data` to a `state` that starts as zeros. No contents of that may cause a panic.
    fn update(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], data: Input<'_>);

    fn finish(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], digest: &mut [u8]);

    /// Hashes those messages of a batch that gain from running side by side.
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        _budget: &mut Budget<'_>,
        _queue: &mut Queue<'_, B, B::Entry>,
    ) {
    }
}

/// A nonce or IV whose length its type or a check has already settled.
#[inline]
pub(crate) fn sized<const N: usize>(checked: &[u8]) -> &[u8; N] {
    checked.try_into().expect("the length was checked")
}

/// At most a block, padded with zeros, as a little-endian number.
#[inline(always)]
fn padded(budget: &mut Budget<'_>, bytes: Input<'_>) -> u128 {
    let Some(bytes) = bytes.flat() else {
        let mut block = [0; BLOCK];
        bytes.copy_to(budget, &mut block);
        return u128::from_le_bytes(block);
    };
    // Two words that overlap in the middle.
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|word| u128::from(u64::from_le_bytes(*word)));
        return first | last << (8 * (bytes.len() - 8));
    }
    (bytes.iter().rev()).fold(0, |high, &byte| high << 8 | u128::from(byte))
}

/// An AES key whose length a check has already settled.
#[inline]
fn aes_key(checked: &[u8]) -> AesKeyBytes<'_> {
    let Ok(key) = AesKeyBytes::new(checked) else {
        unreachable!("the length was checked")
    };
    key
}

/// Implements [`Mode`] for a type with one field, given its algorithm's name and the stem of its
/// drivers'. The field is a primitive's key that is made from an AES key or from `$len` bytes, or
/// else another mode.
macro_rules! mode {
    ($name:ident.$field:tt: mode $inner:ident, $algorithm:literal, $stem:literal) => {
        mode! {
            @impl $name.$field, $algorithm, $stem,
            <$inner as Mode>::Tier, $inner::KEY_LENGTHS, $inner::UNKEYED,
            |inner, simd, tier, key| inner.set_key(simd, tier, key)?
        }
    };
    ($name:ident.$field:tt: $key:ident, $algorithm:literal, $stem:literal) => {
        mode! {
            @impl $name.$field, $algorithm, $stem,
            <$key as Primitive>::Tier, AesKeyBytes::LENGTHS, $key::UNSET,
            |inner, simd, tier, key| inner.set(simd, tier, AesKeyBytes::new(key)?)
        }
    };
    ($name:ident.$field:tt: $key:ident, $algorithm:literal, $stem:literal, $len:literal) => {
        mode! {
            @impl $name.$field, $algorithm, $stem,
            <$key as Primitive>::Tier, &Lengths::one_of(&[$len]), $key::UNSET,
            |inner, simd, tier, key| inner.set(simd, tier, $crate::modes::sized(key))
        }
    };
    (
        @impl $name:ident.$field:tt, $algorithm:literal, $stem:literal,
        $family:ty, $lengths:expr, $unkeyed:expr,
        |$this:ident, $simd:ident, $tier:ident, $key:ident| $set:expr
    ) => {
        $crate::modes::opaque_debug!($name);

        #[allow(
            unused_imports,
            clippy::init_numbered_fields,
            reason = "it serves each form"
        )]
        const _: () = {
            use $crate::budget::SimdToken;
            use $crate::drivers::{AesKeyBytes, Primitive, drivers_of};
            use $crate::modes::Mode;
            use $crate::{Driver, Error, Lengths};

            impl Mode for $name {
                type Tier = $family;
                const ALGORITHM: &'static str = $algorithm;
                const DRIVERS: &'static [Driver] = drivers_of!($algorithm, $stem, $family);
                const KEY_LENGTHS: &'static Lengths = $lengths;
                const UNKEYED: Self = Self { $field: $unkeyed };

                #[inline]
                fn set_key(
                    &mut self,
                    $simd: SimdToken<'_>,
                    $tier: $family,
                    $key: &[u8],
                ) -> Result<(), Error> {
                    let $this = &mut self.$field;
                    $set;
                    Ok(())
                }

                #[inline]
                fn prefetch(&self) {
                    self.$field.prefetch();
                }
            }
        };
    };
}

/// Implements `Debug` with the type's name alone.
macro_rules! opaque_debug {
    ($name:ident $(<$($parameter:tt),+>)?) => {
        impl core::fmt::Debug for $name $(<$($parameter),+>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use mode;
pub(crate) use opaque_debug;
