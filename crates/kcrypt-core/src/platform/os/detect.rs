//! Feature detection under an operating system.

use crate::arch::{self, Features};
use crate::platform;

/// `cpufeatures` decides every feature that it knows.
pub fn detect() -> Features {
    if !arch::HAS_VECTORS {
        return Features::NONE;
    }
    let verdicts = cpufeatures_verdicts().into_iter();
    verdicts.fold(without_cpufeatures(), |set, (feature, present)| {
        if present {
            set.union(feature)
        } else {
            set.difference(feature)
        }
    })
}

/// The pure function of CPUID and XCR0, or on Arm, whose ID registers the OS keeps to itself, the
/// standard library's answer.
fn without_cpufeatures() -> Features {
    #[cfg(target_arch = "aarch64")]
    if arch::HAS_VECTORS {
        use super::std::arch::is_aarch64_feature_detected as has;
        return Features::from_pairs(&[
            (Features::NEON, has!("neon")),
            (Features::AES, has!("aes")),
            (Features::PMULL, has!("pmull")),
            (Features::CRC32, has!("crc")),
            (Features::SHA1.union(Features::SHA256), has!("sha2")),
            (Features::SHA512, has!("sha3")),
        ]);
    }
    arch::detect(platform::cpuid)
}

/// Each feature that `cpufeatures` knows on this target, and whether it finds it.
fn cpufeatures_verdicts() -> impl IntoIterator<Item = (Features, bool)> {
    macro_rules! ask {
        ($(if $condition:meta { $($feature:ident $name:tt)* })*) => {
            [$($(#[cfg($condition)] {
                cpufeatures::new!(check, $name);
                (Features::$feature, check::get())
            },)*)*]
        };
    }
    ask! {
        if target_arch = "x86_64" {
            SSSE3 "ssse3" SSE4_1 "sse4.1" SSE4_2 "sse4.2" AES "aes" PCLMULQDQ "pclmulqdq"
            AVX "avx" AVX2 "avx2" BMI2 "bmi2" VAES "vaes" VPCLMULQDQ "vpclmulqdq"
            AVX512F "avx512f" AVX512BW "avx512bw" AVX512VL "avx512vl" AVX512IFMA "avx512ifma"
            SHA1 "sha" SHA256 "sha"
        }
        // On other systems it says no to everything. Its "aes" includes PMULL, and "sha3" SHA-512.
        if all(
            target_arch = "aarch64",
            any(target_os = "linux", target_os = "android", target_vendor = "apple")
        ) { NEON "neon" AES "aes" PMULL "aes" CRC32 "crc" SHA1 "sha2" SHA256 "sha2" SHA512 "sha3" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpufeatures_agrees_with_the_other_detection() {
        assert_eq!(detect(), without_cpufeatures());
    }
}
