//! Sealing and opening the messages of a batch.

use core::marker::PhantomData;

use super::{BatchRequest, Entry, Keys};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{BLOCK, Block, Direction};
use crate::lanes::{Class, Work};
use crate::modes::{AeadMode, BaseAead, Header, LaneMessage, Shared};
use crate::request::aead::{LEAST_WORK, open_checked, reject, seal_checked, verdict};
use crate::request::{AfterBadTag, route};
use crate::secret::tag_matches;

/// A message of a batch under AEAD `A`. `Via` tells apart the ways of reading one type of entry.
pub(crate) trait AeadEntry<A, Via>: Entry {
    /// It gives the same every time.
    fn parts(&mut self) -> Result<AeadParts<'_>, Error>;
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
    fn bytes(&self) -> &[u8] {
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
    #[inline]
    pub(crate) fn aead<'k, E, Via>(self, batch: AeadBatch, entries: &mut [E]) -> Result<(), Error>
    where
        K: Keys<'k, E, Mode: AeadMode, Message: AeadEntry<K::Mode, Via>>,
    {
        let work = AeadWork {
            keys: self.keys,
            batch,
            entries: PhantomData,
        };
        self.run(work, entries)
    }
}

struct AeadWork<'k, K, E, Via> {
    keys: K,
    batch: AeadBatch,
    entries: PhantomData<fn(&'k (), E, Via)>,
}

impl<K: Copy, E, Via> Clone for AeadWork<'_, K, E, Via> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Copy, E, Via> Copy for AeadWork<'_, K, E, Via> {}

impl<'k, A: AeadMode, K, E, Via> Work for AeadWork<'k, K, E, Via>
where
    K: Keys<'k, E, Mode = A, Message: AeadEntry<A, Via>>,
{
    type Entry = E;
    const HAS_LANES: bool = A::Base::HAS_LANES && !A::DERIVES_KEY;

    #[inline(always)]
    fn class(self, entry: &mut E) -> Class {
        let mode = self.keys.key(entry);
        let Ok(mut parts) = K::message(entry).parts() else {
            return Class::ALONE;
        };
        let (nonce, tag) = (parts.nonce, &parts.tag);
        let has_tag = self.batch != AeadBatch::Seal || matches!(tag, Tag::Writable(_));
        let lengths = [parts.aad.len(), parts.text.len()].map(|len| len as u64);
        let is_valid = A::check(nonce.len(), tag.bytes().len(), lengths[0], lengths[1]).is_ok();
        match (parts.aad.flat(), parts.text.flat()) {
            (Some(aad), Some(text)) if has_tag && is_valid => mode.base().lane_class(aad, &text),
            _ => Class::ALONE,
        }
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
        match run_one_shot(mode, budget, self.batch, message) {
            Some(authentic) => *message.result_mut() = verdict(authentic),
            None => *message.result_mut() = run_any_shape(mode, budget, self.batch, message),
        }
    }

    #[inline(always)]
    fn run_together<'e>(self, budget: &mut Budget<'_>, entries: impl Iterator<Item = &'e mut E>)
    where
        E: 'e,
    {
        let shared = Shared {
            direction: match self.batch {
                AeadBatch::Seal => Direction::Encrypt,
                AeadBatch::Open(_) => Direction::Decrypt,
            },
            has_one_key: K::IS_ONE,
        };
        let messages = entries.map(|entry| InLane { work: self, entry });
        A::Base::run_in_lanes(budget, shared, messages);
    }
}

/// Says whether it went well, if the message takes that route.
#[inline(always)]
fn run_one_shot<A: AeadMode, Via>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: AeadBatch,
    message: &mut impl AeadEntry<A, Via>,
) -> Option<bool> {
    let mut parts = message.parts().ok()?;
    let flat = route::one_shot(mode, parts.nonce, &parts.aad, parts.text.flat())?;
    match (batch, parts.tag) {
        (AeadBatch::Seal, Tag::Writable(tag)) => {
            flat.seal(mode, budget, tag.as_mut_array()?);
            Some(true)
        }
        (AeadBatch::Seal, Tag::ReadOnly(_)) => None,
        (AeadBatch::Open(after_bad_tag), tag) => {
            Some(flat.open(mode, budget, tag.bytes().as_array()?, after_bad_tag))
        }
    }
}

