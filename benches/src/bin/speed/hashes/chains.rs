//! The ceilings of the serial hashes: their round instructions alone, each waiting for the last.
#![allow(unsafe_code)]

use std::arch::asm;

use kcrypt_bench::timer::{Case, case};

use super::work::Work;
use crate::Setting;
use crate::peers::hash::Sha;

/// The blocks in one repetition of a chain.
const BLOCKS: usize = 256;
/// A shorter message overlaps with the next, and so can beat a chain.
const SHORTEST: usize = 4096;

/// A chain of so many of one instruction for each block.
macro_rules! chain {
    ($steps:literal, $instruction:literal) => {
        // SAFETY: the caller has checked that the CPU has it, and the registers are declared.
        case(|| unsafe {
            asm!(
                "2:", concat!(".rept ", $steps), $instruction, ".endr", "dec {left}", "jnz 2b",
                left = inout(reg) BLOCKS => _, out("xmm0") _, out("xmm1") _, out("xmm2") _,
                options(nomem, nostack),
            );
        })
    };
}

/// The chain for a message of `len` bytes, and how much of it the message is worth.
pub fn of(work: Work, len: usize, setting: &Setting) -> Option<(Case<'static>, f64)> {
    let (sha, aes) = (setting.uses_sha_ni(), is_x86_feature_detected!("aes"));
    let padded = (len + 9).div_ceil(64);
    let (chain, blocks) = match work {
        _ if len < SHORTEST => return None,
        Work::Sha(Sha::Sha1) if sha => (chain!(20, "sha1rnds4 xmm1, xmm2, 0"), padded),
        Work::Sha(Sha::Sha256) if sha => (
            chain!(16, "sha256rnds2 xmm1, xmm2; sha256rnds2 xmm2, xmm1"),
            padded,
        ),
        Work::Cmac if aes => (chain!(10, "aesenc xmm1, xmm2"), len.div_ceil(16)),
        _ => return None,
    };
    Some((chain, blocks as f64 / BLOCKS as f64))
}
