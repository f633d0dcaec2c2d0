//! Sections for callers that do floating point.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

use super::{Section, SimdUnusable, with_section};
use crate::arch::{self, FloatInit};
use crate::guard::OnExit;

/// Like [`with_section`], but `f` starts with default rounding and all floating-point exceptions
/// masked, whatever a task has set. The old settings come back afterwards, and during a yield.
///
/// # Errors
/// As for [`with_section`].
#[inline]
pub fn with_float_section<R>(
    init: FloatInit,
    f: impl FnOnce(Section<'_>) -> R,
) -> Result<R, SimdUnusable> {
    with_section(|section| {
        let scope = FloatScope {
            init,
            saved: UnsafeCell::new(MaybeUninit::uninit()),
        };
        scope.reset();
        let _restore = OnExit(|| scope.restore());
        f(section.with_float(&scope))
    })
}

/// It exists only inside a section, and has been reset whenever the section's closure runs.
pub(super) struct FloatScope {
    init: FloatInit,
    saved: UnsafeCell<MaybeUninit<arch::FloatControls>>,
}

impl FloatScope {
    #[inline]
    fn reset(&self) {
        // SAFETY: a section is open, and nothing else refers to `saved`.
        unsafe { arch::reset_float(self.saved.get().cast(), self.init) }
    }

    #[inline]
    fn restore(&self) {
        // SAFETY: a section is open, and `reset` has filled `saved`.
        unsafe { arch::restore_float(self.saved.get().cast(), self.init) }
    }

    /// Brings the old settings back until the result is dropped.
    pub fn suspend(&self) -> impl Sized {
        self.restore();
        OnExit(|| self.reset())
    }
}
