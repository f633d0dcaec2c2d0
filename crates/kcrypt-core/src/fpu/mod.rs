//! The FPU section, inside which vector registers may be used.

use core::{fmt, marker::PhantomData};

/// Proof that a section is open.
#[derive(Debug)]
pub struct Section<'a>(PhantomData<(&'a (), *mut ())>);

impl Section<'_> {
    /// Lets pending softirqs run. Vector registers do not survive it.
    #[inline]
    pub fn yield_now(&self) {}
}

/// Why SIMD cannot be used just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdUnusable {
    /// The CPU has not been brought up.
    Offline,
}

impl fmt::Display for SimdUnusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SIMD is unusable: this CPU is offline")
    }
}

impl core::error::Error for SimdUnusable {}

/// What opening a section would cost just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryCost {
    /// The section would be refused.
    Unusable,
    /// No register would be saved.
    Free,
    /// The vector registers would be saved with plain moves.
    Moves,
    /// A task's or an interrupted section's whole state would be saved.
    FullSave,
}

const HOSTED: bool = cfg!(not(any(target_os = "none", target_os = "uefi")));

/// Runs `f` inside a section.
///
/// # Errors
/// If SIMD is unusable in this context.
#[inline]
pub fn with_section<R>(f: impl FnOnce(Section<'_>) -> R) -> Result<R, SimdUnusable> {
    if simd_usable() {
        Ok(f(Section(PhantomData)))
    } else {
        Err(SimdUnusable::Offline)
    }
}

/// Whether [`with_section`] would succeed.
#[inline]
pub fn simd_usable() -> bool {
    HOSTED
}

/// What [`with_section`] would cost.
#[inline]
pub fn entry_cost() -> EntryCost {
    if simd_usable() {
        EntryCost::Free
    } else {
        EntryCost::Unusable
    }
}
