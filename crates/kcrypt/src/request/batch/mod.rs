//! Many messages for one entry into the section.

mod aead;
mod cipher;

use core::cell::Cell;
use core::hint::cold_path;

pub(crate) use aead::{AeadBatch, AeadEntry, AeadParts, Tag};
pub(crate) use cipher::CipherEntry;
use kcrypt_core::cpu::Features;

use super::Request;
use crate::budget::Budget;
use crate::modes::Mode;
use crate::{Error, Section};

/// A message of a batch.
pub(crate) trait Entry {
    fn text_len(&self) -> usize;

    fn set_result(&mut self, result: Result<(), Error>);
}

/// One that names its own key.
impl<K, M: Entry> Entry for (K, M) {
    #[inline(always)]
    fn text_len(&self) -> usize {
        self.1.text_len()
    }

    #[inline(always)]
    fn set_result(&mut self, result: Result<(), Error>) {
        self.1.set_result(result);
    }
}

/// Where the entries of type `E` get their keys.
pub(crate) trait Keys<'k, E>: Copy {
    type Mode: Mode;
    const IS_ONE: bool;

    fn key(self, entry: &E) -> &'k Self::Mode;

    /// Those of any one driver that needs a section, if there is one.
    fn requires(self, entries: &[E]) -> Features;
}

/// The same key for all.
pub(crate) struct OneKey<'k, A>(&'k A, Features);

impl<A> Clone for OneKey<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for OneKey<'_, A> {}

impl<'k, A: Mode, E> Keys<'k, E> for OneKey<'k, A> {
    type Mode = A;
    const IS_ONE: bool = true;

    #[inline(always)]
    fn key(self, _: &E) -> &'k A {
        self.0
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

    /// `run` is given the count of failures to keep.
    #[inline(always)]
    fn run<'k, E: Entry>(
        &self,
        entries: &mut [E],
        run: impl FnOnce(&mut Budget<'_>, &mut [E], &Failures),
    ) -> Result<(), Error>
    where
        K: Keys<'k, E>,
    {
        // First, so that neither a refusal nor a softirq handler's panic leaves an earlier `Ok`.
        for entry in &mut *entries {
            entry.set_result(Err(Error::NotRun));
        }
        let failures = Budget::enter(
            self.keys.requires(entries),
            self.held,
            #[inline(always)]
            |budget| {
                let failures = Failures(Cell::new(0));
                run(budget, entries, &failures);
                failures.0.get()
            },
        )?;
        match failures {
            0 => Ok(()),
            count => Err(Error::PacketsFailed { count }),
        }
    }
}

struct Failures(Cell<usize>);

impl Failures {
    /// Gives a message its result, once.
    #[inline(always)]
    fn record(&self, message: &mut impl Entry, result: Result<(), Error>) {
        match result {
            Ok(()) => message.set_result(Ok(())),
            Err(error) => {
                cold_path();
                self.0.update(|count| count + 1);
                message.set_result(Err(error));
            }
        }
    }
}
