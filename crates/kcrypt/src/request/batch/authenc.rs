//! Batches of CBC with HMAC. A group of messages goes through one half's lanes, and then the other's.

use core::marker::PhantomData;

use super::{CipherEntry, Entry, Failures, OneKey, Running, Tag};
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut};
use crate::drivers::{Block, Compression, Direction};
use crate::lanes::{self, MOST_LANES};
use crate::modes::hash::{self, Engine, Jobs};
use crate::modes::{Authenc, Cbc, Covered, sized};
use crate::request::aead::{LEAST_WORK, verdict};
use crate::request::authenc::{reject, settle};
use crate::request::{AuthencParts, Request};
use crate::target::BARE_METAL;
use crate::{Error, Features};

/// Under an OS, enough to refill the lanes, and few enough that packets are still in the cache for
/// their second half.
const GROUP: usize = if BARE_METAL { 8 } else { 2 * MOST_LANES };

/// A kernel's stack has no room for more of HMAC's lanes beside a group.
const HASHED_TOGETHER: usize = if BARE_METAL { 2 } else { GROUP };

type Outcome = Result<(), Error>;

/// A message's parts, and the place for its result.
pub(crate) type AuthencEntry<'e> = (Result<AuthencParts<'e>, Error>, &'e mut Outcome);

impl<C: Compression> Request<'_, Authenc<C>> {
    #[inline(always)]
    pub(crate) fn authenc_batch<E: Entry>(
        &self,
        direction: Direction,
        entries: &mut [E],
        unpack: impl for<'e> Fn(&'e mut E, &mut Budget<'_>) -> AuthencEntry<'e>,
    ) -> Outcome {
        for entry in &mut *entries {
            entry.set_result(Err(Error::NotRun));
        }
        if self.held.is_none() && !Budget::has_spare_stack() {
            return self.authenc_singly(direction, entries, &unpack);
        }
        let failures = self.run(
            #[inline(always)]
            |key, budget| {
                let failures = &Failures::default();
                let batch = Batch {
                    key,
                    direction,
                    failures,
                };
                if entries.len() > 1 && Budget::has_spare_stack() {
                    for group in entries.chunks_mut(GROUP) {
                        batch.run_group(budget, group, &unpack);
                    }
                } else {
                    for entry in entries {
                        batch.admit(budget, entry, &unpack, None);
                    }
                }
                failures.0.get()
            },
        )?;
        Error::check_failures(failures)
    }

    /// A batch as single calls, for a stack that has room for no more.
    #[inline(never)]
    fn authenc_singly<E>(
        &self,
        direction: Direction,
        entries: &mut [E],
        unpack: &impl for<'e> Fn(&'e mut E, &mut Budget<'_>) -> AuthencEntry<'e>,
    ) -> Outcome {
        // So that a refusal is of the whole batch.
        self.run(|_, _| ())?;
        let failures = &Failures::default();
        Budget::enter(Features::NONE, None, |budget| {
            for entry in entries {
                let (parts, result) = &mut unpack(entry, budget);
                let parts = parts.as_mut().map_err(|error| *error);
                failures.record(
                    *result,
                    parts.and_then(|parts| self.authenc(direction, parts)),
                );
            }
        })?;
        Error::check_failures(failures.0.get())
    }
}

struct Batch<'b, C: Compression> {
    key: &'b Authenc<C>,
    direction: Direction,
    failures: &'b Failures,
}

/// A checked message whose parts are flat. Every type of entry becomes one, so that the lanes are
/// compiled once.
struct Job<'e> {
    iv: &'e Block,
    covered: Covered<&'e [u8]>,
    text: InOut<'e>,
    tag: Tag<'e>,
    result: &'e mut Outcome,
}

impl<'e> AuthencParts<'e> {
    /// What the tag covers, if all of that and the text are flat.
    #[inline(always)]
    fn flat_covered(&mut self) -> Option<Covered<&'e [u8]>> {
        let [first, second, last] = &self.covered;
        self.text.flat()?;
        Some([first.flat()?, second.flat()?, last.flat()?])
    }
}

impl<'e> Job<'e> {
    #[inline(always)]
    fn new((parts, result): AuthencEntry<'e>, covered: Covered<&'e [u8]>) -> Option<Self> {
        let AuthencParts { iv, text, tag, .. } = parts.ok()?;
        let (iv, text) = (sized(iv), text.into_flat()?);
        Some(Self {
            iv,
            covered,
            text,
            tag,
            result,
        })
    }
}

