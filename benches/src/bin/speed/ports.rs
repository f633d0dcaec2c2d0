//! What this CPU's execution ports allow, from loops of the instructions that no driver can avoid.
#![allow(unsafe_code)]

use std::arch::{asm, is_x86_feature_detected as detected};

use kcrypt_bench::timer::{Case, case};

/// The bytes that each loop stands for.
pub const LEN: usize = 16384;

/// Runs the lines `$body` `$count` times.
macro_rules! repeat {
    ($count:expr, $($body:expr),+ $(; $($operand:tt)+)?) => {
        asm!(
            ".p2align 6", "2:", $($body,)+ "dec rcx", "jnz 2b",
            $($($operand)+,)? inout("rcx") $count => _, clobber_abi("sysv64"), options(nomem, nostack),
        )
    };
}

/// For each vector of `width` bytes: `AES` rounds and `CLMUL` multiplications, none of which reads
/// another's result. There is none if this CPU lacks them at that width.
pub fn independent<const AES: usize, const CLMUL: usize>(width: usize) -> Option<Case<'static>> {
    macro_rules! mix {
        ($bytes:literal, $round:literal, $multiply:literal) => {
            repeat!(
                LEN / $bytes / 4,
                ".rept 4",
                // The multiplications are spread among the rounds.
                ".rept {clmul}", $multiply, ".rept {between}", $round, ".endr", ".endr",
                ".rept {aes} - {clmul} * {between}", $round, ".endr",
                ".endr";
                aes = const AES, clmul = const CLMUL, between = const AES / if CLMUL > 0 { CLMUL } else { 1 }
            )
        };
    }
    let avx = detected!("avx");
    let wide = detected!("vaes") && detected!("vpclmulqdq");
    let runs = match width {
        16 => detected!("aes") && detected!("pclmulqdq"),
        32 => wide && avx,
        64 => wide && detected!("avx512f"),
        _ => false,
    };
    // SAFETY: `runs` has checked the CPU's features, and only declared registers are written.
    let run = move || unsafe {
        match width {
            64 => mix!(
                64,
                "vaesenc zmm3, zmm0, zmm1",
                "vpclmulqdq zmm2, zmm0, zmm1, 0"
            ),
            32 => mix!(
                32,
                "vaesenc ymm3, ymm0, ymm1",
                "vpclmulqdq ymm2, ymm0, ymm1, 0"
            ),
            _ if avx => mix!(
                16,
                "vaesenc xmm3, xmm0, xmm1",
                "vpclmulqdq xmm2, xmm0, xmm1, 0"
            ),
            _ => mix!(
                16,
                "pxor xmm3, xmm3; aesenc xmm3, xmm1",
                "pxor xmm2, xmm2; pclmulqdq xmm2, xmm1, 0"
            ),
        }
        if avx {
            asm!("vzeroupper", clobber_abi("sysv64"), options(nomem, nostack));
        }
    };
    runs.then(|| case(run))
}

/// For each block, 14 rounds that each wait for the one before.
pub fn chain() -> Option<Case<'static>> {
    // SAFETY: it runs only with AES-NI, and only declared registers are written.
    let run = || unsafe { repeat!(LEN / 16, ".rept 14", "aesenc xmm0, xmm1", ".endr") };
    detected!("aes").then(|| case(run))
}

/// A CRC step for each 8 bytes, none of which waits for another.
pub fn crc_steps() -> Option<Case<'static>> {
    // SAFETY: it runs only with SSE4.2, and only declared registers are written.
    let run = || unsafe {
        repeat!(
            LEN / 8 / 16,
            ".rept 16",
            "xor eax, eax",
            "crc32 rax, rdx",
            ".endr"
        )
    };
    detected!("sse4.2").then(|| case(run))
}
