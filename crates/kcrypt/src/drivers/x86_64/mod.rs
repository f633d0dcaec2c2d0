//! x86-64 drivers, in assembly.

pub(super) mod aes;
pub(super) mod chacha;
pub(super) mod crc32c;
pub(super) mod gcm;
pub(super) mod polyval;
pub(super) mod xts;

use kcrypt_core::cpu::Features;

use super::Tier;

/// Legacy SSE encodings only, so that it runs where there is no AVX.
const AESNI: Tier = Tier {
    name: "aesni",
    priority: 400,
    requires: Features::AES
        .union(Features::PCLMULQDQ)
        .union(Features::SSSE3)
        .union(Features::SSE4_1),
};

const VAES_AVX2: Tier = Tier {
    name: "vaes-avx2",
    priority: 600,
    requires: AESNI
        .requires
        .union(Features::AVX)
        .union(Features::AVX2)
        .union(Features::VAES)
        .union(Features::VPCLMULQDQ),
};

const VAES_AVX512: Tier = Tier {
    name: "vaes-avx512",
    priority: 800,
    requires: VAES_AVX2
        .requires
        .union(Features::AVX512F)
        .union(Features::AVX512BW)
        .union(Features::AVX512VL)
        .union(Features::BMI2),
};
