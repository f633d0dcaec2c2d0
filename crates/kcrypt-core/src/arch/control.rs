//! The controls that turn vector instructions on.

use core::fmt;

/// A control that is not as SIMD needs it. Every variant exists on every architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// x86: CR0.EM is set.
    Cr0Em,
    /// x86: CR4.OSFXSR is clear.
    Cr4Osfxsr,
    /// x86: CR4.OSXSAVE is clear, and the first CPU has AVX on.
    Cr4Osxsave,
    /// x86: XCR0 enables narrower or wider vectors than on the first CPU.
    Xcr0,
    /// AArch64: CPACR_EL1.FPEN traps the current level. With HCR_EL2.E2H that is CPTR_EL2.FPEN.
    CpacrFpen,
    /// AArch64: CPTR_EL2.TFP or CPTR_EL3.TFP, whichever is the current level's, is set.
    CptrTfp,
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cr0Em => "CR0.EM is set",
            Self::Cr4Osfxsr => "CR4.OSFXSR is clear",
            Self::Cr4Osxsave => "CR4.OSXSAVE is clear, and the first CPU has AVX on",
            Self::Xcr0 => "XCR0's AVX and AVX-512 bits differ from the first CPU's",
            Self::CpacrFpen => "CPACR_EL1.FPEN traps vector instructions",
            Self::CptrTfp => "CPTR_ELx.TFP traps vector instructions",
        })
    }
}
