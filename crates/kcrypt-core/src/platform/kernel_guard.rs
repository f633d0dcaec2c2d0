//! A kernel's own FPU guard, in a form that can cross a link-time boundary.

use core::mem::MaybeUninit;

use super::SimdUnusable;

/// How a kernel's [`FpuGuard`](crate::adapter::FpuGuard) lets its caller have the vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FpuAccess {
    /// Through the guard, which would save nothing.
    Free,
    /// Through the guard, which would, or might, first save a task's registers. Work that can do
    /// without SIMD then takes it only for longer inputs.
    TaskRegistersLive,
    /// Without the guard, which is busy or not allowed here: the section saves the registers on
    /// its stack. The kernel promises that they do not trap, that the caller cannot be switched
    /// out, and that whatever interrupts the caller leaves them as it found them.
    SaveOnStack,
}

/// Where a guard's token waits for the section's end.
pub type TokenSlot = MaybeUninit<[*const (); 2]>;

/// The functions of an `FpuGuard`, with the same contracts. A slot is valid for writes.
#[derive(Clone, Copy, Debug)]
pub struct KernelGuard {
    pub access: fn() -> Result<FpuAccess, SimdUnusable>,
    pub begin: unsafe fn(*mut TokenSlot),
    pub end: unsafe fn(*mut TokenSlot),
}
