//! The short way from a mode to its driver, for a text that needs no walking.

use crate::budget::{Budget, SLICE, SimdToken};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::BLOCK;

/// [`Buffers::crypt`] in blocks. One flat slice is a plain call, and the walk stays out of line.
#[inline(always)]
pub(super) fn crypt(
    budget: &mut Budget<'_>,
    mut text: Buffers<'_>,
    mut step: impl FnMut(SimdToken<'_>, InOut<'_>),
) {
    #[inline(never)]
    fn walk(
        budget: &mut Budget<'_>,
        text: Buffers<'_>,
        step: impl FnMut(SimdToken<'_>, InOut<'_>),
    ) {
        text.crypt::<BLOCK>(budget, step);
    }

    match text.flat() {
        Some(flat) if flat.len() <= SLICE => step(budget.spend(flat.len()), flat),
        _ => walk(budget, text, step),
    }
}

/// The same for [`Input::absorb`].
#[inline(always)]
pub(super) fn absorb(
    budget: &mut Budget<'_>,
    data: Input<'_>,
    mut step: impl FnMut(SimdToken<'_>, &[u8]),
) {
    #[inline(never)]
    fn walk(budget: &mut Budget<'_>, data: Input<'_>, step: impl FnMut(SimdToken<'_>, &[u8])) {
        data.absorb::<BLOCK>(budget, step);
    }

    match data.flat() {
        Some(flat) if flat.len() <= SLICE => step(budget.spend(flat.len()), flat),
        _ => walk(budget, data, step),
    }
}
