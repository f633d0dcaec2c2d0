//! The one place that chooses how an AEAD message gets to its driver.

use crate::budget::{Budget, SLICE};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::OneShotDriver;
use crate::modes::{AeadMode, BaseAead, Header};

/// Fastest first.
pub(super) enum Route<'header, 'text> {
    /// One driver call does the AAD, the text and the tag.
    OneShot(Flat<'header, 'text>),
    /// So does this, for a text in segments, which the driver walks or copies together.
    Scattered { aad: &'header [u8], work: usize },
    /// The mode walks the message, with a driver call for each piece.
    Steps,
}

/// A message that [`Route::OneShot`] takes.
pub(super) struct Flat<'header, 'text> {
    pub(super) nonce: &'header [u8],
    pub(super) aad: &'header [u8],
    pub(super) text: InOut<'text>,
}

#[inline(always)]
pub(super) fn choose<'header, 'text, A: BaseAead>(
    base: &A,
    header: &Header<'header>,
    text: &'text mut Buffers<'_>,
) -> Route<'header, 'text> {
    if text.flat().is_some() {
        return one_shot::<A>(header.nonce, header.aad, text.flat())
            .map_or(Route::Steps, Route::OneShot);
    }
    if let Some(aad) = whole_message::<A>(header.nonce, header.aad, text.len())
        && let Some(driver) = base.one_shot_driver()
        && text.len() <= driver.longest_scattered(Budget::has_spare_stack())
        && let Some(segments) = text.work_of_segments()
        && let work @ ..=SLICE = aad.len() + text.len() + segments
    {
        return Route::Scattered { aad, work };
    }
    Route::Steps
}

/// The first test of [`choose`] alone, which is small enough to inline into every packet's path.
#[inline(always)]
pub(super) fn one_shot<'header, 'text, A: AeadMode>(
    nonce: &'header [u8],
    aad: &Input<'header>,
    text: Option<InOut<'text>>,
) -> Option<Flat<'header, 'text>> {
    let text = text?;
    let aad = whole_message::<A>(nonce, aad, text.len())?;
    Some(Flat { nonce, aad, text })
}

/// The AAD, if a driver could do the whole message in one call and without a yield.
#[inline(always)]
fn whole_message<'header, A: AeadMode>(
    nonce: &[u8],
    aad: &Input<'header>,
    text_len: usize,
) -> Option<&'header [u8]> {
    let aad = aad.flat()?;
    let fits = nonce.len() == A::NONCE_LEN && aad.len().saturating_add(text_len) <= SLICE;
    (fits && A::Base::HAS_ONE_SHOT).then_some(aad)
}
