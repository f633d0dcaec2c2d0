//! Entering the section for a request, and slicing the work done in it.

use core::marker::PhantomData;

use kcrypt_core::fpu::{self, Section};

use crate::{Driver, Error};

/// The most bytes that a request works on before it lets pending softirqs run.
pub(crate) const SLICE: usize = 16 * 1024;

/// Whether to give up a little speed for stack. On bare metal a request must fit in 4 KiB, and
/// under `SaveOnStack` x86's saved registers take more than half of that.
#[inline(always)]
pub(crate) fn stack_is_short() -> bool {
    cfg!(all(
        target_arch = "x86_64",
        any(target_os = "none", target_os = "uefi")
    )) && fpu::policy() == fpu::Policy::SaveOnStack
}

/// Leave to call a driver: a section is open, or the driver is one that needs none.
#[derive(Clone, Copy)]
pub(crate) struct Permit<'s>(PhantomData<&'s Section<'s>>);

/// A request in progress. Modes get a [`Permit`] by saying how much work it is for.
pub(crate) struct Work<'s> {
    /// The section, if this request opened it. A caller who holds one decides when to yield.
    own_section: Option<&'s Section<'s>>,
    since_yield: usize,
}

impl<'s> Work<'s> {
    /// Runs `request` in the caller's section or a new one. Nothing else in a request can be
    /// refused.
    #[inline(always)]
    pub(crate) fn enter<R>(
        driver: &Driver,
        held: Option<&Section<'_>>,
        request: impl FnOnce(&mut Work<'_>) -> R,
    ) -> Result<R, Error> {
        if held.is_some() || driver.requires().is_empty() {
            return Ok(without_own_section(request));
        }
        fpu::with_section(
            #[inline(always)]
            move |section| {
                request(&mut Work {
                    own_section: Some(&section),
                    since_yield: 0,
                })
            },
        )
        .map_err(Error::SimdUnusable)
    }

    /// Accounts for a call on `bytes`, at most [`SLICE`], yielding first if they do not fit.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> Permit<'s> {
        debug_assert!(bytes <= SLICE);
        if self.since_yield + bytes > SLICE {
            if let Some(section) = self.own_section {
                section.yield_now();
            }
            self.since_yield = 0;
        }
        self.since_yield += bytes;
        Permit(PhantomData)
    }
}

/// On bare metal this stays out of line, or its locals would lie unused above a save area.
#[cfg_attr(any(target_os = "none", target_os = "uefi"), inline(never))]
#[cfg_attr(not(any(target_os = "none", target_os = "uefi")), inline(always))]
fn without_own_section<R>(request: impl FnOnce(&mut Work<'_>) -> R) -> R {
    request(&mut Work {
        own_section: None,
        since_yield: 0,
    })
}
