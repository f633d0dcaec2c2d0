//! The short way from a mode to its driver, for a text that needs no walking.

use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::primitives::BLOCK;
use crate::drivers::{Permit, SLICE, Work};

/// [`Buffers::crypt`] in blocks. One flat slice is a plain call, and the walk stays out of line.
#[inline(always)]
pub(super) fn crypt(
    work: &mut Work<'_>,
    mut text: Buffers<'_>,
    mut step: impl FnMut(Permit<'_>, InOut<'_>),
) {
    #[inline(never)]
    fn walk(work: &mut Work<'_>, text: Buffers<'_>, step: impl FnMut(Permit<'_>, InOut<'_>)) {
        text.crypt::<BLOCK>(work, step);
    }

    match text.flat() {
        Some(flat) if flat.len() <= SLICE => step(work.spend(flat.len()), flat),
        _ => walk(work, text, step),
    }
}

/// The same for [`Input::absorb`].
#[inline(always)]
pub(super) fn absorb(
    work: &mut Work<'_>,
    data: Input<'_>,
    mut step: impl FnMut(Permit<'_>, &[u8]),
) {
    #[inline(never)]
    fn walk(work: &mut Work<'_>, data: Input<'_>, step: impl FnMut(Permit<'_>, &[u8])) {
        data.absorb::<BLOCK>(work, step);
    }

    match data.flat() {
        Some(flat) if flat.len() <= SLICE => step(work.spend(flat.len()), flat),
        _ => walk(work, data, step),
    }
}
