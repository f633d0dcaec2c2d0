//! x86-64 drivers, in assembly.

mod aes;
mod blake2s;
mod chacha;
mod crc32c;
mod gcm;
mod polyval;
mod sha;
mod xts;

/// Puts this architecture's rows before the others of [`with_tiers`](super::tiers::with_tiers).
/// A row's parameters are the name of its drivers' modules, its vector width in bytes, and the
/// other arguments of `tier.s`.
macro_rules! assembly_tiers {
    (aes, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        VaesAvx512: "vaes-avx512", 800,
            [AES PCLMULQDQ SSSE3 SSE4_1 AVX AVX2 VAES VPCLMULQDQ AVX512F AVX512BW AVX512VL BMI2],
            [vaes_avx512, 64, "encoding=evex, ternary=1, masks=1"];
        VaesAvx2: "vaes-avx2", 600, [AES PCLMULQDQ SSSE3 SSE4_1 AVX AVX2 VAES VPCLMULQDQ],
            [vaes_avx2, 32, "encoding=vex"];
        AesniAvx: "aesni-avx", 500, [AES PCLMULQDQ SSSE3 SSE4_1 AVX],
            [aesni_avx, 16, "encoding=vex"];
        Aesni: "aesni", 400, [AES PCLMULQDQ SSSE3 SSE4_1],
            [aesni, 16, "encoding=sse"];
        $($others)*
    }};
    (chacha, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        Avx512: "avx512", 800, [SSSE3 AVX AVX2 BMI2 AVX512F AVX512BW AVX512VL AVX512IFMA],
            [avx512, 64, "encoding=evex, ternary=1, masks=1, ifma=1"];
        // AVX512VL implies AVX512F, whose name would demote this tier where zmm slows the clock.
        Avx512Vl: "avx512vl", 700, [SSSE3 AVX AVX2 BMI2 AVX512VL],
            [avx512vl, 32, "encoding=evex, ternary=1"];
        Avx2: "avx2", 600, [SSSE3 AVX AVX2 BMI2],
            [avx2, 32, "encoding=vex"];
        Ssse3: "ssse3", 400, [SSSE3],
            [ssse3, 16, "encoding=sse"];
        $($others)*
    }};
    (crc32c, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        Avx512: "vpclmul-avx512", 800, [SSE4_2 AVX AVX2 PCLMULQDQ VPCLMULQDQ AVX512F AVX512VL], [];
        Avx2: "vpclmul-avx2", 600, [SSE4_2 AVX AVX2 PCLMULQDQ VPCLMULQDQ], [];
        Sse42: "sse42", 400, [SSE4_2], [];
        $($others)*
    }};
    (sha1, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        ShaNiAvx512: "shani-avx512", 800, [SSSE3 SSE4_1 SHA1 AVX AVX2 AVX512F AVX512BW AVX512VL], [];
        ShaNiAvx2: "shani-avx2", 775, [SSSE3 SSE4_1 SHA1 AVX AVX2], [];
        ShaNi: "shani", 750, [SSSE3 SSE4_1 SHA1], [];
        Avx2: "avx2", 600, [AVX AVX2], [];
        $($others)*
    }};
    (sha256, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        ShaNiAvx512: "shani-avx512", 800, [SSSE3 SSE4_1 SHA256 AVX AVX2 AVX512F AVX512BW AVX512VL], [];
        ShaNiAvx512Vl: "shani-avx512vl", 775, [SSSE3 SSE4_1 SHA256 AVX AVX2 AVX512BW AVX512VL], [];
        ShaNi: "shani", 750, [SSSE3 SSE4_1 SHA256], [];
        Avx512Vl: "avx512vl", 700, [SSSE3 AVX AVX2 BMI2 AVX512BW AVX512VL], [];
        Avx2: "avx2", 600, [SSSE3 AVX AVX2 BMI2], [];
        $($others)*
    }};
    (sha512, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        Avx512: "avx512", 800, [SSSE3 AVX AVX2 BMI2 AVX512F AVX512BW AVX512VL], [];
        Avx512Vl: "avx512vl", 700, [SSSE3 AVX AVX2 BMI2 AVX512BW AVX512VL], [];
        Avx2: "avx2", 600, [SSSE3 AVX AVX2 BMI2], [];
        $($others)*
    }};
    (blake2s, $then:path, $arguments:tt $($others:tt)*) => { $then! { $arguments
        Ssse3: "ssse3", 400, [SSSE3], [];
        $($others)*
    }};
}

/// Invokes `$driver!(Tier, module, width, "the arguments of tier.s")` for each of a family's tiers.
macro_rules! each_tier {
    ($family:ident, $driver:ident) => {
        $crate::drivers::x86_64::assembly_tiers!($family, each_tier, [$driver]);
    };
    (
        [$driver:ident]
        $($tier:ident: $name:tt, $priority:tt, $features:tt, [$module:ident, $width:tt, $rest:tt];)*
    ) => {
        $($driver!($tier, $module, $width, concat!("width=", $width, ", ", $rest));)*
    };
}

pub(super) use assembly_tiers;
use each_tier;
