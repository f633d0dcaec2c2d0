//! Feature detection under an operating system.

use crate::arch::{self, Features};

pub fn detect() -> Features {
    #[cfg(target_arch = "aarch64")]
    if arch::STATE_CAPACITY != 0 {
        use super::std::arch::is_aarch64_feature_detected as has;
        return Features::those_present(&[
            (Features::NEON, has!("neon")),
            (Features::AES, has!("aes")),
            (Features::PMULL, has!("pmull")),
            (Features::CRC32, has!("crc")),
        ]);
    }
    arch::detect(crate::platform::cpuid)
}
