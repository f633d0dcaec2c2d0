//! The packets that batches are timed on.

use std::{fmt, slice};

use kcrypt_bench::data::{self, NONCE, Text};

use crate::comparison::Candidate;
use crate::peers::aead::{Nonce, Tag};
use crate::peers::cipher::Direction;

/// The most packets in a call.
pub const BATCH: usize = 32;
pub const MANY_KEYS: usize = 10_000;
/// Too many for a branch predictor to learn their order.
pub const MIXED_PACKETS: usize = 12_000;
const LONGEST: usize = 16 * 1024;

#[derive(Clone, Copy)]
pub enum Lengths {
    Each(usize),
    /// 64, 576 and 1420 bytes, 7:4:1.
    Imix,
    /// The powers of two from 16 bytes to 16 KiB, equally often.
    Unequal,
}

impl Lengths {
    pub fn of(self, packets: usize) -> Vec<usize> {
        shuffled((0..packets).map(|packet| match (self, packet % 12) {
            (Self::Each(len), _) => len,
            (Self::Imix, 0..7) => 64,
            (Self::Imix, 7..11) => 576,
            (Self::Imix, _) => 1420,
            (Self::Unequal, _) => LONGEST >> (packet % 11),
        }))
    }

    /// Frames lie a whole number of cache lines apart, but never a whole number of pages.
    fn frame(self) -> usize {
        match self {
            Self::Each(len) => len.next_multiple_of(64),
            Self::Imix => Self::Each(1420).frame(),
            Self::Unequal => LONGEST + 64,
        }
    }
}

impl fmt::Display for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Each(len) => len.fmt(f),
            Self::Imix => f.write_str("IMIX"),
            Self::Unequal => f.write_str("unequal"),
        }
    }
}

pub fn shuffled(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut ranked: Vec<_> = data::noise(0).zip(values).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, value)| value).collect()
}

/// Batches that take turns in one ring of frames.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub lengths: Lengths,
    /// In each batch.
    pub packets: usize,
    pub keys: usize,
}

/// A packet in its frame.
pub struct Frame<'a> {
    pub key: usize,
    pub nonce: Nonce,
    pub text: &'a mut [u8],
    pub tag: &'a mut Tag,
}

struct Slot {
    key: usize,
    len: usize,
    nonce: Nonce,
}

/// The packets of one batch.
pub struct Frames<'a> {
    slots: slice::Iter<'a, Slot>,
    tags: slice::IterMut<'a, Tag>,
    ring: &'a mut [u8],
    frame: usize,
}

impl<'a> Iterator for Frames<'a> {
    type Item = Frame<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Frame<'a>> {
        let (slot, tag) = (self.slots.next()?, self.tags.next()?);
        Some(Frame {
            key: slot.key,
            nonce: slot.nonce,
            text: &mut self.ring.split_off_mut(..self.frame)?[..slot.len],
            tag,
        })
    }
}

impl Traffic {
    pub fn of(lengths: Lengths) -> Self {
        Self {
            lengths,
            packets: BATCH,
            keys: 1,
        }
    }

    pub fn with_many_keys(self) -> Self {
        Self {
            keys: MANY_KEYS,
            ..self
        }
    }

    /// The packets in one repetition.
    pub fn items(self) -> usize {
        match self.lengths {
            Lengths::Each(_) => self.keys.max(BATCH),
            Lengths::Imix => MIXED_PACKETS,
            Lengths::Unequal => 11 * BATCH,
        }
    }

    pub fn text_len(self) -> usize {
        self.packets * self.lengths.frame()
    }

    fn slots(self) -> Vec<Slot> {
        let keys = shuffled((0..self.items()).map(|packet| packet % self.keys));
        let packets = keys.into_iter().zip(self.lengths.of(self.items()));
        let slots = (0u32..).zip(packets).map(|(number, (key, len))| {
            let mut nonce = NONCE;
            nonce[8..].copy_from_slice(&number.to_be_bytes());
            Slot { key, len, nonce }
        });
        slots.collect()
    }

    /// `run` handles one batch. Opening takes one batch of one key, which `seal` has.
    pub fn candidate(
        self,
        name: &'static str,
        direction: Direction,
        mut seal: impl FnMut(&Nonce, &mut [u8]) -> Tag,
        mut run: impl FnMut(Frames<'_>) + 'static,
    ) -> Candidate {
        let (slots, frame) = (self.slots(), self.lengths.frame());
        // Under one nonce a text and its encryption decrypt to each other, so with both tags at
        // hand every open succeeds, in place, and nothing is copied.
        let mut tags = [[Tag::default(); BATCH]; 2];
        if direction == Direction::Decrypt {
            let mut ring = Text::new(self.text_len());
            for tags in tags.iter_mut().rev() {
                for ((slot, text), tag) in slots.iter().zip(ring.chunks_mut(frame)).zip(tags) {
                    *tag = seal(&slot.nonce, &mut text[..slot.len]);
                }
            }
        }
        Candidate::new(name, move |ring, repetition| {
            let tags = &mut tags[repetition as usize % 2];
            for slots in slots.chunks(self.packets) {
                run(Frames {
                    slots: slots.iter(),
                    tags: tags.iter_mut(),
                    ring,
                    frame,
                });
            }
            tags[self.packets - 1]
        })
    }

    pub fn cipher_candidate(
        self,
        name: &'static str,
        run: impl FnMut(Frames<'_>) + 'static,
    ) -> Candidate {
        self.candidate(name, Direction::Encrypt, |_, _| Tag::default(), run)
    }
}
