//! Where a row's messages and digests lie. Both are in its text, so all of each is compared.

use std::slice::ChunksExactMut;

use crate::comparison::Candidate;
use crate::peers::aead::Tag;
use crate::peers::hash::Hash;

#[derive(Clone, Copy)]
pub struct Messages {
    pub len: usize,
    pub count: usize,
    pub digest_len: usize,
}

/// The messages of one batch.
pub struct Frames<'a> {
    frames: ChunksExactMut<'a, u8>,
    len: usize,
}

impl<'a> Iterator for Frames<'a> {
    type Item = &'a mut [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a mut [u8]> {
        Some(&mut self.frames.next()?[..self.len])
    }
}

impl Messages {
    /// Frames lie a whole number of cache lines apart, but never a whole number of pages.
    fn frame(self) -> usize {
        self.len.next_multiple_of(64) | 64
    }

    pub fn text_len(self) -> usize {
        self.count * (self.frame() + self.digest_len)
    }

    /// `run` takes all the messages, and the room for all their digests.
    pub fn together(
        self,
        name: &'static str,
        mut run: impl FnMut(Frames<'_>, &mut [u8]) + 'static,
    ) -> Candidate {
        let (frame, len) = (self.frame(), self.len);
        Candidate::new(name, move |text, _| {
            let (frames, digests) = text.split_at_mut(self.count * frame);
            let frames = frames.chunks_exact_mut(frame);
            run(Frames { frames, len }, digests);
            Tag::default()
        })
    }

    /// `hash` takes one message after another.
    pub fn singly(self, name: &'static str, mut hash: impl Hash) -> Candidate {
        let frame = self.frame();
        Candidate::new(name, move |text, _| {
            let (frames, digests) = text.split_at_mut(self.count * frame);
            for index in 0..self.count {
                let digest = &mut digests[index * self.digest_len..][..self.digest_len];
                hash(&frames[index * frame..][..self.len], digest);
            }
            Tag::default()
        })
    }
}
