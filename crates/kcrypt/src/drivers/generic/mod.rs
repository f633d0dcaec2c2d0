//! Portable, constant-time drivers. They need no section.

#![deny(unsafe_code)]

#[cfg(all(
    any(
        feature = "soft-fallback",
        target_feature = "sse2",
        not(any(target_arch = "x86", target_arch = "x86_64"))
    ),
    not(kcrypt_without = "aes-generic")
))]
mod aes;
mod blake2s;
mod chacha;
mod crc32c;
mod sha1;
mod sha2;

/// Ends a family's rows with the generic tier. Soft-float x86 has that of AES only on request.
macro_rules! with_generic_tier {
    (aes, $($rest:tt)*) => {
        #[cfg(all(
            any(
                feature = "soft-fallback",
                target_feature = "sse2",
                not(any(target_arch = "x86", target_arch = "x86_64"))
            ),
            not(kcrypt_without = "aes-generic")
        ))]
        $crate::drivers::generic::with_generic_tier! { @add aes, $($rest)* }
        #[cfg(not(all(
            any(
                feature = "soft-fallback",
                target_feature = "sse2",
                not(any(target_arch = "x86", target_arch = "x86_64"))
            ),
            not(kcrypt_without = "aes-generic")
        )))]
        $crate::drivers::assembly_tiers! { aes, $($rest)* }
    };
    ($(@add)? $family:ident, $($rest:tt)*) => {
        $crate::drivers::assembly_tiers! { $family, $($rest)* Generic: "generic", 100, [], []; }
    };
}

pub(super) use with_generic_tier;

/// A `for` loop that is unrolled however long its body, so that arrays stay in registers.
macro_rules! unrolled {
    ($index:ident in [$($value:literal)*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
}

use unrolled;
