//! Features from odd CPUID and XCR0 values.

use kcrypt_core::cpu::{Cpuid, Features};

const SSE_LEVEL: &str = "ssse3, sse4.1, sse4.2, aes, pclmulqdq";

/// A CPU with every feature bit set and all vector state on, and then `change`.
fn features(change: impl FnOnce(&mut Cpuid)) -> Features {
    let mut cpuid = Cpuid::default();
    (
        cpuid.leaf1_ecx,
        cpuid.leaf7_ebx,
        cpuid.leaf7_ecx,
        cpuid.xcr0,
    ) = (!0, !0, !0, 0xe7);
    change(&mut cpuid);
    cpuid.features()
}

fn lost(change: impl FnOnce(&mut Cpuid)) -> String {
    features(|_| ()).difference(features(change)).to_string()
}

#[test]
fn avx_needs_osxsave_its_own_bit_and_xcr0() {
    let changes: [fn(&mut Cpuid); 4] = [
        |cpuid| cpuid.leaf1_ecx &= !(1 << 27),
        |cpuid| cpuid.leaf1_ecx &= !(1 << 28),
        |cpuid| cpuid.xcr0 &= !2,
        |cpuid| cpuid.xcr0 &= !4,
    ];
    for change in changes {
        assert_eq!(features(change).to_string(), format!("{SSE_LEVEL}, bmi2"));
    }
}

#[test]
fn avx512_needs_its_foundation_and_all_three_states() {
    let avx512 = "avx512f, avx512bw, avx512vl, avx512ifma";
    assert_eq!(lost(|cpuid| cpuid.leaf7_ebx &= !(1 << 16)), avx512);
    for state in 5..8 {
        assert_eq!(lost(|cpuid| cpuid.xcr0 &= !(1 << state)), avx512);
    }
}

#[test]
fn vaes_and_vpclmulqdq_come_apart() {
    assert_eq!(lost(|cpuid| cpuid.leaf7_ecx &= !(1 << 10)), "vpclmulqdq");
    assert_eq!(lost(|cpuid| cpuid.leaf7_ecx &= !(1 << 9)), "vaes");
    assert_eq!(lost(|cpuid| cpuid.leaf1_ecx &= !(1 << 25)), "aes, vaes");
    assert_eq!(Cpuid::default().features().to_string(), "none");
}

#[test]
fn only_intel_cpus_that_slow_down_prefer_ymm() {
    for (vendor, signature, expected) in [
        (b"GenuineIntel", 0x05_0654, true),  // Skylake-X
        (b"GenuineIntel", 0x06_06a6, true),  // Ice Lake server
        (b"GenuineIntel", 0x08_06c1, true),  // Tiger Lake
        (b"GenuineIntel", 0x08_06f8, false), // Sapphire Rapids
        (b"AuthenticAMD", 0xb0_0f21, false), // Zen 5
        (b"AuthenticAMD", 0x05_0654, false),
    ] {
        let found = features(|cpuid| (cpuid.vendor, cpuid.leaf1_eax) = (*vendor, signature));
        assert_eq!(
            found.contains(Features::PREFER_YMM),
            expected,
            "{signature:x}"
        );
    }
}

#[test]
fn cpus_with_one_crc32_unit_prefer_folding() {
    for (vendor, signature, expected) in [
        (b"GenuineIntel", 0x08_06f8, true),  // Sapphire Rapids
        (b"AuthenticAMD", 0xa1_0f11, true),  // Zen 4
        (b"AuthenticAMD", 0xb0_0f21, false), // Zen 5
    ] {
        let found = features(|cpuid| (cpuid.vendor, cpuid.leaf1_eax) = (*vendor, signature));
        assert_eq!(
            found.contains(Features::PREFER_FOLDING),
            expected,
            "{signature:x}"
        );
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[test]
fn this_cpu_looks_the_same_to_the_standard_library() {
    macro_rules! compare {
        ($($feature:ident $name:tt)*) => {$(
            let found = kcrypt_core::cpu::features().contains(Features::$feature);
            assert_eq!(found, is_x86_feature_detected!($name), $name);
        )*};
    }
    compare!(SSSE3 "ssse3" SSE4_1 "sse4.1" SSE4_2 "sse4.2" AES "aes" PCLMULQDQ "pclmulqdq"
        AVX "avx" AVX2 "avx2" BMI2 "bmi2" VAES "vaes" VPCLMULQDQ "vpclmulqdq" AVX512F "avx512f"
        AVX512BW "avx512bw" AVX512VL "avx512vl" AVX512IFMA "avx512ifma");
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[test]
fn the_model_and_the_quirks_are_read_from_this_cpu() {
    use std::arch::x86_64::__cpuid;

    let read = Cpuid::read();
    assert_eq!(read.leaf1_eax, __cpuid(1).eax);
    // Every x86-64 CPU has the leaf, for its address widths.
    assert_eq!(read.leaf8000_0008_ebx, __cpuid(0x8000_0008).ebx);
}