#[inline(never)]
fn run_any_shape<A: AeadMode, Via>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: AeadBatch,
    message: &mut impl AeadEntry<A, Via>,
) -> Result<(), Error> {
    budget.spend(LEAST_WORK);
    let AeadParts {
        nonce,
        aad,
        text,
        tag,
    } = &mut message.parts()?;
    match (batch, tag) {
        (AeadBatch::Seal, Tag::Writable(tag)) => {
            let header = &Header::sealing(nonce, aad, tag.len());
            header.check::<A>(text.len())?;
            seal_checked(mode, budget, header, text, tag);
            Ok(())
        }
        (AeadBatch::Seal, Tag::ReadOnly(_)) => Err(Error::ReadOnlyTag),
        (AeadBatch::Open(after_bad_tag), tag) => {
            let header = &Header::opening(nonce, aad, tag.bytes());
            header.check::<A>(text.len())?;
            verdict(open_checked(mode, budget, header, text, after_bad_tag))
        }
    }
}

struct InLane<'e, W, E> {
    work: W,
    entry: &'e mut E,
}

impl<'k, A: AeadMode, K, E, Via> InLane<'_, AeadWork<'k, K, E, Via>, E>
where
    K: Keys<'k, E, Mode = A, Message: AeadEntry<A, Via>>,
{
    #[inline(always)]
    fn parts(&mut self) -> AeadParts<'_> {
        let parts = K::message(self.entry).parts().ok();
        parts.expect("its class was checked")
    }

    #[cold]
    #[inline(never)]
    fn reject(&mut self, budget: &mut Budget<'_>, after_bad_tag: AfterBadTag) {
        let (mode, mut parts) = (self.work.keys.key(self.entry), self.parts());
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

impl<'k, A: AeadMode, K, E, Via> LaneMessage<'k, A::Base> for InLane<'_, AeadWork<'k, K, E, Via>, E>
where
    K: Keys<'k, E, Mode = A, Message: AeadEntry<A, Via>>,
{
    #[inline(always)]
    fn key(&self) -> &'k A::Base {
        self.work.keys.key(self.entry).base()
    }

    #[inline(always)]
    fn with_nonce<R>(&mut self, read: impl FnOnce(&[u8]) -> R) -> R {
        let mode = self.work.keys.key(self.entry);
        read(mode.base_nonce(self.parts().nonce, &mut [0; 12]))
    }

    #[inline(always)]
    fn payload(&mut self) -> (&[u8], InOut<'_>) {
        let parts = self.parts();
        let payload = parts.aad.flat().zip(parts.text.into_flat());
        payload.expect("its class was checked")
    }

    #[inline(always)]
    fn tag_len(&mut self) -> usize {
        self.parts().tag.bytes().len()
    }

    #[inline(always)]
    fn finish(&mut self, budget: &mut Budget<'_>, computed: Option<&Block>) {
        let computed = computed.expect("an AEAD makes a tag");
        let result = match (self.work.batch, self.parts().tag) {
            (AeadBatch::Seal, Tag::Writable(tag)) => {
                tag.copy_from_slice(&computed[..tag.len().min(BLOCK)]);
                Ok(())
            }
            (AeadBatch::Seal, Tag::ReadOnly(_)) => Err(Error::ReadOnlyTag),
            (AeadBatch::Open(_), tag) if tag_matches(computed, tag.bytes()) => Ok(()),
            (AeadBatch::Open(after_bad_tag), _) => {
                self.reject(budget, after_bad_tag);
                Err(Error::BadTag)
            }
        };
        *K::message(self.entry).result_mut() = result;
    }
}
