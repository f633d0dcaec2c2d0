//! Many messages for one entry into the section.

mod aead;
mod authenc;
mod cipher;
mod hash;

use core::cell::Cell;
use core::marker::PhantomData;

pub(crate) use aead::{AeadBatch, AeadEntry, AeadParts, Tag};
pub(crate) use authenc::AuthencEntry;
pub(crate) use cipher::CipherEntry;
pub(crate) use hash::HashEntry;
use kcrypt_core::cpu::Features;

use super::Request;
use crate::budget::Budget;
use crate::drivers::prefetch;
use crate::lanes::{self, Entries, Work};
use crate::modes::Mode;
use crate::target::{BARE_METAL, cold_path};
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

    /// A batch of one is inlined as a single call is, and costs little more.
    #[inline(always)]
    fn run<'k, E: Entry, J>(self, job: J, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E>,
        J: Copy,
        for<'f> Running<'f, K, J, E>: Work<'k, Entry = E>,
    {
        if !Budget::has_spare_stack() {
            return self.in_section(
                job,
                entries,
                #[inline(always)]
                |work, budget, entries| {
                    for entry in entries {
                        work.run_sparingly(budget, entry);
                    }
                },
            );
        }
        if BARE_METAL || entries.len() != 1 {
            return self.run_many(job, entries);
        }
        self.in_section(
            job,
            &mut entries[..1],
            #[inline(always)]
            |work, budget, entries| work.run_alone(budget, &mut entries[0]),
        )
    }

    #[inline(never)]
    fn run_many<'k, E: Entry, J>(self, job: J, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E>,
        J: Copy,
        for<'f> Running<'f, K, J, E>: Work<'k, Entry = E>,
    {
        self.in_section(
            job,
            entries,
            #[inline(always)]
            |work, budget, entries| lanes::schedule(work, budget, entries),
        )
    }

    #[inline(always)]
    fn in_section<'k, E: Entry, J>(
        self,
        job: J,
        entries: &mut [E],
        run: impl FnOnce(Running<'_, K, J, E>, &mut Budget<'_>, &mut [E]),
    ) -> Result<(), Error>
    where
        K: Keys<'k, E>,
    {
        // First, so that neither a refusal nor a softirq handler's panic leaves an earlier `Ok`.
        for entry in &mut *entries {
            entry.set_result(Err(Error::NotRun));
        }
        let keys = self.keys;
        let failures = Budget::enter(
            keys.requires(entries),
            self.held,
            #[inline(always)]
            move |budget| {
                let failures = &Failures(Cell::new(0));
                let work = Running {
                    keys,
                    job,
                    failures,
                    entries: PhantomData,
                };
                run(work, budget, entries);
                failures.0.get()
            },
        )?;
        Error::check_failures(failures)
    }
}

/// A batch inside its section. `job` says what is to be done with each entry.
struct Running<'f, K, J, E> {
    keys: K,
    job: J,
    failures: &'f Failures,
    entries: PhantomData<fn(E)>,
}

impl<K: Copy, J: Copy, E> Clone for Running<'_, K, J, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Copy, J: Copy, E> Copy for Running<'_, K, J, E> {}

impl<'k, K: Keys<'k, E>, J: Copy, E: Entry> Entries<'k> for Running<'_, K, J, E> {
    type Entry = E;
    const HAS_ONE_KEY: bool = K::IS_ONE;

    #[inline(always)]
    fn text_len(entry: &E) -> usize {
        entry.text_len()
    }

    #[inline(always)]
    fn fetch_key_start(self, entry: &E) {
        prefetch::start_of(self.keys.key(entry));
    }

    #[inline(always)]
    fn fetch_key(self, entry: &E) {
        if !K::IS_ONE {
            self.keys.key(entry).prefetch();
        }
    }
}

#[derive(Default)]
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
