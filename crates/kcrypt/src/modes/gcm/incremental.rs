//! A GCM message that arrives in pieces.

use super::Gcm;
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input, Pending};
use crate::drivers::{BLOCK, Block, Direction, GcmDriver, GcmState, add_be32};
use crate::modes::BaseAead;
use crate::secret::Secret;

/// Each step has a check, to be made before the section is entered.
pub(crate) struct GcmMessage {
    direction: Direction,
    first_counter: Block,
    state: GcmState,
    /// AAD or ciphertext that waits for the rest of its block.
    pending: Pending,
    /// The keystream of the text's unfinished block.
    keystream: Secret<BLOCK>,
    aad_len: u64,
    text_len: u64,
    /// Also set during each call, which a softirq handler's panic may cut short at a yield.
    finished: bool,
}

impl GcmMessage {
    pub(crate) fn new(nonce: &[u8; 12], direction: Direction) -> Self {
        let first_counter = GcmState::first_counter(nonce);
        Self {
            direction,
            first_counter,
            state: GcmState::start(&first_counter, nonce.len()),
            pending: Pending::new(),
            keystream: Secret::zeroed(),
            aad_len: 0,
            text_len: 0,
            finished: false,
        }
    }

    pub(crate) fn check_unfinished(&self) -> Result<(), Error> {
        if self.finished {
            Err(Error::Finished)
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_aad(&self, len: usize) -> Result<(), Error> {
        self.check_unfinished()?;
        if self.text_len > 0 {
            return Err(Error::AadAfterText);
        }
        Error::check_aad(self.aad_len.saturating_add(len as u64), Gcm::LIMITS.aad)
    }

    pub(crate) fn check_text(&self, len: usize) -> Result<(), Error> {
        self.check_unfinished()?;
        Error::check_text(self.text_len.saturating_add(len as u64), Gcm::LIMITS.text)
    }

    #[inline]
    pub(crate) fn aad(&mut self, gcm: &Gcm, budget: &mut Budget<'_>, aad: &[u8]) {
        self.finished = true;
        self.hash(gcm, budget, Input::new(aad));
        (self.aad_len, self.finished) = (self.aad_len + aad.len() as u64, false);
    }

    #[inline]
    pub(crate) fn update(&mut self, gcm: &Gcm, budget: &mut Budget<'_>, mut text: Buffers<'_>) {
        self.finished = true;
        let text_len = self.text_len + text.len() as u64;
        if self.text_len == 0 && text_len > 0 {
            self.pad_hash(gcm, budget);
        }
        let used = (self.text_len % BLOCK as u64) as usize;
        let rest_of_block = text.split_to(budget, (BLOCK - used) % BLOCK);
        self.crypt_within_block(gcm, budget, used, rest_of_block);
        let mut blocks = text.split_to(budget, text.len() - text.len() % BLOCK);
        gcm.crypt_text(budget, self.direction, &mut self.state, &mut blocks);
        if !text.is_empty() {
            self.next_keystream(gcm, budget);
            self.crypt_within_block(gcm, budget, 0, text);
        }
        (self.text_len, self.finished) = (text_len, false);
    }

    #[inline]
    pub(crate) fn finish(&mut self, gcm: &Gcm, budget: &mut Budget<'_>, tag: &mut Block) {
        self.finished = true;
        self.pad_hash(gcm, budget);
        let (hash, lengths) = (&mut self.state.hash, [self.aad_len, self.text_len]);
        gcm.0
            .finish(budget.spend(0), hash, &self.first_counter, lengths, tag);
    }

    #[inline]
    fn hash(&mut self, gcm: &Gcm, budget: &mut Budget<'_>, data: Input<'_>) {
        let hash = &mut self.state.hash;
        self.pending.feed(budget, data, |simd, blocks| {
            gcm.0.absorb(simd, hash, blocks)
        });
    }

    #[inline]
    fn pad_hash(&mut self, gcm: &Gcm, budget: &mut Budget<'_>) {
        let hash = &mut self.state.hash;
        self.pending
            .flush(budget, |simd, block| gcm.0.absorb(simd, hash, block));
    }

    #[inline]
    fn next_keystream(&mut self, gcm: &Gcm, budget: &mut Budget<'_>) {
        let keystream = InOut::block(&[0; BLOCK], &mut self.keystream);
        let mut unhashed = GcmState::at(&self.state.counter);
        gcm.0.crypt(
            budget.spend(BLOCK),
            Direction::Encrypt,
            &mut unhashed,
            keystream,
        );
        self.state.counter = add_be32(&self.state.counter, 1);
    }

    /// Runs bytes that lie in the unfinished block, of which `used` are already done.
    #[inline]
    fn crypt_within_block(
        &mut self,
        gcm: &Gcm,
        budget: &mut Budget<'_>,
        used: usize,
        mut text: Buffers<'_>,
    ) {
        if text.is_empty() {
            return;
        }
        if self.direction == Direction::Decrypt {
            self.hash(gcm, budget, text.source());
        }
        text.reborrow().xor_with(budget, &self.keystream[used..]);
        if self.direction == Direction::Encrypt {
            self.hash(gcm, budget, text.output().source());
        }
    }
}

#[cfg(test)]
impl GcmMessage {
    /// Reaching the limits through the public API would take 64 GiB.
    pub(crate) fn pretend_lengths(&mut self, aad_len: u64, text_len: u64) {
        (self.aad_len, self.text_len) = (aad_len, text_len);
    }
}
