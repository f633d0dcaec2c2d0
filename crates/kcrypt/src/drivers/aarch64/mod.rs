//! AArch64 drivers, in assembly. `common.s` states the conventions that they share.

mod ce;
mod chacha;
mod crc32c;
mod sha;

/// Puts this architecture's rows before the others of [`with_tiers`](super::tiers::with_tiers).
macro_rules! assembly_tiers {
    (aes, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Ce: "ce", 400, [NEON AES PMULL], []; $($others)* }
    };
    (chacha, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Neon: "neon", 400, [NEON], []; $($others)* }
    };
    (crc32c, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Armv8: "armv8", 400, [CRC32], []; $($others)* }
    };
    (sha1, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Ce: "ce", 400, [NEON SHA1], []; $($others)* }
    };
    (sha256, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Ce: "ce", 400, [NEON SHA256], []; $($others)* }
    };
    (sha512, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments Ce: "ce", 400, [NEON SHA512], []; $($others)* }
    };
    (blake2s, $then:path, $arguments:tt $($others:tt)*) => {
        $then! { $arguments $($others)* }
    };
}

pub(super) use assembly_tiers;

/// Declares functions that each run one assembler macro from the same files, `common.s` first.
///
/// All are unsafe for the same reasons: the CPU needs the driver's features, a section must be
/// open, keys must be set, and each pointer must be valid for what the macro's comment says.
macro_rules! functions {
    (
        files = $files:tt, operands = $operands:tt;
        $($visibility:vis unsafe fn $name:ident $arguments:tt = $body:literal;)+
    ) => {
        $($crate::drivers::aarch64::functions!(@one $visibility $name $arguments $body $files $operands);)+
    };
    (@one $visibility:vis $name:ident $arguments:tt $body:literal $files:tt [$($operands:tt)*]) => {
        $crate::drivers::asm::assembly! {
            $visibility unsafe fn $name $arguments;
            body = $body,
            files = $files,
            $($operands)*
        }
    };
}

use functions;
