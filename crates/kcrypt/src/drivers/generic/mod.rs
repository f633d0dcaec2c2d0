//! Portable, constant-time drivers. They need no section.

#![deny(unsafe_code)]

#[cfg(any(
    feature = "soft-fallback",
    target_feature = "sse2",
    not(any(target_arch = "x86", target_arch = "x86_64"))
))]
pub(super) mod aes;
pub(super) mod chacha;
pub(super) mod crc32c;

use kcrypt_core::cpu::Features;

use super::Tier;

const GENERIC: Tier = Tier {
    name: "generic",
    priority: 100,
    requires: Features::NONE,
};
