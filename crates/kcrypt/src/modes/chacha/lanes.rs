//! Batches of ChaCha20 and ChaCha20-Poly1305.
//!
//! The cipher's lanes hold blocks and not messages, so unequal lengths leave none idle. The hash's
//! hold whole messages, which is why those are sorted into bands of length.

use core::ops::RangeInclusive;

use super::{ChaCha, ChaChaPoly};
use crate::budget::{Budget, SLICE};
use crate::buffers::InOut;
use crate::drivers::{
    Block, CHACHA_BLOCK, ChaChaDriver, ChaChaKey, Direction, Hashes, KeyThenTag, KeystreamBlocks,
    LaneKey, POLY_LANES, chacha_iv, room,
};
use crate::lanes::{MOST_LANES, Queue, Set};
use crate::modes::{Batch, sized};
use crate::secret::Secret;
use crate::target::BARE_METAL;

pub(super) const FEWEST: usize = 3;

/// The most AEAD messages that run together. Each has its Poly1305 key on the stack.
const GROUP: usize = if BARE_METAL { POLY_LANES } else { MOST_LANES };

/// The texts whose blocks may go through the lanes, if the driver's are wide enough.
const SHORT: RangeInclusive<usize> = 0..=4 * CHACHA_BLOCK;

/// The hashes that run together must fit in a slice.
const LONGEST_AAD: usize = 64;
const LONGEST_TEXT: usize = SLICE / POLY_LANES - LONGEST_AAD;

/// Each band of lengths, and the fewest messages in it that gain. All but the first need lanes for
/// the hash: without them, a message does better to hash between its own rounds.
const BANDS: [(RangeInclusive<usize>, usize); 3] = [
    (SHORT, FEWEST),
    (*SHORT.end() + 1..=768, 6),
    (769..=LONGEST_TEXT, 6),
];

#[inline(always)]
fn lane_key(key: &ChaChaKey) -> LaneKey<'_, ChaChaKey> {
    key.lane_key().expect("it has a kind")
}

#[inline(never)]
pub(super) fn run_ciphers<'k, B: Batch<'k, Key = ChaCha>>(
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
) {
    let (batch, mut waiting) = (queue.work, queue.band(1..=*SHORT.end(), FEWEST));
    let kind = |chacha: &ChaCha| chacha.0.lane_key().map(LaneKey::kind);
    while let Some(leader) = queue.leader(&mut waiting, FEWEST, kind) {
        let (room, longest) = (&mut room(), leader.0.longest_in_blocks());
        let mut blocks = KeystreamBlocks::new(room, lane_key(&leader.0));
        let group = queue.gather(&mut waiting, (leader, kind), MOST_LANES, |entry| {
            let key = batch.own_key(entry, |chacha| chacha.0.lane_key());
            let Some(message) = batch.message(entry).filter(|it| it.text.len() <= longest) else {
                return false;
            };
            let iv = sized(message.nonce.bytes());
            blocks.xor(&leader.0, budget, key, iv, message.text);
            true
        });
        blocks.flush(&leader.0, budget);
        queue.finish(group, |_, entry| batch.finish(budget, entry, None));
    }
}

impl ChaCha {
    /// Writes the start of each IV's block of keystream. No counter can run out.
    #[inline]
    pub(crate) fn start_each<const N: usize>(
        &self,
        budget: &mut Budget<'_>,
        ivs: &[Block],
        starts: &mut [[u8; N]],
    ) {
        let texts = starts.iter_mut().map(|start| InOut::block(&[0; N], start));
        let pairs = ivs.iter().zip(texts);
        if self.0.lane_key().is_some() && ivs.len() > 1 && Budget::has_spare_stack() {
            xor_in_lanes(&self.0, budget, pairs);
        } else {
            pairs.for_each(|(iv, text)| self.0.xor(budget.spend(CHACHA_BLOCK), iv, text));
        }
    }
}

#[inline(never)]
fn xor_in_lanes<'a>(
    key: &'a ChaChaKey,
    budget: &mut Budget<'_>,
    pairs: impl Iterator<Item = (&'a Block, InOut<'a>)>,
) {
    let room = &mut room();
    let mut blocks = KeystreamBlocks::new(room, lane_key(key));
    for (iv, text) in pairs {
        blocks.xor(key, budget, None, iv, text);
    }
    blocks.flush(key, budget);
}

