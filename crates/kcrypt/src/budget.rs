//! Entering the section for a request, and slicing the work done in it.

use core::marker::PhantomData;

use kcrypt_core::cpu::Features;
use kcrypt_core::fpu::{self, Section};

use crate::Error;
use crate::target::{BARE_METAL, inline_unless_bare_metal};

/// The most bytes that a request works on before it lets pending softirqs run.
pub(crate) const SLICE: usize = 16 * 1024;

/// The most stack that a request takes on bare metal, its section included.
const STACK_BOUND: usize = 4096;

/// Proof that a driver may be called: a section is open, or the driver needs none.
#[derive(Clone, Copy)]
pub(crate) struct SimdToken<'s>(PhantomData<&'s Section<'s>>);

/// What a request may spend: work until the next yield, and stack.
pub(crate) struct Budget<'s> {
    /// The section, if this request opened it. A caller who holds one decides when to yield.
    own_section: Option<&'s Section<'s>>,
    since_yield: usize,
}

impl<'s> Budget<'s> {
    /// Runs `request` for a driver that `requires` those features, in the caller's section or a new
    /// one. Nothing else in a request can be refused.
    #[inline(always)]
    pub(crate) fn enter<R>(
        requires: Features,
        held: Option<&Section<'_>>,
        request: impl FnOnce(&mut Budget<'_>) -> R,
    ) -> Result<R, Error> {
        if !BARE_METAL {
            return Self::enter_with(requires, held, request);
        }
        // Passed by value, its captures would be copied into each frame on the way.
        let request = &mut Some(request);
        Self::enter_with(
            requires,
            held,
            #[inline(always)]
            move |budget| request.take().expect("it runs once")(budget),
        )
    }

    #[inline(always)]
    fn enter_with<R>(
        requires: Features,
        held: Option<&Section<'_>>,
        request: impl FnOnce(&mut Budget<'_>) -> R,
    ) -> Result<R, Error> {
        if held.is_some() || requires.is_empty() {
            return Ok(without_own_section(request));
        }
        fpu::with_section(
            #[inline(always)]
            move |section| {
                request(&mut Budget {
                    own_section: Some(&section),
                    since_yield: 0,
                })
            },
        )
        .map_err(Error::SimdUnusable)
    }

    /// Accounts for a driver call on `bytes`, at most [`SLICE`], yielding first if they do not fit.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> SimdToken<'s> {
        debug_assert!(bytes <= SLICE);
        if self.since_yield + bytes > SLICE {
            if let Some(section) = self.own_section {
                section.yield_now();
            }
            self.since_yield = 0;
        }
        self.since_yield += bytes;
        SimdToken(PhantomData)
    }

    /// Whether the section leaves enough stack for scratch that only gains speed.
    #[inline(always)]
    pub(crate) fn has_spare_stack() -> bool {
        !BARE_METAL || fpu::save_area_on_stack() <= STACK_BOUND / 4
    }

    /// Whether it leaves all of it.
    #[inline(always)]
    pub(crate) fn has_whole_stack() -> bool {
        !BARE_METAL || fpu::save_area_on_stack() == 0
    }
}

inline_unless_bare_metal!(
    fn without_own_section<R>(request: impl FnOnce(&mut Budget<'_>) -> R) -> R {
        request(&mut Budget {
            own_section: None,
            since_yield: 0,
        })
    }
);
