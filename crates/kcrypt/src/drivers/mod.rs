//! The drivers, and the table of each primitive that they implement.
//!
//! A new tier adds its key types under its architecture's folder and a line to each table here.
//! Miri runs no assembly, so there the tables have only the generic drivers.

#![allow(unsafe_code)]

pub(crate) mod crc32c;
mod description;
mod keyed;
pub(crate) mod primitives;
mod tier;

#[cfg(all(
    target_arch = "aarch64",
    target_endian = "little",
    target_pointer_width = "64",
    not(miri)
))]
mod aarch64;
#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod asm;
mod generic;
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
mod x86_64;

pub use description::{Driver, Flags};
pub(crate) use description::{Name, drivers_of};
pub(crate) use keyed::Keyed;
pub(crate) use tier::{Detected, Init, Setup, Tier, Usable};

/// Declares a primitive's table, best tier first, and the type that holds any of its keys.
/// `fallback` is a generic driver that soft-float x86 has only with the `soft-fallback` feature.
macro_rules! table {
    (
        $table:ident, $keyed:ident: $primitive:ty;
        x86_64: [$($x86_64:ty),* $(,)?],
        aarch64: [$($aarch64:ty),* $(,)?],
        $(fallback: $fallback:ty,)?
        $(generic: $generic:ty,)?
    ) => {
        pub(crate) const $table: &[Setup<$primitive>] = &[
            $(
                #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
                Setup::of::<$x86_64>(),
            )*
            $(
                #[cfg(all(target_arch = "aarch64", target_endian = "little", target_pointer_width = "64", not(miri)))]
                Setup::of::<$aarch64>(),
            )*
            $(
                #[cfg(any(
                    feature = "soft-fallback",
                    target_feature = "sse2",
                    not(any(target_arch = "x86", target_arch = "x86_64"))
                ))]
                Setup::of::<$fallback>(),
            )?
            $(Setup::of::<$generic>(),)?
        ];

        pub(crate) type $keyed = Keyed<$primitive, { Setup::room($table) }>;
    };
}

table! {
    AES_ENCRYPT, KeyedAesEncrypt: dyn primitives::AesEncrypt;
    x86_64: [
        x86_64::aes::vaes_avx512::EncryptKey,
        x86_64::aes::vaes_avx2::EncryptKey,
        x86_64::aes::aesni::EncryptKey,
    ],

    aarch64: [aarch64::ce::EncryptKey],
    fallback: generic::aes::EncryptKey,
}

table! {
    AES, KeyedAes: dyn primitives::Aes;
    x86_64: [
        x86_64::aes::vaes_avx512::Key,
        x86_64::aes::vaes_avx2::Key,
        x86_64::aes::aesni::Key,
    ],

    aarch64: [aarch64::ce::Key],
    fallback: generic::aes::Key,
}

table! {
    XTS, KeyedXts: dyn primitives::Xts;
    x86_64: [
        x86_64::xts::vaes_avx512::Key,
        x86_64::xts::vaes_avx2::Key,
        x86_64::xts::aesni::Key,
    ],

    aarch64: [aarch64::ce::XtsKey],
    fallback: generic::aes::XtsKey,
}

table! {
    GCM, KeyedGcm: dyn primitives::Gcm;
    x86_64: [
        x86_64::gcm::vaes_avx512::Key,
        x86_64::gcm::vaes_avx2::Key,
        x86_64::gcm::aesni::Key,
    ],

    aarch64: [aarch64::ce::GcmKey],
    fallback: generic::aes::GcmKey,
}

table! {
    POLYVAL, KeyedPolyval: dyn primitives::Polyval;
    x86_64: [
        x86_64::polyval::vaes_avx512::Key,
        x86_64::polyval::vaes_avx2::Key,
        x86_64::polyval::aesni::Key,
    ],

    aarch64: [aarch64::ce::PolyvalKey],
    fallback: generic::aes::PolyvalKey,
}

// Few powers of the key: quicker to set up and to wipe, and slower on a long text.
table! {
    COMPACT_POLYVAL, KeyedCompactPolyval: dyn primitives::Polyval;
    x86_64: [
        x86_64::polyval::compact_vaes_avx512::Key,
        x86_64::polyval::compact_vaes_avx2::Key,
        x86_64::polyval::aesni::Key,
    ],

    aarch64: [aarch64::ce::PolyvalKey],
    fallback: generic::aes::PolyvalKey,
}

table! {
    CHACHA, KeyedChaCha: dyn primitives::ChaCha;
    x86_64: [x86_64::chacha::avx512::Key, x86_64::chacha::avx2::Key, x86_64::chacha::ssse3::Key],

    aarch64: [aarch64::chacha::Key],
    generic: generic::chacha::Key,
}
