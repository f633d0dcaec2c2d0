//! Encrypting and decrypting the messages of a batch.

use core::marker::PhantomData;

use super::{BatchRequest, Entry, Keys};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut};
use crate::drivers::{Block, Direction};
use crate::lanes::{Class, Work};
use crate::modes::{CipherMode, LaneMessage, Shared};
use crate::request::aead::LEAST_WORK;

/// A message of a batch under cipher `A`.
pub(crate) trait CipherEntry<A>: Entry {
    /// Its IV, of a length that `A` takes, and its text. It gives the same every time.
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error>;

    /// Is shown the IV that would continue the message, where Linux's convention is to update it.
    fn continue_with(&mut self, next_iv: &Block);
}

impl<K> BatchRequest<'_, K> {
    #[inline]
    pub(crate) fn cipher<'k, E>(self, direction: Direction, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E, Mode: CipherMode, Message: CipherEntry<K::Mode>>,
    {
        let work = CipherWork {
            keys: self.keys,
            direction,
            entries: PhantomData,
        };
        self.run(work, entries)
    }
}

struct CipherWork<'k, K, E> {
    keys: K,
    direction: Direction,
    entries: PhantomData<fn(&'k (), E)>,
}

impl<K: Copy, E> Clone for CipherWork<'_, K, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Copy, E> Copy for CipherWork<'_, K, E> {}

#[inline(always)]
fn checked_parts<A: CipherMode>(
    message: &mut impl CipherEntry<A>,
) -> Result<(&[u8], Buffers<'_>), Error> {
    let (iv, text) = message.parts()?;
    A::check(iv, text.len() as u64).map(|()| (iv, text))
}

#[inline(always)]
fn succeed<A>(message: &mut impl CipherEntry<A>, next_iv: Option<&Block>) {
    if let Some(next_iv) = next_iv {
        message.continue_with(next_iv);
    }
    *message.result_mut() = Ok(());
}

impl<'k, A: CipherMode, K, E> Work for CipherWork<'k, K, E>
where
    K: Keys<'k, E, Mode = A, Message: CipherEntry<A>>,
{
    type Entry = E;
    const HAS_LANES: bool = A::HAS_LANES;

    #[inline(always)]
    fn class(self, entry: &mut E) -> Class {
        let mode = self.keys.key(entry);
        let text = checked_parts(K::message(entry)).ok();
        let text = text.and_then(|(_, text)| text.into_flat());
        text.map_or(Class::ALONE, |text| mode.lane_class(self.direction, &text))
    }

    #[inline(always)]
    fn fetch_key_start(self, entry: &E) {
        self.keys.fetch_key_start(entry);
    }

    #[inline(always)]
    fn fetch_key(self, entry: &E) {
        self.keys.fetch_key(entry);
    }

    #[inline(always)]
    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut E) {
        let (mode, message) = (self.keys.key(entry), K::message(entry));
        budget.spend(LEAST_WORK);
        match checked_parts(message) {
            Ok((iv, text)) => {
                let next_iv = mode.crypt(budget, self.direction, iv, text);
                succeed(message, next_iv.as_ref());
            }
            Err(error) => *message.result_mut() = Err(error),
        }
    }

    #[inline(always)]
    fn run_together<'e>(self, budget: &mut Budget<'_>, entries: impl Iterator<Item = &'e mut E>)
    where
        E: 'e,
    {
        let shared = Shared {
            direction: self.direction,
            has_one_key: K::IS_ONE,
        };
        let messages = entries.map(|entry| InLane {
            key: self.keys.key(entry),
            message: K::message(entry),
        });
        A::run_in_lanes(budget, shared, messages);
    }
}

struct InLane<'k, 'e, A, M> {
    key: &'k A,
    message: &'e mut M,
}

impl<'k, A, M: CipherEntry<A>> LaneMessage<'k, A> for InLane<'k, '_, A, M> {
    #[inline(always)]
    fn key(&self) -> &'k A {
        self.key
    }

    #[inline(always)]
    fn with_nonce<R>(&mut self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(self.message.parts().ok().expect("its class was checked").0)
    }

    #[inline(always)]
    fn payload(&mut self) -> (&[u8], InOut<'_>) {
        let parts = self.message.parts().ok();
        let text = parts.and_then(|(_, text)| text.into_flat());
        (&[], text.expect("its class was checked"))
    }

    #[inline(always)]
    fn tag_len(&mut self) -> usize {
        0
    }

    #[inline(always)]
    fn finish(&mut self, _: &mut Budget<'_>, next_iv: Option<&Block>) {
        succeed(self.message, next_iv);
    }
}
