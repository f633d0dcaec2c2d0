//! Batches of short GCM messages.

use super::Gcm;
use crate::budget::Budget;
use crate::drivers::{BLOCK, GCM_LANES, GcmDriver, LaneKey, ShortMessages, room};
use crate::lanes::{Queue, Set};
use crate::modes::{Batch, sized};
use crate::secret::Secret;

/// Fewer do not pay for being picked out. Once that is done, a last group may be smaller.
pub(super) const FEWEST: usize = 6;
const SMALLEST_GROUP: usize = 3;

#[inline(always)]
fn kind(gcm: &Gcm) -> Option<u16> {
    gcm.0.lane_key().map(LaneKey::kind)
}

#[inline(always)]
pub(super) fn run<'k, B: Batch<'k, Key = Gcm>>(
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
) {
    let waiting = queue.band(ShortMessages::TEXT_LENGTHS, FEWEST);
    if waiting.has_at_least(FEWEST) {
        run_short(budget, queue, waiting);
    }
}

#[inline(never)]
fn run_short<'k, B: Batch<'k, Key = Gcm>>(
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
    mut waiting: Set,
) {
    let batch = queue.work;
    let mut tags = Secret::<{ GCM_LANES * BLOCK }>::zeroed();
    let tags: &mut [_; GCM_LANES] = tags.as_chunks_mut().0.try_into().expect("one for each");
    while let Some(leader) = queue.leader(&mut waiting, SMALLEST_GROUP, kind) {
        let (room, is_masked) = (&mut room(), leader.0.masks_short_texts());
        let mut jobs = ShortMessages::new(room, leader.0.lane_key().expect("it has a kind"));
        let group = queue.gather(
            &mut waiting,
            (leader, kind),
            GCM_LANES,
            #[inline(always)]
            |entry| {
                let key = batch.own_key(entry, |gcm| gcm.0.lane_key());
                batch.message(entry).is_some_and(|message| {
                    jobs.try_push(
                        key,
                        sized(message.nonce.bytes()),
                        message.aad,
                        message.text,
                        is_masked,
                    )
                })
            },
        );
        if jobs.len() >= SMALLEST_GROUP {
            let simd = budget.spend(ShortMessages::WORK);
            leader.0.run_short(simd, batch.direction(), jobs, tags);
            queue.finish(
                group,
                #[inline(always)]
                |lane, entry| batch.finish(budget, entry, Some(&tags[lane % GCM_LANES])),
            );
        }
    }
}
