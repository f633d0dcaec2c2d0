//! Batches of the modes whose work is mostly one CBC chain: CBC's encryptions, CCM and CMAC.

use super::{Batch, LaneMessage, Mode};
use crate::budget::{Budget, SLICE};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{AesEncryptDriver, BLOCK, Block, Chains, Direction, LaneKey, room};
use crate::lanes::{self, MOST_LANES, Members, Queue, WINDOW};
use crate::secret::Secret;

/// Where AES starts once a cycle, a pass with two busy lanes takes longer than they would alone.
pub(super) const FEWEST: usize = 3;

/// A mode that runs a chain over the first whole blocks of a text, and does the rest around that.
pub(super) trait SerialMode: Mode {
    /// Whether the chain is a MAC of the plaintext, and not the ciphertext.
    const IS_MAC: bool;
    /// The shortest text that gains from lanes. Its chain has at least a block.
    const SHORTEST: usize;

    fn aes(&self) -> &impl AesEncryptDriver;

    /// The bytes at the start of a text of `len` that the chain covers.
    fn chained_len(len: usize) -> usize;

    /// The text that a MAC's chain reads, once [`Self::before`] has run.
    #[inline(always)]
    fn authenticated(direction: Direction, message: LaneMessage<'_>) -> &[u8] {
        let mut text = message.text;
        if direction == Direction::Decrypt {
            text.forget_source();
        }
        text.into_source()
    }

    /// Does all that comes before them, and sets the chain, which by default is the IV.
    #[inline(always)]
    fn before(
        &self,
        _: &mut Budget<'_>,
        _: Direction,
        message: LaneMessage<'_>,
        chain: &mut Block,
    ) {
        chain.copy_from_slice(message.nonce.bytes());
    }

    /// Does all that comes after, and says whether the chain is then the tag or the next IV.
    #[inline(always)]
    fn after(&self, _: &mut Budget<'_>, _: Direction, _: LaneMessage<'_>, _: &mut Block) -> bool {
        true
    }
}

#[inline(always)]
pub(super) fn run<'k, M: SerialMode, B: Batch<'k, Key = M>>(
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
) {
    let (batch, kind) = (queue.work, |mode: &M| {
        mode.aes().lane_key().map(LaneKey::kind)
    });
    // The CPU overlaps a few short chains by itself.
    for (shortest, fewest) in [(M::SHORTEST, MOST_LANES / 2), (10 * BLOCK, FEWEST)] {
        let mut waiting = queue.band(shortest..=usize::MAX, fewest);
        while let Some(leader) = queue.leader(&mut waiting, fewest, kind) {
            let group = queue.gather(&mut waiting, (leader, kind), WINDOW, |entry| {
                batch.fetch_key(entry);
                batch.message(entry).is_some()
            });
            if group.has_at_least(fewest) {
                run_group(leader, batch, budget, queue.take(group));
            }
        }
    }
}

struct Lane<'e, E> {
    entry: &'e mut E,
    chain: Secret<BLOCK>,
    /// The bytes that the chain has yet to cover.
    left: usize,
}

impl<E> Lane<'_, E> {
    /// The chain, and those bytes.
    #[inline(always)]
    fn rest<'k, M: SerialMode>(
        &mut self,
        batch: impl Batch<'k, Key = M, Entry = E>,
    ) -> (&mut Block, InOut<'_>) {
        let text = batch.admitted(self.entry).text;
        let end = M::chained_len(text.len());
        (&mut self.chain, text.into_range(end - self.left..end))
    }

    /// The same for a MAC, which only reads them.
    #[inline(always)]
    fn rest_of_mac<'k, M: SerialMode>(
        &mut self,
        batch: impl Batch<'k, Key = M, Entry = E>,
    ) -> (&mut Block, &[u8]) {
        let text = M::authenticated(batch.direction(), batch.admitted(self.entry));
        let end = M::chained_len(text.len());
        (&mut self.chain, &text[end - self.left..end])
    }
}

#[inline(never)]
fn run_group<'k, M: SerialMode, B: Batch<'k, Key = M>>(
    leader: &M,
    batch: B,
    budget: &mut Budget<'_>,
    group: Members<'_, B::Entry>,
) {
    let direction = batch.direction();
    let waiting = group.map(|entry| Lane {
        left: M::chained_len(B::text_len(entry)),
        chain: Secret::zeroed(),
        entry,
    });
    lanes::keep_full(
        budget,
        leader.aes().chain_lanes(B::HAS_ONE_KEY),
        waiting,
        |budget, Lane { entry, chain, .. }| {
            let mode = batch.key(entry);
            mode.before(budget, direction, batch.admitted(entry), chain);
        },
        |budget, lanes, busy| {
            let advanced = if busy >= FEWEST {
                advance_together(leader, batch, budget, lanes, busy)
            } else {
                advance_each_to_its_end(batch, budget, lanes)
            };
            for place in lanes {
                let Some(Lane { entry, chain, left }) = place else {
                    continue;
                };
                *left = left.saturating_sub(advanced);
                if *left == 0 {
                    let mode = batch.key(entry);
                    let has_result = mode.after(budget, direction, batch.admitted(entry), chain);
                    batch.finish(budget, entry, has_result.then_some(chain));
                    *place = None;
                }
            }
        },
    );
}

/// Returns how far each chain got.
#[inline(never)]
fn advance_together<'k, M: SerialMode, B: Batch<'k, Key = M>>(
    leader: &M,
    batch: B,
    budget: &mut Budget<'_>,
    lanes: &mut [Option<Lane<'_, B::Entry>>],
    busy: usize,
) -> usize {
    let (room, first_key) = (&mut room(), leader.aes().lane_key().expect("it has a kind"));
    let mut chains = Chains::new(room, first_key, !M::IS_MAC, SLICE / MOST_LANES);
    for lane in lanes.iter_mut().flatten() {
        let key = batch.own_key(lane.entry, |mode| mode.aes().lane_key());
        if M::IS_MAC {
            let (mac, text) = lane.rest_of_mac(batch);
            chains.push_mac(key, mac, text);
        } else {
            let (chain, text) = lane.rest(batch);
            chains.push(key, chain, text);
        }
    }
    let len = chains.len();
    leader.aes().run_chains(budget.spend(busy * len), chains);
    len
}

#[inline(never)]
fn advance_each_to_its_end<'k, M: SerialMode, B: Batch<'k, Key = M>>(
    batch: B,
    budget: &mut Budget<'_>,
    lanes: &mut [Option<Lane<'_, B::Entry>>],
) -> usize {
    for lane in lanes.iter_mut().flatten() {
        let aes = batch.key(lane.entry).aes();
        if M::IS_MAC {
            let (mac, text) = lane.rest_of_mac(batch);
            Input::new(text).walk::<BLOCK>(budget, |simd, blocks| aes.cbc_mac(simd, mac, blocks));
        } else {
            let (chain, text) = lane.rest(batch);
            Buffers::from_flat(text)
                .walk::<BLOCK>(budget, |simd, blocks| aes.cbc_encrypt(simd, chain, blocks));
        }
    }
    usize::MAX
}
