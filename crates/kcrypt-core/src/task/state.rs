//! Reading and replacing a saved FPU state.

use core::fmt;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use crate::arch;
use crate::percpu::{FpuState, status};
use crate::platform::{self, HOSTED, without_fpu_trap, without_interrupts};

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

impl FpuState {
    /// Zeroed registers, with default controls.
    pub const fn new() -> Self {
        Self(arch::INITIAL_STATE)
    }

    /// The layout on this machine.
    pub fn format() -> StateFormat {
        let layout = platform::layout();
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
    /// MXCSR_MASK decides for MXCSR; a bare-metal CPU that is offline, or has an
    /// `FpuGuard`, allows only bits 0-5 and 7-15.
    pub fn set_bytes(&mut self, bytes: &[u8]) -> Result<(), InvalidState> {
        let layout = platform::layout();
        if bytes.len() != layout.state_len() {
            return Err(InvalidState::Length);
        }
        if !layout.can_load(bytes, mxcsr_mask) {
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

/// MXCSR_MASK, or zero while this CPU's FPU is not set up. The mask in a saved state is no
/// substitute, since a task can write there.
fn mxcsr_mask() -> u32 {
    /// All CPUs have the same. Zero until it has been read.
    static MASK: AtomicU32 = AtomicU32::new(0);

    without_interrupts(|| {
        let online = platform::cpu()
            .map_or_else(platform::fpu_ready, |cpu| !cpu.status.any(status::OFFLINE));
        // Outside a kernel's own guard, FXSAVE might trap.
        if (!online && !HOSTED) || platform::kernel_guard().is_some() {
            return 0;
        }
        if MASK.load(Relaxed) == 0 {
            // SAFETY: the FPU is set up, its trap is lifted meanwhile, and no register is written.
            let mask = unsafe { without_fpu_trap(|| arch::read_mxcsr_mask()) };
            MASK.store(mask, Relaxed);
        }
        MASK.load(Relaxed)
    })
}