impl<C: Compression> Batch<'_, C> {
    #[inline(never)]
    fn run_group<E>(
        &self,
        budget: &mut Budget<'_>,
        group: &mut [E],
        unpack: &impl for<'e> Fn(&'e mut E, &mut Budget<'_>) -> AuthencEntry<'e>,
    ) {
        let (jobs, mut count) = (&mut [const { None }; GROUP], 0);
        for entry in group {
            self.admit(budget, entry, unpack, Some(&mut jobs[count]));
            count += usize::from(jobs[count].is_some());
        }
        let jobs = &mut jobs[..count];
        if self.direction == Direction::Encrypt {
            run_cbc(&self.key.cbc, budget, self.direction, jobs);
            self.run_hmac(budget, jobs);
        } else {
            self.run_hmac(budget, jobs);
            run_cbc(&self.key.cbc, budget, self.direction, jobs);
        }
        for job in jobs.iter_mut().flatten() {
            match job.result {
                Err(Error::BadTag) => reject(budget, &mut Buffers::from_flat(job.text.reborrow())),
                _ => *job.result = Ok(()),
            }
        }
    }

    /// Puts the message in the `place`, or finishes it here if it has none or does not suit lanes.
    #[inline(never)]
    fn admit<'e, E>(
        &self,
        budget: &mut Budget<'_>,
        entry: &'e mut E,
        unpack: &impl for<'a> Fn(&'a mut E, &mut Budget<'_>) -> AuthencEntry<'a>,
        place: Option<&mut Option<Job<'e>>>,
    ) {
        budget.spend(LEAST_WORK);
        // One copy of the parts, which a kernel's stack feels.
        let mut entry = unpack(entry, budget);
        let checked = entry.0.as_mut().map_err(|error| *error);
        let result = match checked.and_then(|it| it.check(self.key, self.direction).map(|()| it)) {
            Ok(parts) => match (place, parts.flat_covered()) {
                (Some(place), Some(covered)) => {
                    *place = Job::new(entry, covered);
                    return;
                }
                _ => verdict(parts.run(self.key, budget, self.direction)),
            },
            Err(error) => Err(error),
        };
        self.failures.record(entry.1, result);
    }

    #[inline(never)]
    fn run_hmac(&self, budget: &mut Budget<'_>, jobs: &mut [Option<Job<'_>>]) {
        for jobs in jobs.chunks_mut(HASHED_TOGETHER) {
            let count = jobs.len();
            let jobs = &mut Authenticating { batch: self, jobs };
            Engine::new(self.key.hash_tier, budget).finish_each(jobs, count);
        }
    }
}

struct Authenticating<'b, 'e, C: Compression> {
    batch: &'b Batch<'b, C>,
    jobs: &'b mut [Option<Job<'e>>],
}

impl<C: Compression> Jobs<C> for Authenticating<'_, '_, C> {
    #[inline(always)]
    fn start(&self, _: usize) -> &hash::Running<C> {
        &self.batch.key.mac
    }

    #[inline(always)]
    fn piece(&self, job: usize, number: usize) -> Option<&[u8]> {
        let Job { covered, text, .. } = self.jobs[job].as_ref()?;
        match (number, self.batch.direction) {
            (0 | 1, _) => Some(covered[number]),
            (2, Direction::Encrypt) => Some(text.output()),
            (2, Direction::Decrypt) => Some(text.source()),
            (3, _) => Some(covered[2]),
            _ => None,
        }
    }

    #[inline(always)]
    fn deliver(&mut self, job: usize, digest: &[u8]) {
        if let Some(job) = &mut self.jobs[job]
            && !settle(self.batch.direction, digest, &mut job.tag)
        {
            self.batch.failures.record(job.result, Err(Error::BadTag));
        }
    }
}

/// Runs the jobs that are not forged as a batch of plain CBC, whose own results are dropped.
#[inline]
fn run_cbc(cbc: &Cbc, budget: &mut Budget<'_>, direction: Direction, jobs: &mut [Option<Job<'_>>]) {
    let work = Running {
        keys: OneKey(cbc, Features::NONE),
        job: direction,
        failures: &Failures::default(),
        entries: PhantomData,
    };
    lanes::schedule(work, budget, jobs);
}

impl Entry for Option<Job<'_>> {
    #[inline(always)]
    fn text_len(&self) -> usize {
        self.as_ref().map_or(0, |job| job.text.len())
    }

    #[inline(always)]
    fn set_result(&mut self, _: Outcome) {}
}

impl CipherEntry<Cbc> for Option<Job<'_>> {
    #[inline(always)]
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error> {
        match self {
            Some(job) if !matches!(job.result, Err(Error::BadTag)) => {
                Ok((job.iv, Buffers::from_flat(job.text.reborrow())))
            }
            _ => Err(Error::BadTag),
        }
    }

    #[inline(always)]
    fn continue_with(&mut self, _: &Block) {}
}

/// A result alone, for [`Failures::record`].
impl Entry for Outcome {
    #[inline(always)]
    fn text_len(&self) -> usize {
        0
    }

    #[inline(always)]
    fn set_result(&mut self, result: Outcome) {
        *self = result;
    }
}
