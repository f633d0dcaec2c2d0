//! The AES family on the `aes` and `polyval` crates.

mod cipher;
mod gcm;
mod polyval;
mod xts;

pub(crate) use self::cipher::{EncryptKey, Key};
pub(crate) use self::gcm::GcmKey;
pub(crate) use self::polyval::PolyvalKey;
pub(crate) use self::xts::XtsKey;

/// Implements `Init` for a key type that has a `new`.
macro_rules! init_by_new {
    ($key:ty: $primitive:ty) => {
        impl $crate::drivers::Init<$primitive> for $key {
            const TIER: $crate::drivers::Tier = $crate::drivers::generic::GENERIC;

            fn init<'s>(
                slot: &'s mut core::mem::MaybeUninit<Self>,
                _: $crate::drivers::Detected<Self>,
                _: $crate::budget::SimdToken<'_>,
                material: <$primitive as $crate::drivers::primitives::Primitive>::Material<'_>,
            ) -> &'s mut ($primitive) {
                slot.write(Self::new(material))
            }
        }
    };
}

use init_by_new;
