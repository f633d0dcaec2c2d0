//! x86 feature detection as a pure function of CPUID and XCR0.

use super::Features;

/// XCR0 bits for the xmm registers and the upper halves of the ymm registers.
pub(crate) const XCR0_YMM: u64 = 0b110;
/// The same, with the mask registers, the upper halves of zmm0-15, and zmm16-31.
pub(crate) const XCR0_ZMM: u64 = XCR0_YMM | 0b1110_0000;

const LEAF1_XSAVE: u32 = 26;
const LEAF1_OSXSAVE: u32 = 27;

/// Intel family 6 models that lower their clock for zmm: Skylake-X with Cascade and Cooper Lake,
/// Ice Lake in its five forms, and Tiger Lake.
const SLOW_ZMM_MODELS: [u32; 8] = [0x55, 0x6a, 0x6c, 0x7d, 0x7e, 0x9d, 0x8c, 0x8d];

/// The CPUID and XCR0 values that decide which x86 features can be used.
///
/// A confidential guest, which must not trust the `cpuid` instruction, makes it from its validated
/// CPUID page with [`from_leaves`](Self::from_leaves).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cpuid {
    /// The vendor string of leaf 0, such as `GenuineIntel`.
    pub vendor: [u8; 12],
    /// Leaf 1, EAX: family and model.
    pub leaf1_eax: u32,
    /// Leaf 1, ECX.
    pub leaf1_ecx: u32,
    /// Leaf 7 subleaf 0, EBX, or zero if there is no such leaf.
    pub leaf7_ebx: u32,
    /// Leaf 7 subleaf 0, ECX, or zero if there is no such leaf.
    pub leaf7_ecx: u32,
    /// Leaf 13 subleaf 0, EAX: what XCR0 can enable. Zero without XSAVE.
    pub leaf13_0_eax: u32,
    /// Leaf 13 subleaf 1, EAX: the forms of XSAVE. Zero without OSXSAVE.
    pub leaf13_1_eax: u32,
    /// Where the vector state ends in an XSAVE area: the highest EBX + EAX of those of leaf 13's
    /// subleaves 2, 5, 6 and 7 that XCR0 enables.
    pub vector_state_end: u32,
    /// XCR0. It is ignored unless leaf 1 reports OSXSAVE.
    pub xcr0: u64,
    /// Leaf 0x8000_0008, EBX, or zero if there is no such leaf. Zero is always safe.
    pub leaf8000_0008_ebx: u32,
}

impl Cpuid {
    /// Reads the values from this CPU. Under Miri they are all zero.
    #[cfg(target_arch = "x86_64")]
    pub fn read() -> Self {
        #[cfg(not(miri))]
        {
            let [_, _, leaf1_ecx, _] = execute_cpuid(1, 0);
            // SAFETY: OSXSAVE says that XGETBV is enabled.
            let xcr0 = bit(leaf1_ecx, LEAF1_OSXSAVE).then(|| unsafe { read_xcr0() });
            Self::from_leaves(execute_cpuid, xcr0.unwrap_or(0))
        }
        #[cfg(miri)]
        Self::default()
    }

