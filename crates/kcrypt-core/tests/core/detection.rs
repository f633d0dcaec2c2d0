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
        let without_avx = format!("{SSE_LEVEL}, bmi2, sha1, sha256");
        assert_eq!(features(change).to_string(), without_avx);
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
fn one_bit_gives_both_sha_features() {
    assert_eq!(lost(|cpuid| cpuid.leaf7_ebx &= !(1 << 29)), "sha1, sha256");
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
fn cpus_with_slow_vector_additions_prefer_scalar() {
    for (vendor, signature, expected) in [
        (b"GenuineIntel", 0x08_06f8, false), // Sapphire Rapids
        (b"AuthenticAMD", 0x60_0f20, true),  // Piledriver
        (b"AuthenticAMD", 0xa1_0f11, false), // Zen 4
        (b"AuthenticAMD", 0xb0_0f21, true),  // Zen 5
    ] {
        let found = features(|cpuid| (cpuid.vendor, cpuid.leaf1_eax) = (*vendor, signature));
        assert_eq!(
            found.contains(Features::PREFER_SCALAR),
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
        AVX512BW "avx512bw" AVX512VL "avx512vl" AVX512IFMA "avx512ifma" SHA1 "sha"
        SHA256 "sha");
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

/// A CPUID page like a Zen 4 guest's. As in a real one, leaf 1 does not know that OSXSAVE is set.
fn table(leaf: u32, subleaf: u32) -> [u32; 4] {
    let word = |text: &[u8; 4]| u32::from_le_bytes(*text);
    match (leaf, subleaf) {
        (0, _) => [13, word(b"Auth"), word(b"cAMD"), word(b"enti")],
        (1, _) => [0x00a1_0f11, 0, !(1 << 27), 0],
        (7, 0) => [0, !0, !0, 0],
        (13, 0) => [0x2e7, 0, 0, 0],
        (13, 1) => [0xf, 0, 0, 0],
        (13, 2) => [256, 576, 0, 0],
        (13, 5) => [64, 832, 0, 0],
        (13, 6) => [512, 896, 0, 0],
        (13, 7) => [1024, 1408, 0, 0],
        (0x8000_0000, _) => [0x8000_0008, 0, 0, 0],
        (0x8000_0008, _) => [0, 4, 0, 0],
        _ => panic!("the page has no leaf {leaf:#x}.{subleaf}"),
    }
}

#[test]
fn leaves_can_come_from_a_table() {
    let cpuid = Cpuid::from_leaves(table, 0xe7);
    assert_eq!(&cpuid.vendor, b"AuthenticAMD");
    assert_eq!((cpuid.leaf13_0_eax, cpuid.leaf13_1_eax), (0x2e7, 0xf));
    assert_eq!((cpuid.vector_state_end, cpuid.leaf8000_0008_ebx), (2432, 4));
    assert_eq!(
        cpuid.features(),
        features(|_| ()).union(Features::PREFER_FOLDING)
    );
    assert_eq!(Cpuid::from_leaves(table, 7).vector_state_end, 832);
}

#[test]
fn xcr0_overrides_a_tables_copy_of_osxsave() {
    let stale = |leaf, subleaf| match leaf {
        1 => [0, 0, !0, 0],
        _ => table(leaf, subleaf),
    };
    let cpuid = Cpuid::from_leaves(stale, 0);
    assert_eq!(cpuid.leaf1_ecx, !(1 << 27));
    assert_eq!(
        cpuid.features().to_string(),
        format!("{SSE_LEVEL}, bmi2, sha1, sha256")
    );
}

#[test]
fn leaves_past_the_last_are_not_asked_for() {
    let old = |leaf, _| match leaf {
        0 => [1, 0, 0, 0],
        1 => [0, 0, !0, 0],
        0x8000_0000 => [0x8000_0004, 0, 0, 0],
        _ => panic!("asked for leaf {leaf:#x}"),
    };
    assert_eq!(Cpuid::from_leaves(old, 0).features().to_string(), SSE_LEVEL);
}
