//! A whole FPU state in memory.

use core::fmt;

use crate::{arch, cpu::Profile};

/// How this machine lays an [`FpuState`] out, for a kernel that stores registers itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateFormat {
    /// The length in bytes. The state is aligned to 64.
    pub len: usize,
    /// On x86-64, the mask for XSAVE in its standard form; `None` where the format is FXSAVE's.
    /// On AArch64 it is `None`, and the state is q0 to q31, FPCR and FPSR.
    pub xsave_mask: Option<u64>,
}

/// Bytes that the CPU would refuse to load as an FPU state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InvalidState {
    /// The length is not that of [`FpuState::format`].
    Length,
    /// A reserved bit is set in MXCSR or the XSAVE header.
    ReservedBits,
}

impl fmt::Display for InvalidState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length => write!(f, "an FPU state is {} bytes long", FpuState::format().len),
            Self::ReservedBits => f.write_str("the FPU state has reserved bits set"),
        }
    }
}

impl core::error::Error for InvalidState {}

/// The contents of all FPU and vector registers. It can always be loaded without a fault.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct FpuState([u8; arch::STATE_CAPACITY]);

impl FpuState {
    /// Zeroed registers, with default controls.
    pub const fn new() -> Self {
        Self(arch::INITIAL_STATE)
    }

    /// The layout on this machine.
    pub fn format() -> StateFormat {
        let layout = Profile::get().layout();
        StateFormat {
            len: layout.state_len(),
            xsave_mask: layout.xsave_mask(),
        }
    }

    /// The state, as the save instruction wrote it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..Self::format().len]
    }

    /// Replaces the state with untrusted `bytes`, such as a copy of a signal frame.
    ///
    /// # Errors
    /// If the CPU would refuse them. The state is then unchanged. On x86-64 the CPU's own
    /// MXCSR_MASK decides for MXCSR; a bare-metal CPU that is offline allows only bits 0-5 and 7-15.
    pub fn set_bytes(&mut self, bytes: &[u8]) -> Result<(), InvalidState> {
        let layout = Profile::get().layout();
        if bytes.len() != layout.state_len() {
            return Err(InvalidState::Length);
        }
        if !layout.can_load(bytes) {
            return Err(InvalidState::ReservedBits);
        }
        self.0[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

impl Default for FpuState {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for FpuState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FpuState").finish_non_exhaustive()
    }
}
