//! Feature detection under an operating system.
//!
//! `cpufeatures` is asked about every feature that it knows. It takes the compiler's target
//! features on trust, so a feature must also be in `baseline`, which supplies the rest.

use crate::{
    arch::{self, Cpuid, Features},
    platform,
};

pub fn detect() -> Features {
    if !arch::HAS_VECTORS {
        return Features::NONE;
    }
    let cpuid = platform::cpuid();
    let baseline = baseline(cpuid);
    if hides_implied_features(&cpuid) {
        return baseline;
    }
    let absent = cpufeatures_verdicts()
        .into_iter()
        .filter(|(_, present)| !present);
    absent.fold(baseline, |set, (feature, _)| set.difference(feature))
}

/// Whether a hypervisor hides an older feature that Rust takes a newer one to imply. `cpufeatures`
/// then denies the newer one too, although drivers in assembly can use it.
fn hides_implied_features(cpuid: &Cpuid) -> bool {
    // Bits of leaf 1's ECX: SSE3, SSSE3, SSE4.1, SSE4.2 and XSAVE; then FMA and F16C.
    const WITH_AVX: u32 = 1 | 1 << 9 | 1 << 19 | 1 << 20 | 1 << 26;
    const WITH_AVX512: u32 = 1 << 12 | 1 << 29;
    let has = |feature| cpuid.features().contains(feature);
    (has(Features::AVX) && !cpuid.leaf1_ecx & WITH_AVX != 0)
        || (has(Features::AVX512F) && !cpuid.leaf1_ecx & WITH_AVX512 != 0)
        || (has(Features::VAES) && !has(Features::AVX2))
}

/// The pure function of CPUID and XCR0, or on Arm, whose ID registers the OS keeps to itself, the
/// standard library's answer.
fn baseline(cpuid: Cpuid) -> Features {
    #[cfg(target_arch = "aarch64")]
    if arch::HAS_VECTORS {
        use super::std::arch::is_aarch64_feature_detected as has;
        return Features::from_pairs(&[
            (Features::NEON, has!("neon")),
            (Features::AES, has!("aes")),
            (Features::PMULL, has!("pmull")),
            (Features::CRC32, has!("crc")),
        ]);
    }
    arch::detect(|| cpuid)
}

/// Each feature that `cpufeatures` knows on this target, and whether it finds it.
fn cpufeatures_verdicts() -> impl IntoIterator<Item = (Features, bool)> {
    #[allow(unused_macros, reason = "some targets have nothing to ask")]
    macro_rules! ask {
        ($($feature:ident $name:tt)*) => {
            [$({
                cpufeatures::new!(check, $name);
                (Features::$feature, check::get())
            }),*]
        };
    }
    core::cfg_select! {
        target_arch = "x86_64" => ask!(
            SSSE3 "ssse3" SSE4_1 "sse4.1" SSE4_2 "sse4.2" AES "aes" PCLMULQDQ "pclmulqdq"
            AVX "avx" AVX2 "avx2" BMI2 "bmi2" VAES "vaes" VPCLMULQDQ "vpclmulqdq"
            AVX512F "avx512f" AVX512BW "avx512bw" AVX512VL "avx512vl" AVX512IFMA "avx512ifma"
        ),
        // On other systems it says no to everything. Its "aes" includes PMULL.
        all(
            target_arch = "aarch64",
            any(target_os = "linux", target_os = "android", target_vendor = "apple")
        ) => ask!(NEON "neon" AES "aes" PMULL "aes" CRC32 "crc"),
        _ => [],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpufeatures_agrees_with_the_baseline() {
        let cpuid = platform::cpuid();
        let baseline = baseline(cpuid);
        assert_eq!(detect(), baseline);
        if arch::HAS_VECTORS && !hides_implied_features(&cpuid) {
            for (feature, present) in cpufeatures_verdicts() {
                assert_eq!(present, baseline.contains(feature), "{feature}");
            }
        }
    }

    #[test]
    fn only_a_hidden_implied_feature_sets_cpufeatures_aside() {
        let without = |leaf1: u32, leaf7: u32| {
            hides_implied_features(&Cpuid {
                leaf1_ecx: !leaf1,
                leaf7_ebx: !leaf7,
                leaf7_ecx: !0,
                xcr0: 0xe7,
                ..Cpuid::default()
            })
        };
        let implied = (0..32).filter(|bit| without(1 << bit, 0));
        assert!(implied.eq([0, 9, 12, 19, 20, 26, 29]));
        let (fma, avx2, avx512f) = (1 << 12, 1 << 5, 1 << 16);
        assert!(without(0, avx2) && !without(fma, avx512f) && !without(!0, 0));
    }
}