#[inline(always)]
pub(super) fn run_aeads<'k, B: Batch<'k, Key = ChaChaPoly>>(
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
) {
    let batch = queue.work;
    for (lengths, fewest) in BANDS {
        let (is_short, mut waiting) = (lengths == SHORT, queue.band(lengths, fewest));
        let kind = |aead: &ChaChaPoly| {
            let key = aead.0.lane_key();
            key.filter(|_| is_short || aead.0.hashes_in_lanes())
                .map(LaneKey::kind)
        };
        while let Some(leader) = queue.leader(&mut waiting, fewest, kind) {
            let longest = match leader.0.hashes_in_lanes() {
                true => LONGEST_TEXT,
                false => leader.0.longest_in_blocks(),
            };
            let group = queue.gather(&mut waiting, (leader, kind), GROUP, |entry| {
                let message = batch.message(entry);
                message.is_some_and(|it| it.aad.len() <= LONGEST_AAD && it.text.len() <= longest)
            });
            if group.has_at_least(fewest) {
                run_group(&leader.0, budget, queue, group);
            }
        }
    }
}

#[inline(never)]
fn run_group<'k, B: Batch<'k, Key = ChaChaPoly>>(
    driver: &ChaChaKey,
    budget: &mut Budget<'_>,
    queue: &mut Queue<'_, B, B::Entry>,
    group: Set,
) {
    let (batch, seals) = (queue.work, queue.work.direction() == Direction::Encrypt);
    let mut secrets = Secret::<{ GROUP * size_of::<KeyThenTag>() }>::zeroed();
    let (secrets, _) = secrets.as_chunks_mut();
    apply_keystreams(driver, batch, budget, queue.take(group), secrets, seals);
    make_tags(driver, batch, budget, queue.take(group), secrets);
    if !seals {
        apply_keystreams(driver, batch, budget, queue.take(group), &mut [], true);
    }
    queue.finish(group, |lane, entry| {
        batch.finish(budget, entry, secrets[lane].first_chunk())
    });
}

/// Writes each message's Poly1305 key, as far as there are `keys`, and `with_texts` XORs the later
/// blocks into its text.
#[inline(never)]
fn apply_keystreams<'k, 'e, B: Batch<'k, Key = ChaChaPoly, Entry: 'e>>(
    driver: &ChaChaKey,
    batch: B,
    budget: &mut Budget<'_>,
    entries: impl Iterator<Item = &'e mut B::Entry>,
    keys: &mut [KeyThenTag],
    with_texts: bool,
) {
    let (room, mut keys) = (&mut room(), keys.iter_mut());
    let mut blocks = KeystreamBlocks::new(room, lane_key(driver));
    let longest = driver.longest_in_blocks();
    for entry in entries {
        let key = batch.own_key(entry, |aead| aead.0.lane_key());
        let (own, message) = (&batch.key(entry).0, batch.admitted(entry));
        let (nonce, text) = (sized(message.nonce.bytes()), message.text);
        let is_long = with_texts && text.len() > longest;
        match keys.next() {
            Some(poly_key) if is_long => {
                own.start_sealing(budget.spend(text.len()), nonce, text, poly_key);
                continue;
            }
            Some(poly_key) => {
                let poly_key = InOut::block(&[0; size_of::<KeyThenTag>()], poly_key);
                blocks.xor(driver, budget, key, &chacha_iv(0, nonce), poly_key);
            }
            None => {}
        }
        if is_long {
            own.xor(budget.spend(text.len()), &chacha_iv(1, nonce), text);
        } else if with_texts {
            blocks.xor(driver, budget, key, &chacha_iv(1, nonce), text);
        }
    }
    blocks.flush(driver, budget);
}

#[inline(never)]
fn make_tags<'k, 'e, B: Batch<'k, Key = ChaChaPoly, Entry: 'e>>(
    driver: &ChaChaKey,
    batch: B,
    budget: &mut Budget<'_>,
    mut entries: impl Iterator<Item = &'e mut B::Entry>,
    keys: &mut [KeyThenTag],
) {
    for keys in keys.as_chunks_mut().0 {
        let (mut hashes, mut work) = (Hashes::new(), 0);
        for entry in entries.by_ref().take(POLY_LANES) {
            let mut message = batch.admitted(entry);
            if batch.direction() == Direction::Encrypt {
                message.text.forget_source();
            }
            work += message.aad.len() + message.text.len();
            hashes.push(message.aad, message.text.into_source());
        }
        driver.make_tags(budget.spend(work), &mut hashes, keys);
    }
}
