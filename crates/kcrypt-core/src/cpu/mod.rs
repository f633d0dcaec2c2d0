//! What the CPU can do.

mod cpuid;
mod features;

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use cpuid::Cpuid;
pub use features::Features;

/// The features that drivers may use.
#[inline]
pub fn features() -> Features {
    const KNOWN: u32 = 1 << 31;
    static CACHE: AtomicU32 = AtomicU32::new(0);
    let mut bits = CACHE.load(Relaxed);
    if bits == 0 {
        bits = detect().to_bits() | KNOWN;
        CACHE.store(bits, Relaxed);
    }
    Features::from_bits(bits & !KNOWN)
}

#[cold]
fn detect() -> Features {
    core::cfg_select! {
        target_arch = "x86_64" => Cpuid::read().features(),
        all(target_arch = "aarch64", not(any(target_os = "none", target_os = "uefi"))) => {
            use std::arch::is_aarch64_feature_detected as has;
            [
                (Features::NEON, has!("neon")),
                (Features::AES, has!("aes")),
                (Features::PMULL, has!("pmull")),
                (Features::CRC32, has!("crc")),
            ]
            .into_iter()
            .filter(|&(_, present)| present)
            .fold(Features::NONE, |set, (feature, _)| set.union(feature))
        }
        _ => Features::NONE,
    }
}
