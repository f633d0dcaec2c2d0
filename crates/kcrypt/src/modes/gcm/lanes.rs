//! Batches of short GCM messages.

use super::Gcm;
use crate::budget::Budget;
use crate::buffers::InOut;
use crate::drivers::{BLOCK, GCM_LANES, GcmDriver, ShortMessages};
use crate::lanes::{self, Class};
use crate::modes::{LaneMessage, Shared, sized};
use crate::secret::Secret;

const FEWEST: u8 = 4;

#[inline(always)]
pub(super) fn class(gcm: &Gcm, aad: &[u8], text: &InOut<'_>) -> Class {
    let Some(key) = gcm.0.lane_key() else {
        return Class::ALONE;
    };
    let suits = ShortMessages::takes(aad, text) & gcm.0.suits_lanes(aad, text);
    Class::new(key.kind(), 0, FEWEST).only_if(suits)
}

#[inline(never)]
pub(super) fn run<'k>(
    budget: &mut Budget<'_>,
    shared: Shared,
    messages: impl Iterator<Item = impl LaneMessage<'k, Gcm>>,
) {
    let mut messages = messages.peekable();
    let Some(first) = messages.peek() else { return };
    let driver = &first.key().0;
    let first_key = driver.lane_key().expect("its class has one");
    let mut tags = Secret::<{ GCM_LANES * BLOCK }>::zeroed();
    let tags = tags.as_chunks_mut().0.as_mut_array().expect("one for each");
    lanes::keep_full(
        budget,
        GCM_LANES,
        messages,
        |_, _| (),
        |budget, lanes, _| {
            let mut jobs = ShortMessages::like(first_key);
            for message in lanes.iter_mut().flatten() {
                let key = match shared.has_one_key {
                    true => first_key,
                    false => message.key().0.lane_key().expect("its class has one"),
                };
                let nonce = message.with_nonce(|nonce| *sized(nonce));
                let (aad, text) = message.payload();
                jobs.push(key, &nonce, aad, text);
            }
            let simd = budget.spend(ShortMessages::WORK);
            driver.run_short(simd, shared.direction, &mut jobs, tags);
            for (mut message, tag) in lanes.iter_mut().filter_map(Option::take).zip(&*tags) {
                message.finish(budget, Some(tag));
            }
        },
    );
}
