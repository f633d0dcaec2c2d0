//! The drivers: a trait and an enum for each primitive, and a folder for each architecture.
//!
//! Miri runs no assembly, so there only the generic drivers exist.

#![allow(unsafe_code)]
// The code of a tier that is left out stays in the source, and the linker drops it.
#![cfg_attr(
    any(
        kcrypt_without = "aes-generic",
        kcrypt_without = "aesni",
        kcrypt_without = "aesni-avx",
        kcrypt_without = "armv8",
        kcrypt_without = "avx2",
        kcrypt_without = "avx512",
        kcrypt_without = "avx512vl",
        kcrypt_without = "ce",
        kcrypt_without = "neon",
        kcrypt_without = "shani",
        kcrypt_without = "shani-avx2",
        kcrypt_without = "shani-avx512",
        kcrypt_without = "shani-avx512vl",
        kcrypt_without = "sse42",
        kcrypt_without = "ssse3",
        kcrypt_without = "vaes-avx2",
        kcrypt_without = "vaes-avx512",
        kcrypt_without = "vpclmul-avx2",
        kcrypt_without = "vpclmul-avx512"
    ),
    allow(dead_code)
)]

mod description;
mod dispatch;
mod generic;
pub(crate) mod prefetch;
mod primitives;
pub(crate) mod tiers;

#[cfg(all(
    target_arch = "aarch64",
    target_endian = "little",
    target_pointer_width = "64",
    not(miri)
))]
mod aarch64;
#[cfg(all(
    any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_endian = "little")
    ),
    target_pointer_width = "64",
    not(miri)
))]
mod asm;
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
mod x86_64;

#[cfg(all(
    target_arch = "aarch64",
    target_endian = "little",
    target_pointer_width = "64",
    not(miri)
))]
use aarch64::assembly_tiers;
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
use x86_64::assembly_tiers;

#[allow(unused_macros, reason = "only other architectures have no tiers")]
macro_rules! no_tiers {
    ($family:ident, $then:path, $($rest:tt)*) => { $then! { $($rest)* } };
}
#[cfg(not(all(
    any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_endian = "little")
    ),
    target_pointer_width = "64",
    not(miri)
)))]
use no_tiers as assembly_tiers;

pub use description::{Driver, Flags};
pub(crate) use description::{Name, drivers_of};
pub(crate) use dispatch::Primitive;
pub(crate) use primitives::*;
