//! Sealing and opening the messages of a batch.

use core::marker::PhantomData;

use super::{BatchRequest, Entry, Keys, Running};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{Buffers, Input, Meter, Unmetered};
use crate::drivers::{Block, Direction};
use crate::lanes::{Queue, Work};
use crate::modes::{AeadMode, BaseAead, Batch, Header, LaneMessage, Nonce};
use crate::request::aead::{LEAST_WORK, open_checked, reject, seal_checked, verdict};
use crate::request::{AfterBadTag, route};
use crate::secret::tag_matches;
use crate::target::inline_unless_bare_metal;

/// A message of a batch under AEAD `A`. `Via` tells apart the ways of reading one type of entry.
pub(crate) trait AeadEntry<A, Via>: Entry {
    /// Whether finding its parts is work enough to be counted.
    #[inline(always)]
    fn has_long_list(&self) -> bool {
        false
    }

    /// It gives the same every time.
    fn parts(&mut self, meter: &mut impl Meter) -> Result<AeadParts<'_>, Error>;

    /// Its parts, if they are sound and quick to find.
    #[inline(always)]
    fn quick_parts(&mut self) -> Option<AeadParts<'_>> {
        match self.has_long_list() {
            true => None,
            false => self.parts(&mut Unmetered).ok(),
        }
    }
}

impl<A, Via, K, M: AeadEntry<A, Via>> AeadEntry<A, Via> for (K, M) {
    #[inline(always)]
    fn has_long_list(&self) -> bool {
        self.1.has_long_list()
    }

    #[inline(always)]
    fn parts(&mut self, meter: &mut impl Meter) -> Result<AeadParts<'_>, Error> {
        self.1.parts(meter)
    }
}

pub(crate) struct AeadParts<'e> {
    pub(crate) nonce: &'e [u8],
    pub(crate) aad: Input<'e>,
    pub(crate) text: Buffers<'e>,
    pub(crate) tag: Tag<'e>,
}

pub(crate) enum Tag<'e> {
    Writable(&'e mut [u8]),
    ReadOnly(&'e [u8]),
}

impl Tag<'_> {
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Tag<'_> {
        match self {
            Self::Writable(bytes) => Tag::Writable(bytes),
            Self::ReadOnly(bytes) => Tag::ReadOnly(bytes),
        }
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Writable(bytes) => bytes,
            Self::ReadOnly(bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AeadBatch {
    Seal,
    Open(AfterBadTag),
}

impl<K> BatchRequest<'_, K> {
    #[inline(always)]
    pub(crate) fn aead<'k, E, Via>(self, batch: AeadBatch, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E, Mode: AeadMode>,
        E: AeadEntry<K::Mode, Via>,
    {
        self.run((batch, PhantomData::<fn(Via)>), entries)
    }
}

type AeadWork<'f, K, E, Via> = Running<'f, K, (AeadBatch, PhantomData<fn(Via)>), E>;

impl<'k, A: AeadMode, K, E, Via> Work<'k> for AeadWork<'_, K, E, Via>
where
    K: Keys<'k, E, Mode = A>,
    E: AeadEntry<A, Via>,
{
    type Key = A::Base;
    const FEWEST_IN_LANES: Option<usize> = match A::DERIVES_KEY {
        true => None,
        false => A::Base::FEWEST_IN_LANES,
    };

    #[inline(always)]
    fn key(self, entry: &E) -> &'k Self::Key {
        self.keys.key(entry).base()
    }

    #[inline(always)]
    fn run_in_lanes(self, budget: &mut Budget<'_>, queue: &mut Queue<'_, Self, E>) {
        Self::Key::run_in_lanes(budget, queue);
    }

    #[inline(always)]
    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut E) {
        let mode = self.keys.key(entry);
        match run_one_shot(mode, budget, self.job.0, entry) {
            Some(authentic) => self.failures.record(entry, verdict(authentic)),
            None => self.run_out_of_line(budget, entry),
        }
    }

    #[inline(always)]
    fn run_sparingly(self, budget: &mut Budget<'_>, entry: &mut E) {
        let result = run_any_shape(self.keys.key(entry), budget, self.job.0, entry);
        self.failures.record(entry, result);
    }
}

