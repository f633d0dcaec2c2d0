//! Batches of the modes whose work is mostly one CBC chain: CBC and CTS encryption, and CCM.

use super::{LaneMessage, Mode, Shared};
use crate::budget::{Budget, SLICE};
use crate::buffers::{Buffers, InOut};
use crate::drivers::{AesEncryptDriver, BLOCK, Block, Chains, Direction};
use crate::lanes::{self, Class, MOST_LANES};
use crate::secret::Secret;

/// Where AES starts once a cycle, a pass with two busy lanes takes longer than they would alone.
const FEWEST: u8 = 3;

/// A mode that runs a chain over the first whole blocks of a text, and does the rest around that.
pub(super) trait SerialMode: Mode {
    /// Whether the chain is a MAC of the plaintext, and not the ciphertext.
    const IS_MAC: bool;

    fn aes(&self) -> &impl AesEncryptDriver;

    /// The bytes at the start of a text of `len` that the chain covers.
    fn chained_len(len: usize) -> usize;

    /// Does all that comes before them, and sets the chain, which is zero. By default it is the IV.
    #[inline(always)]
    fn before<'k>(
        _budget: &mut Budget<'_>,
        _direction: Direction,
        message: &mut impl LaneMessage<'k, Self>,
        chain: &mut Block,
    ) {
        message.with_nonce(|iv| chain.copy_from_slice(iv));
    }

    /// Does all that comes after, and finishes the message.
    fn after<'k>(
        budget: &mut Budget<'_>,
        direction: Direction,
        message: &mut impl LaneMessage<'k, Self>,
        chain: &mut Block,
    );
}

/// A shorter chain overlaps its neighbours by itself.
#[inline(always)]
pub(super) fn class<M: SerialMode>(mode: &M, text: &InOut<'_>) -> Class {
    let class = mode.aes().lane_key();
    let class = class.map_or(Class::ALONE, |key| Class::new(key.kind(), 0, FEWEST));
    class.only_if(M::chained_len(text.len()) >= 2 * BLOCK)
}

struct Lane<T> {
    message: T,
    chain: Secret<BLOCK>,
    /// The bytes that the chain has yet to cover.
    left: usize,
}

impl<T> Lane<T> {
    /// The chain, and those bytes.
    #[inline(always)]
    fn rest<'k, M: SerialMode>(&mut self, direction: Direction) -> (&mut Block, InOut<'_>)
    where
        T: LaneMessage<'k, M>,
    {
        let (_, mut text) = self.message.payload();
        if M::IS_MAC && direction == Direction::Decrypt {
            text.forget_source();
        }
        let end = M::chained_len(text.len());
        (&mut self.chain, text.into_range(end - self.left..end))
    }
}

#[inline(never)]
pub(super) fn run<'k, M: SerialMode>(
    budget: &mut Budget<'_>,
    shared: Shared,
    messages: impl Iterator<Item = impl LaneMessage<'k, M>>,
) {
    let (direction, mut messages) = (shared.direction, messages.peekable());
    let Some(first) = messages.peek() else { return };
    let aes = first.key().aes();
    let waiting = messages.map(|message| Lane {
        message,
        chain: Secret::zeroed(),
        left: 0,
    });
    lanes::keep_full(
        budget,
        aes.chain_lanes(shared.has_one_key),
        waiting,
        |budget, lane| {
            lane.left = M::chained_len(lane.message.payload().1.len());
            M::before(budget, direction, &mut lane.message, &mut lane.chain);
        },
        |budget, lanes, busy| {
            let advanced = if busy >= FEWEST.into() {
                advance_together(aes, budget, direction, lanes, busy)
            } else {
                advance_each_to_its_end(budget, direction, lanes)
            };
            for place in lanes {
                let Some(lane) = place else { continue };
                lane.left = lane.left.saturating_sub(advanced);
                if lane.left == 0 {
                    M::after(budget, direction, &mut lane.message, &mut lane.chain);
                    *place = None;
                }
            }
        },
    );
}

/// Returns how far each chain got.
#[inline(always)]
fn advance_together<'k, M: SerialMode>(
    aes: &impl AesEncryptDriver,
    budget: &mut Budget<'_>,
    direction: Direction,
    lanes: &mut [Option<Lane<impl LaneMessage<'k, M>>>],
    busy: usize,
) -> usize {
    let mut chains = Chains::new(aes.lane_key().expect("its class has one"), !M::IS_MAC);
    chains.limit_to(SLICE / MOST_LANES * if busy <= MOST_LANES / 2 { 2 } else { 1 });
    for lane in lanes.iter_mut().flatten() {
        let key = lane.message.key().aes().lane_key();
        let (chain, text) = lane.rest(direction);
        chains.push(key.expect("its class has one"), chain, text);
    }
    aes.run_chains(budget.spend(busy * chains.len()), &mut chains);
    chains.len()
}

#[inline(never)]
fn advance_each_to_its_end<'k, M: SerialMode>(
    budget: &mut Budget<'_>,
    direction: Direction,
    lanes: &mut [Option<Lane<impl LaneMessage<'k, M>>>],
) -> usize {
    for lane in lanes.iter_mut().flatten() {
        let aes = lane.message.key().aes();
        let (chain, text) = lane.rest(direction);
        Buffers::from_flat(text).walk::<BLOCK>(budget, |simd, blocks| match M::IS_MAC {
            true => aes.cbc_mac(simd, chain, blocks.source()),
            false => aes.cbc_encrypt(simd, chain, blocks),
        });
    }
    usize::MAX
}
