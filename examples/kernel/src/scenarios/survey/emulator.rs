//! What the emulator gets wrong. Bochs 2.7 reverses the words of `sha1rnds4`'s result.

use core::arch::asm;

use kcrypt::{Driver, Features};

/// Whether the driver's results mean nothing here. Its stack and its registers still do.
pub fn miscomputes(driver: &Driver) -> bool {
    let features = match driver.algorithm() {
        "sha1" | "hmac(sha1)" => driver.requires(),
        // These take the best hash that the CPU has.
        name if name.contains("sha1") && !driver.requires().is_empty() => {
            kcrypt_core::cpu::features()
        }
        _ => Features::NONE,
    };
    features.contains(Features::SHA1) && driver.is_available() && !has_sound_sha1()
}

fn has_sound_sha1() -> bool {
    /// What real CPUs leave in the low half, from zeros.
    const EXPECTED: u64 = 0x2ab4_6b31_56a0_9e66;
    let low_half = kcrypt::with_section(|_| {
        let low_half: u64;
        // SAFETY: the CPU has the instruction, and the section makes xmm0 ours.
        unsafe {
            asm!("pxor xmm0, xmm0", "sha1rnds4 xmm0, xmm0, 0", "movq {}, xmm0", out(reg) low_half);
        }
        low_half
    });
    low_half.expect("a task may open a section") == EXPECTED
}
