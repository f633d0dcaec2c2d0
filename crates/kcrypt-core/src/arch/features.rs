//! The set of CPU features that drivers choose by.

use core::fmt;

/// A set of CPU features. Every constant exists on every architecture.
///
/// ```
/// use kcrypt_core::cpu::Features;
///
/// let needed = Features::AES.union(Features::AVX2);
/// assert_eq!(needed.difference(Features::AES).to_string(), "avx2");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Features(u64);

macro_rules! features {
    ($($(#[$doc:meta])* $constant:ident = $name:literal;)*) => {
        /// The compiler numbers the bits, so that no two features can share one.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($constant),* }

        impl Features {
            $($(#[$doc])* pub const $constant: Self = Self(1 << Bit::$constant as u32);)*

            const NAMES: &[(Self, &str)] = &[$((Self::$constant, $name)),*];
        }
    };
}

features! {
    /// x86 SSSE3.
    SSSE3 = "ssse3";
    /// x86 SSE4.1.
    SSE4_1 = "sse4.1";
    /// x86 SSE4.2, which includes the `crc32` instruction.
    SSE4_2 = "sse4.2";
    /// The AES instructions of x86 or Arm.
    AES = "aes";
    /// x86 carry-less multiplication.
    PCLMULQDQ = "pclmulqdq";
    /// x86 AVX.
    AVX = "avx";
    /// x86 AVX2.
    AVX2 = "avx2";
    /// x86 BMI2.
    BMI2 = "bmi2";
    /// x86 AES on wide vectors.
    VAES = "vaes";
    /// x86 carry-less multiplication on wide vectors.
    VPCLMULQDQ = "vpclmulqdq";
    /// x86 AVX-512 foundation.
    AVX512F = "avx512f";
    /// x86 AVX-512 byte and word instructions.
    AVX512BW = "avx512bw";
    /// x86 AVX-512 on 128- and 256-bit vectors.
    AVX512VL = "avx512vl";
    /// x86 AVX-512 52-bit multiply-add.
    AVX512IFMA = "avx512ifma";
    /// Arm Advanced SIMD.
    NEON = "neon";
    /// Arm 64-bit polynomial multiplication.
    PMULL = "pmull";
    /// Arm CRC32 instructions.
    CRC32 = "crc32";
    /// Not an ability but a hint: this CPU lowers its clock for 512-bit vectors.
    PREFER_YMM = "prefer-ymm";
    /// A hint too: this CPU folds a CRC in 512-bit vectors at least twice as fast as `crc32` runs.
    PREFER_FOLDING = "prefer-folding";
    /// The SHA-1 instructions of x86 or Arm.
    SHA1 = "sha1";
    /// The SHA-256 instructions of x86 or Arm.
    SHA256 = "sha256";
    /// Arm's SHA-512 instructions.
    SHA512 = "sha512";
    /// A hint: this CPU takes two cycles over a vector addition, so one long chain of dependent
    /// operations is faster in general registers.
    PREFER_SCALAR = "prefer-scalar";
}

impl Features {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The features in either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The features in both sets.
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The features in `self` that `other` lacks.
    #[must_use]
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether every feature of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        other.difference(self).is_empty()
    }

    /// Whether the set has no member.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The features take the lowest bits, and leave this many of a word free.
    pub(crate) const SPARE_BITS: u32 = u64::BITS - Self::NAMES.len() as u32;

    pub(crate) fn from_pairs(candidates: &[(Self, bool)]) -> Self {
        let present = candidates.iter().filter(|(_, present)| *present);
        present.fold(Self::NONE, |set, (feature, _)| set.union(*feature))
    }

    pub(crate) const fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Lists the names with commas between them, or prints `none`.
impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present = Self::NAMES.iter().filter(|(one, _)| self.contains(*one));
        f.write_str(present.next().map_or("none", |(_, name)| name))?;
        present.try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Features({self})")
    }
}