    /// This CPU's values on x86-64, and zeros elsewhere.
    pub(crate) fn native() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self::read();
        #[cfg(not(target_arch = "x86_64"))]
        Self::default()
    }

    /// Picks the values out of `leaves`, which gives EAX, EBX, ECX and EDX for a leaf and a subleaf.
    ///
    /// `xcr0` is zero if CR4.OSXSAVE is clear. It overrides leaf 1's copy of that bit, which a
    /// table cannot keep up to date.
    pub fn from_leaves(leaves: impl Fn(u32, u32) -> [u32; 4], xcr0: u64) -> Self {
        let [last_leaf, vendor_start, vendor_end, vendor_middle] = leaves(0, 0);
        let [leaf1_eax, _, leaf1_ecx, _] = leaves(1, 0);
        let mut values = Self {
            leaf1_eax,
            leaf1_ecx: leaf1_ecx & !(1 << LEAF1_OSXSAVE) | u32::from(xcr0 != 0) << LEAF1_OSXSAVE,
            xcr0,
            ..Self::default()
        };
        let vendor = [vendor_start, vendor_middle, vendor_end].map(u32::to_le_bytes);
        values.vendor.copy_from_slice(vendor.as_flattened());
        if last_leaf >= 7 {
            [_, values.leaf7_ebx, values.leaf7_ecx, _] = leaves(7, 0);
        }
        if leaves(0x8000_0000, 0)[0] >= 0x8000_0008 {
            [_, values.leaf8000_0008_ebx, ..] = leaves(0x8000_0008, 0);
        }
        if last_leaf >= 13 && bit(leaf1_ecx, LEAF1_XSAVE) {
            [values.leaf13_0_eax, ..] = leaves(13, 0);
        }
        if xcr0 != 0 {
            [values.leaf13_1_eax, ..] = leaves(13, 1);
        }
        for component in [2, 5, 6, 7] {
            if xcr0 >> component & 1 != 0 {
                let [size, offset, ..] = leaves(13, component);
                values.vector_state_end = values.vector_state_end.max(offset.saturating_add(size));
            }
        }
        values
    }

    /// The features that these values allow: those that the CPU has, whose registers the
    /// operating system has turned on, and whose prerequisites are there too.
    pub fn features(&self) -> Features {
        let (leaf1, leaf7b, leaf7c) = (self.leaf1_ecx, self.leaf7_ebx, self.leaf7_ecx);
        let enabled = |state: u64| self.enabled_state() & state == state;
        let (aes, clmul) = (bit(leaf1, 25), bit(leaf1, 1));
        let avx = bit(leaf1, 28) && enabled(XCR0_YMM);
        let avx2 = avx && bit(leaf7b, 5);
        let avx512 = avx2 && bit(leaf7b, 16) && enabled(XCR0_ZMM);
        Features::from_pairs(&[
            (Features::SSSE3, bit(leaf1, 9)),
            (Features::SSE4_1, bit(leaf1, 19)),
            (Features::SSE4_2, bit(leaf1, 20)),
            (Features::AES, aes),
            (Features::PCLMULQDQ, clmul),
            (Features::AVX, avx),
            (Features::AVX2, avx2),
            (Features::BMI2, bit(leaf7b, 8)),
            (Features::SHA1.union(Features::SHA256), bit(leaf7b, 29)),
            (Features::VAES, avx && aes && bit(leaf7c, 9)),
            (Features::VPCLMULQDQ, avx && clmul && bit(leaf7c, 10)),
            (Features::AVX512F, avx512),
            (Features::AVX512BW, avx512 && bit(leaf7b, 30)),
            (Features::AVX512VL, avx512 && bit(leaf7b, 31)),
            (Features::AVX512IFMA, avx512 && bit(leaf7b, 21)),
            (Features::PREFER_YMM, avx512 && self.slows_down_for_zmm()),
            (
                Features::PREFER_FOLDING,
                avx512 && bit(leaf7c, 10) && self.has_one_crc32_unit(),
            ),
            (Features::PREFER_SCALAR, self.has_slow_vector_additions()),
        ])
    }

    /// XCR0, or zero where XSAVE is off.
    pub(crate) fn enabled_state(&self) -> u64 {
        if bit(self.leaf1_ecx, LEAF1_OSXSAVE) {
            self.xcr0
        } else {
            0
        }
    }

    /// AMD CPUs without `XSaveErPtr` restore the x87 pointers only along with a pending exception.
    /// An unknown vendor is taken to do the same.
    #[allow(dead_code, reason = "only x86-64 has a state to restore")]
    pub(crate) fn restores_x87_pointers(&self) -> bool {
        const XSAVE_ER_PTR: u32 = 2;
        &self.vendor == b"GenuineIntel" || bit(self.leaf8000_0008_ebx, XSAVE_ER_PTR)
    }

    /// Intel's cores and Zen 4 start one `crc32` a cycle, and Zen 5 three.
    fn has_one_crc32_unit(&self) -> bool {
        matches!(
            (&self.vendor, self.family()),
            (b"GenuineIntel", _) | (b"AuthenticAMD", 0x19)
        )
    }

    /// Zen 5, and Bulldozer to Excavator.
    fn has_slow_vector_additions(&self) -> bool {
        &self.vendor == b"AuthenticAMD" && matches!(self.family(), 0x15 | 0x1a)
    }

    fn family(&self) -> u32 {
        (self.leaf1_eax >> 8 & 0xf) + (self.leaf1_eax >> 20 & 0xff)
    }

    fn slows_down_for_zmm(&self) -> bool {
        let family = self.leaf1_eax >> 8 & 0xf;
        let model = (self.leaf1_eax >> 12 & 0xf0) | (self.leaf1_eax >> 4 & 0xf);
        &self.vendor == b"GenuineIntel" && family == 6 && SLOW_ZMM_MODELS.contains(&model)
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
fn execute_cpuid(leaf: u32, subleaf: u32) -> [u32; 4] {
    #[allow(unused_unsafe, reason = "older compilers need it")]
    // SAFETY: every x86-64 CPU has the instruction.
    let result = unsafe { core::arch::x86_64::__cpuid_count(leaf, subleaf) };
    [result.eax, result.ebx, result.ecx, result.edx]
}

/// # Safety
/// CR4.OSXSAVE is set.
#[cfg(all(target_arch = "x86_64", not(miri)))]
#[inline]
pub(crate) unsafe fn read_xcr0() -> u64 {
    let (low, high): (u32, u32);
    // SAFETY: the caller's promise, and register 0 always exists.
    unsafe {
        core::arch::asm!("xgetbv", in("ecx") 0, out("eax") low, out("edx") high,
            options(nomem, nostack, preserves_flags));
    }
    u64::from(high) << 32 | u64::from(low)
}

fn bit(register: u32, index: u32) -> bool {
    register >> index & 1 != 0
}