impl<'k, A: AeadMode, K, E, Via> Batch<'k> for AeadWork<'_, K, E, Via>
where
    K: Keys<'k, E, Mode = A>,
    E: AeadEntry<A, Via>,
{
    #[inline(always)]
    fn direction(self) -> Direction {
        match self.job.0 {
            AeadBatch::Seal => Direction::Encrypt,
            AeadBatch::Open(_) => Direction::Decrypt,
        }
    }

    #[inline(always)]
    fn message(self, entry: &mut E) -> Option<LaneMessage<'_>> {
        let (mode, parts) = (self.keys.key(entry), entry.quick_parts()?);
        if matches!(
            (self.job.0, &parts.tag),
            (AeadBatch::Seal, Tag::ReadOnly(_))
        ) {
            return None;
        }
        let (aad, text) = (parts.aad.flat()?, parts.text.into_flat()?);
        let (nonce, tag_len) = (parts.nonce, parts.tag.bytes().len());
        // The lanes of a one-shot driver take only messages that are within the limits.
        let [aad_len, text_len] = match A::Base::HAS_ONE_SHOT {
            true if nonce.len() != A::NONCE_LEN => return None,
            true => [0; 2],
            false => [aad.len() as u64, text.len() as u64],
        };
        A::check(nonce.len(), tag_len, aad_len, text_len).ok()?;
        Some(LaneMessage {
            nonce: Nonce::new(mode.base_nonce(nonce, &mut [0; 12]))?,
            aad,
            text,
            tag_len,
        })
    }

    #[inline(always)]
    fn finish(self, budget: &mut Budget<'_>, entry: &mut E, computed: Option<&Block>) {
        let mode = self.keys.key(entry);
        let computed = computed.expect("an AEAD makes a tag");
        let result = entry.parts(&mut Unmetered).and_then(
            #[inline(always)]
            |parts| match (self.job.0, parts.tag) {
                (AeadBatch::Seal, Tag::Writable(tag)) => {
                    tag.copy_from_slice(&computed[..tag.len()]);
                    Ok(())
                }
                (AeadBatch::Seal, Tag::ReadOnly(_)) => Err(Error::ReadOnlyTag),
                (AeadBatch::Open(_), tag) => verdict(tag_matches(computed, tag.bytes())),
            },
        );
        if let (Err(_), AeadBatch::Open(after_bad_tag)) = (result, self.job.0) {
            reject_in_lane(mode, budget, entry, after_bad_tag);
        }
        self.failures.record(entry, result);
    }
}

#[cold]
#[inline(never)]
fn reject_in_lane<A: AeadMode, Via>(
    mode: &A,
    budget: &mut Budget<'_>,
    entry: &mut impl AeadEntry<A, Via>,
    after_bad_tag: AfterBadTag,
) {
    if let Some(mut parts) = entry.quick_parts() {
        let scratch = &mut [0; 12];
        let (nonce, tag) = (mode.base_nonce(parts.nonce, scratch), parts.tag.bytes());
        reject(
            mode.base(),
            budget,
            nonce,
            &mut parts.text,
            tag,
            after_bad_tag,
        );
    }
}

inline_unless_bare_metal!(
    /// Says whether it went well, if the message takes that route.
    fn run_one_shot<A: AeadMode, Via>(
        mode: &A,
        budget: &mut Budget<'_>,
        batch: AeadBatch,
        entry: &mut impl AeadEntry<A, Via>,
    ) -> Option<bool> {
        let mut parts = entry.quick_parts()?;
        let flat = route::one_shot::<A>(parts.nonce, &parts.aad, parts.text.flat())?;
        match (batch, parts.tag) {
            (AeadBatch::Seal, Tag::Writable(tag)) => {
                flat.seal(mode, budget, tag.try_into().ok()?);
                Some(true)
            }
            (AeadBatch::Seal, Tag::ReadOnly(_)) => None,
            (AeadBatch::Open(after_bad_tag), tag) => {
                Some(flat.open(mode, budget, tag.bytes().try_into().ok()?, after_bad_tag))
            }
        }
    }
);

#[inline(always)]
fn run_any_shape<A: AeadMode, Via>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: AeadBatch,
    entry: &mut impl AeadEntry<A, Via>,
) -> Result<(), Error> {
    budget.spend(LEAST_WORK);
    // One copy of each, which a kernel's stack feels.
    let mut parts = entry.parts(budget);
    let parts = parts.as_mut().map_err(|error| *error)?;
    let (nonce, aad, text) = (parts.nonce, &parts.aad, &mut parts.text);
    A::check(
        nonce.len(),
        parts.tag.bytes().len(),
        aad.len() as u64,
        text.len() as u64,
    )?;
    let mut header = Header::sealing(nonce, aad, parts.tag.bytes().len());
    match (batch, &mut parts.tag) {
        (AeadBatch::Seal, Tag::Writable(tag)) => {
            seal_checked(mode, budget, &header, text, tag);
            Ok(())
        }
        (AeadBatch::Seal, Tag::ReadOnly(_)) => Err(Error::ReadOnlyTag),
        (AeadBatch::Open(after_bad_tag), tag) => {
            header = Header::opening(nonce, aad, tag.bytes());
            verdict(open_checked(mode, budget, &header, text, after_bad_tag))
        }
    }
}
