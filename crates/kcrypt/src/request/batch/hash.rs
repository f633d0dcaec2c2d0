//! The messages of a batch under a keyed hash.

use core::marker::PhantomData;

use super::{BatchRequest, Entry, Failures, OneKey};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{InOut, Input};
use crate::drivers::{Block, Direction};
use crate::lanes::{self, Entries, MOST_LANES, Queue, Work};
use crate::modes::{Batch, HashMode, LaneMessage, Nonce};
use crate::request::Request;
use crate::request::aead::LEAST_WORK;
use crate::target::BARE_METAL;

/// A message of such a batch.
pub(crate) trait HashEntry: Entry {
    /// Its data, if that is in one piece and the digest has a length that `A` takes.
    fn flat<A: HashMode>(&self) -> Option<&[u8]>;

    /// Its data, in any shape, and the place for its digest.
    fn parts(&mut self, budget: &mut Budget<'_>) -> Result<(Input<'_>, &mut [u8]), Error>;

    fn digest(&mut self) -> &mut [u8];
}

impl<A: HashMode> BatchRequest<'_, OneKey<'_, A>> {
    #[inline]
    pub(crate) fn hash<E: HashEntry>(self, entries: &mut [E]) -> Result<(), Error> {
        self.in_section((), entries, |work, budget, entries| {
            let work = Hashing::new(work.keys.0, work.failures);
            lanes::schedule(work, budget, entries);
        })
    }
}

impl<A: HashMode> Request<'_, A> {
    /// Writes a full block for each message. There are as many `tags` as `messages`.
    #[inline]
    pub(crate) fn hash_each(
        self,
        messages: &[impl AsRef<[u8]>],
        tags: &mut [Block],
    ) -> Result<(), Error> {
        self.run(|mode, budget| {
            if Budget::has_spare_stack() {
                return hash_in_windows(mode, budget, messages, tags);
            }
            for (message, tag) in messages.iter().zip(tags) {
                budget.spend(LEAST_WORK);
                mode.digest(budget, Input::new(message.as_ref()), tag);
            }
        })
    }
}

#[inline(never)]
fn hash_in_windows<A: HashMode>(
    mode: &A,
    budget: &mut Budget<'_>,
    messages: &[impl AsRef<[u8]>],
    tags: &mut [Block],
) {
    const WINDOW: usize = if BARE_METAL {
        MOST_LANES
    } else {
        2 * MOST_LANES
    };
    let failures = &Failures::default();
    for (messages, tags) in messages.chunks(WINDOW).zip(tags.chunks_mut(WINDOW)) {
        let window: &mut [Pair<'_>; WINDOW] = &mut Default::default();
        for (pair, (message, tag)) in window.iter_mut().zip(messages.iter().zip(tags)) {
            (pair.data, pair.tag) = (message.as_ref(), tag);
        }
        let work = Hashing::new(mode, failures);
        lanes::schedule(work, budget, &mut window[..messages.len()]);
    }
}

/// A typed key's message, which cannot fail.
#[derive(Default)]
struct Pair<'a> {
    data: &'a [u8],
    tag: &'a mut [u8],
}

impl Entry for Pair<'_> {
    #[inline(always)]
    fn text_len(&self) -> usize {
        self.data.len()
    }

    #[inline(always)]
    fn set_result(&mut self, result: Result<(), Error>) {
        debug_assert!(result.is_ok());
    }
}

impl HashEntry for Pair<'_> {
    #[inline(always)]
    fn flat<A: HashMode>(&self) -> Option<&[u8]> {
        Some(self.data)
    }

    #[inline(always)]
    fn parts(&mut self, _: &mut Budget<'_>) -> Result<(Input<'_>, &mut [u8]), Error> {
        Ok((Input::new(self.data), self.tag))
    }

    #[inline(always)]
    fn digest(&mut self) -> &mut [u8] {
        self.tag
    }
}

struct Hashing<'k, A, E> {
    mode: &'k A,
    failures: &'k Failures,
    entries: PhantomData<fn(E)>,
}

impl<'k, A, E> Hashing<'k, A, E> {
    #[inline(always)]
    fn new(mode: &'k A, failures: &'k Failures) -> Self {
        Self {
            mode,
            failures,
            entries: PhantomData,
        }
    }
}

impl<A, E> Clone for Hashing<'_, A, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, E> Copy for Hashing<'_, A, E> {}

impl<'k, A: HashMode, E: HashEntry> Entries<'k> for Hashing<'k, A, E> {
    type Entry = E;
    const HAS_ONE_KEY: bool = true;

    /// A list of segments is not added up here, where nothing would count that work.
    #[inline(always)]
    fn text_len(entry: &E) -> usize {
        entry.flat::<A>().map_or(0, <[u8]>::len)
    }

    #[inline(always)]
    fn fetch_key_start(self, _: &E) {}

    #[inline(always)]
    fn fetch_key(self, _: &E) {}
}

impl<'k, A: HashMode, E: HashEntry> Work<'k> for Hashing<'k, A, E> {
    type Key = A;
    const FEWEST_IN_LANES: Option<usize> = A::FEWEST_IN_LANES;

    #[inline(always)]
    fn key(self, _: &E) -> &'k A {
        self.mode
    }

    #[inline(always)]
    fn run_in_lanes(self, budget: &mut Budget<'_>, queue: &mut Queue<'_, Self, E>) {
        A::run_in_lanes(budget, queue);
    }

    #[inline(always)]
    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut E) {
        self.run_sparingly(budget, entry);
    }

    #[inline(always)]
    fn run_sparingly(self, budget: &mut Budget<'_>, entry: &mut E) {
        budget.spend(LEAST_WORK);
        let result = entry.parts(budget).and_then(|(data, digest)| {
            Error::check_tag(digest.len(), A::DIGEST_LENGTHS)?;
            self.mode.digest(budget, data, digest);
            Ok(())
        });
        self.failures.record(entry, result);
    }
}

impl<'k, A: HashMode, E: HashEntry> Batch<'k> for Hashing<'k, A, E> {
    #[inline(always)]
    fn direction(self) -> Direction {
        Direction::Encrypt
    }

    #[inline(always)]
    fn message(self, entry: &mut E) -> Option<LaneMessage<'_>> {
        Some(LaneMessage {
            nonce: Nonce::new(&[])?,
            aad: entry.flat::<A>()?,
            text: InOut::in_place(&mut []),
            tag_len: 0,
        })
    }

    #[inline(always)]
    fn finish(self, _: &mut Budget<'_>, entry: &mut E, digest: Option<&Block>) {
        let digest = digest.expect("a hash makes a digest");
        entry.digest().copy_from_slice(digest);
        self.failures.record(entry, Ok(()));
    }
}
