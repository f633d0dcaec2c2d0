//! Batches of ChaCha20 and ChaCha20-Poly1305.
//!
//! The cipher's lanes hold blocks and not messages, so unequal lengths leave none idle. The hash's
//! hold whole messages, which is why those are sorted into bands of length.

use super::{ChaCha, ChaChaPoly};
use crate::budget::{Budget, SLICE};
use crate::buffers::InOut;
use crate::drivers::{
    Block, ChaChaDriver, ChaChaKey, Direction, Hashes, KeyThenTag, KeystreamBlocks, LaneKey,
    POLY_LANES, chacha_iv,
};
use crate::lanes::{self, Class, MOST_LANES};
use crate::modes::{LaneMessage, sized};
use crate::secret::Secret;

/// The longest message, with its AAD, in each band but the last.
const SHORT: usize = 256;
const MEDIUM: usize = 768;
/// The hashes that run together must fit in a slice.
const LONG: usize = SLICE / POLY_LANES;

/// The fewest that gain from lanes, in the first band and in the others.
const FEWEST_SHORT: u8 = 3;
const FEWEST_LONGER: u8 = 6;

#[inline(always)]
fn lane_key(key: &ChaChaKey) -> LaneKey<'_, ChaChaKey> {
    key.lane_key().expect("its class has one")
}

#[inline(always)]
pub(super) fn cipher_class(chacha: &ChaCha, text: &InOut<'_>) -> Class {
    let class = chacha.0.lane_key();
    let class = class.map_or(Class::ALONE, |key| Class::new(key.kind(), 0, FEWEST_SHORT));
    class.only_if(text.len() <= chacha.0.longest_in_blocks())
}

#[inline(never)]
pub(super) fn run_ciphers<'k>(
    budget: &mut Budget<'_>,
    messages: impl Iterator<Item = impl LaneMessage<'k, ChaCha>>,
) {
    let mut messages = messages.peekable();
    let Some(first) = messages.peek() else { return };
    let driver = &first.key().0;
    lanes::keep_full(
        budget,
        MOST_LANES,
        messages,
        |_, _| (),
        |budget, lanes, _| {
            let mut blocks = KeystreamBlocks::like(lane_key(driver));
            for message in lanes.iter_mut().flatten() {
                let (key, iv) = (&message.key().0, message.with_nonce(|iv| *sized(iv)));
                blocks.xor(driver, budget, lane_key(key), &iv, message.payload().1);
            }
            blocks.flush(driver, budget);
            for mut message in lanes.iter_mut().filter_map(Option::take) {
                message.finish(budget, None);
            }
        },
    );
}

impl ChaCha {
    /// XORs the start of each IV's block into a text. No counter can run out.
    #[inline]
    pub(crate) fn xor_each<const N: usize>(
        &self,
        budget: &mut Budget<'_>,
        ivs: &[Block],
        texts: &mut [[u8; N]],
    ) {
        let pairs = ivs
            .iter()
            .zip(texts.iter_mut().map(|it| InOut::in_place(it)));
        match self.0.lane_key() {
            Some(key) if ivs.len() > 1 && Budget::has_stack_for_lanes() => {
                xor_in_lanes(&self.0, budget, key, pairs);
            }
            _ => pairs.for_each(|(iv, text)| self.0.xor(budget.spend(64), iv, text)),
        }
    }
}

#[inline(never)]
fn xor_in_lanes<'a>(
    driver: &ChaChaKey,
    budget: &mut Budget<'_>,
    key: LaneKey<'a, ChaChaKey>,
    pairs: impl Iterator<Item = (&'a Block, InOut<'a>)>,
) {
    let mut blocks = KeystreamBlocks::like(key);
    for (iv, text) in pairs {
        blocks.xor(driver, budget, key, iv, text);
    }
    blocks.flush(driver, budget);
}

