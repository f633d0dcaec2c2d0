//! The AES family on the `aes` and `polyval` crates.

mod cipher;
mod gcm;
mod polyval;
mod xts;

use core::mem::MaybeUninit;

use crate::budget::SimdToken;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::aes::Generic;
use crate::drivers::{
    AesEncryptKey, AesKey, CompactPolyvalKey, GcmKey, PolyvalKey, PolyvalOnceDriver, Primitive,
    XtsDataKey, XtsKey,
};

/// Names each primitive's key type, which has a `new`.
macro_rules! keys {
    ($($primitive:ty: $key:ty,)+) => {$(
        impl Init<$primitive> for Generic {
            type Key = $key;

            fn init<'s>(
                self,
                _: SimdToken<'_>,
                slot: &'s mut MaybeUninit<$key>,
                material: <$primitive as Primitive>::Material<'_>,
            ) -> &'s mut $key {
                slot.write(<$key>::new(material))
            }
        }
    )+};
}

impl PolyvalOnceDriver for Generic {}

keys! {
    AesEncryptKey: cipher::EncryptKey,
    AesKey: cipher::Key,
    XtsKey: xts::GenericXts,
    XtsDataKey: xts::GenericXtsData,
    GcmKey: gcm::GenericGcm,
    PolyvalKey: polyval::GenericPolyval,
    CompactPolyvalKey: polyval::GenericPolyval,
}
