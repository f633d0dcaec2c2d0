//! Many messages for one entry into the section.

mod aead;
mod cipher;

pub(crate) use aead::{AeadBatch, AeadEntry, AeadParts, Tag};
pub(crate) use cipher::CipherEntry;
use kcrypt_core::cpu::Features;

use super::Request;
use crate::budget::Budget;
use crate::drivers::prefetch;
use crate::lanes::{self, Work};
use crate::modes::Mode;
use crate::{Error, Section};

/// A message of a batch.
pub(crate) trait Entry {
    fn result_mut(&mut self) -> &mut Result<(), Error>;
}

/// Where the entries of type `E` get their keys.
pub(crate) trait Keys<'k, E>: Copy {
    type Mode: Mode;
    type Message: Entry;
    const IS_ONE: bool;

    fn key(self, entry: &E) -> &'k Self::Mode;

    fn message(entry: &mut E) -> &mut Self::Message;

    /// Those of any one driver that needs a section, if there is one.
    fn requires(self, entries: &[E]) -> Features;

    #[inline(always)]
    fn fetch_key_start(self, entry: &E) {
        if !Self::IS_ONE {
            prefetch::start_of(self.key(entry));
        }
    }

    #[inline(always)]
    fn fetch_key(self, entry: &E) {
        if !Self::IS_ONE {
            self.key(entry).prefetch();
        }
    }
}

/// The same key for all.
pub(crate) struct OneKey<'k, A>(&'k A, Features);

impl<A> Clone for OneKey<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for OneKey<'_, A> {}

impl<'k, A: Mode, E: Entry> Keys<'k, E> for OneKey<'k, A> {
    type Mode = A;
    type Message = E;
    const IS_ONE: bool = true;

    #[inline(always)]
    fn key(self, _: &E) -> &'k A {
        self.0
    }

    #[inline(always)]
    fn message(entry: &mut E) -> &mut E {
        entry
    }

    #[inline(always)]
    fn requires(self, _: &[E]) -> Features {
        self.1
    }
}

/// A batch's keys, and the section that the caller holds, if any.
pub(crate) struct BatchRequest<'s, K> {
    keys: K,
    held: Option<&'s Section<'s>>,
}

impl<'r, A> Request<'r, A> {
    #[inline(always)]
    pub(crate) fn batch(self) -> BatchRequest<'r, OneKey<'r, A>> {
        BatchRequest::new(OneKey(self.mode, self.driver.requires()), self.held)
    }
}

impl<'s, K> BatchRequest<'s, K> {
    #[inline(always)]
    pub(crate) fn new(keys: K, held: Option<&'s Section<'s>>) -> Self {
        Self { keys, held }
    }

    #[inline(always)]
    fn run<'k, W: Work>(self, work: W, entries: &mut [W::Entry]) -> Result<(), Error>
    where
        K: Keys<'k, W::Entry>,
    {
        // First, so that neither a refusal nor a softirq handler's panic leaves an earlier `Ok`.
        for entry in &mut *entries {
            *K::message(entry).result_mut() = Err(Error::NotRun);
        }
        Budget::enter(self.keys.requires(entries), self.held, |budget| {
            lanes::schedule(work, budget, entries);
        })?;
        let results = entries
            .iter_mut()
            .map(|entry| K::message(entry).result_mut());
        match results.filter(|result| result.is_err()).count() {
            0 => Ok(()),
            count => Err(Error::PacketsFailed { count }),
        }
    }
}