#[inline(always)]
pub(super) fn aead_class(aead: &ChaChaPoly, aad: &[u8], text: &InOut<'_>) -> Class {
    let Some(key) = aead.0.lane_key() else {
        return Class::ALONE;
    };
    let len = aad.len().saturating_add(text.len());
    let (band, fewest) = (
        u8::from(len > SHORT) + u8::from(len > MEDIUM),
        FEWEST_SHORT + u8::from(len > SHORT) * (FEWEST_LONGER - FEWEST_SHORT),
    );
    // Without lanes for the hash, a longer message does better to hash between its own rounds.
    let longest = if aead.0.hashes_in_lanes() {
        LONG
    } else {
        SHORT
    };
    Class::new(key.kind(), band, fewest).only_if(len <= longest)
}

#[inline(never)]
pub(super) fn run_aeads<'k>(
    budget: &mut Budget<'_>,
    direction: Direction,
    messages: impl Iterator<Item = impl LaneMessage<'k, ChaChaPoly>>,
) {
    let mut messages = messages.peekable();
    let Some(first) = messages.peek() else { return };
    let driver = &first.key().0;
    lanes::keep_full(
        budget,
        MOST_LANES,
        messages,
        |_, _| (),
        |budget, lanes, _| {
            let mut secrets = Secret::<{ MOST_LANES * size_of::<KeyThenTag>() }>::zeroed();
            let (secrets, _) = secrets.as_chunks_mut();
            let seals = direction == Direction::Encrypt;
            apply_keystreams(driver, budget, lanes, secrets, seals);
            make_tags(driver, budget, direction, lanes, secrets);
            if !seals {
                apply_keystreams(driver, budget, lanes, &mut [], true);
            }
            for (mut message, tag) in lanes.iter_mut().filter_map(Option::take).zip(&*secrets) {
                message.finish(budget, tag.first_chunk());
            }
        },
    );
}

/// XORs each message's block 0 into its Poly1305 key, as far as there are `keys`, and `with_texts`
/// the later blocks into its text.
#[inline(never)]
fn apply_keystreams<'k>(
    driver: &ChaChaKey,
    budget: &mut Budget<'_>,
    lanes: &mut [Option<impl LaneMessage<'k, ChaChaPoly>>],
    keys: &mut [KeyThenTag],
    with_texts: bool,
) {
    let (mut blocks, mut keys) = (KeystreamBlocks::like(lane_key(driver)), keys.iter_mut());
    let longest = driver.longest_in_blocks();
    for message in lanes.iter_mut().flatten() {
        let (own, nonce) = (&message.key().0, message.with_nonce(|nonce| *sized(nonce)));
        let (key, (_, text)) = (lane_key(own), message.payload());
        if let Some(poly_key) = keys.next() {
            let poly_key = InOut::in_place(poly_key);
            blocks.xor(driver, budget, key, &chacha_iv(0, &nonce), poly_key);
        }
        if with_texts && text.len() <= longest {
            blocks.xor(driver, budget, key, &chacha_iv(1, &nonce), text);
        } else if with_texts {
            own.xor(budget.spend(text.len()), &chacha_iv(1, &nonce), text);
        }
    }
    blocks.flush(driver, budget);
}

#[inline(never)]
fn make_tags<'k>(
    driver: &ChaChaKey,
    budget: &mut Budget<'_>,
    direction: Direction,
    lanes: &mut [Option<impl LaneMessage<'k, ChaChaPoly>>],
    keys: &mut [KeyThenTag],
) {
    // Every message ends in the pass that it starts in, so the busy lanes come first.
    for (lanes, keys) in lanes.chunks_mut(POLY_LANES).zip(keys.as_chunks_mut().0) {
        let (mut hashes, mut work) = (Hashes::new(), 0);
        for message in lanes.iter_mut().flatten() {
            let (aad, mut text) = message.payload();
            if direction == Direction::Encrypt {
                text.forget_source();
            }
            work += aad.len() + text.len();
            hashes.push(aad, text.into_source());
        }
        driver.make_tags(budget.spend(work), &mut hashes, keys);
    }
}
