//! Encrypting and decrypting the messages of a batch.

use super::{BatchRequest, Entry, Keys, Running};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::Buffers;
use crate::drivers::{Block, Direction};
use crate::lanes::{Queue, Work};
use crate::modes::{Batch, CipherMode, LaneMessage, Nonce};
use crate::request::aead::LEAST_WORK;
use crate::target::BARE_METAL;

/// A message of a batch under cipher `A`.
pub(crate) trait CipherEntry<A>: Entry {
    /// Its IV, of a length that `A` takes, and its text. It gives the same every time.
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error>;

    /// Is shown the IV that would continue the message, where Linux's convention is to update it.
    fn continue_with(&mut self, next_iv: &Block);
}

impl<A, K, M: CipherEntry<A>> CipherEntry<A> for (K, M) {
    #[inline(always)]
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error> {
        self.1.parts()
    }

    #[inline(always)]
    fn continue_with(&mut self, next_iv: &Block) {
        self.1.continue_with(next_iv);
    }
}

impl<K> BatchRequest<'_, K> {
    #[inline(always)]
    pub(crate) fn cipher<'k, E>(self, direction: Direction, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E, Mode: CipherMode>,
        E: CipherEntry<K::Mode>,
    {
        self.run(direction, entries)
    }
}

#[inline(always)]
fn checked_parts<A: CipherMode>(
    entry: &mut impl CipherEntry<A>,
) -> Result<(&[u8], Buffers<'_>), Error> {
    let (iv, text) = entry.parts()?;
    A::check(iv, text.len() as u64).map(|()| (iv, text))
}

impl<'k, A: CipherMode, K, E> Work<'k> for Running<'_, K, Direction, E>
where
    K: Keys<'k, E, Mode = A>,
    E: CipherEntry<A>,
{
    type Key = A;
    const FEWEST_IN_LANES: Option<usize> = A::FEWEST_IN_LANES;

    #[inline(always)]
    fn key(self, entry: &E) -> &'k Self::Key {
        self.keys.key(entry)
    }

    #[inline(always)]
    fn run_in_lanes(self, budget: &mut Budget<'_>, queue: &mut Queue<'_, Self, E>) {
        Self::Key::run_in_lanes(budget, queue);
    }

    #[inline(always)]
    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut E) {
        let mode = self.keys.key(entry);
        // As in a single call, the mode is inlined where it sees that there is no walk. A kernel
        // has no stack for a second copy.
        if !BARE_METAL
            && let Ok((iv, mut text)) = checked_parts(entry)
            && let Some(text) = text.one_slice()
        {
            budget.spend(LEAST_WORK);
            let next_iv = mode.crypt(budget, self.job, iv, Buffers::from_flat(text));
            return self.finish(budget, entry, next_iv.as_ref());
        }
        self.run_out_of_line(budget, entry);
    }

    #[inline(always)]
    fn run_sparingly(self, budget: &mut Budget<'_>, entry: &mut E) {
        let mode = self.keys.key(entry);
        budget.spend(LEAST_WORK);
        match checked_parts(entry).map(|(iv, text)| mode.crypt(budget, self.job, iv, text)) {
            Ok(next_iv) => self.finish(budget, entry, next_iv.as_ref()),
            Err(error) => self.failures.record(entry, Err(error)),
        }
    }
}

impl<'k, A: CipherMode, K, E> Batch<'k> for Running<'_, K, Direction, E>
where
    K: Keys<'k, E, Mode = A>,
    E: CipherEntry<A>,
{
    #[inline(always)]
    fn direction(self) -> Direction {
        self.job
    }

    #[inline(always)]
    fn message(self, entry: &mut E) -> Option<LaneMessage<'_>> {
        let (iv, text) = checked_parts(entry).ok()?;
        Some(LaneMessage {
            nonce: Nonce::new(iv)?,
            aad: &[],
            text: text.into_flat()?,
            tag_len: 0,
        })
    }

    #[inline(always)]
    fn finish(self, _: &mut Budget<'_>, entry: &mut E, next_iv: Option<&Block>) {
        if let Some(next_iv) = next_iv {
            entry.continue_with(next_iv);
        }
        self.failures.record(entry, Ok(()));
    }
}
