//! An AEAD that does a whole short message in one call: the path of every packet.

use super::{Block, Direction};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{BOUNCE, Buffers, InOut};

pub(crate) trait OneShot: Send + Sync {
    /// Encrypts `text` and writes its tag.
    fn seal(
        &self,
        simd: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    );

    /// Decrypts `text` and writes the tag that it should have come with. The mode compares.
    fn open(
        &self,
        simd: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    );

    /// The longest text that [`Self::scattered`] takes.
    fn longest_scattered(&self) -> usize {
        if !Budget::has_spare_stack() {
            0
        } else {
            BOUNCE
        }
    }

    /// Seals or opens a text that is not flat. Unless the driver walks segments, it is copied.
    fn scattered(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        text.in_one_piece(direction == Direction::Decrypt, |text| {
            Job {
                nonce,
                aad,
                text,
                tag,
            }
            .run(self, simd, direction);
        });
    }

    /// The longest text that gains from [`Self::batch`]. Longer ones are spared the making of jobs.
    fn longest_batched(&self) -> usize {
        0
    }

    /// Seals or opens each job. They share no output, so a driver may interleave them.
    fn batch(&self, simd: SimdToken<'_>, direction: Direction, jobs: &mut [Job<'_>]) {
        for job in jobs {
            job.run(self, simd, direction);
        }
    }
}

/// The arguments of one [`OneShot::seal`] or [`OneShot::open`].
pub(crate) struct Job<'a> {
    pub(crate) nonce: &'a [u8; 12],
    pub(crate) aad: &'a [u8],
    pub(crate) text: InOut<'a>,
    pub(crate) tag: &'a mut Block,
}

impl Job<'_> {
    /// Runs this job on its own.
    #[inline]
    pub(crate) fn run(
        &mut self,
        driver: &(impl OneShot + ?Sized),
        simd: SimdToken<'_>,
        direction: Direction,
    ) {
        let text = self.text.reborrow();
        match direction {
            Direction::Encrypt => driver.seal(simd, self.nonce, self.aad, text, self.tag),
            Direction::Decrypt => driver.open(simd, self.nonce, self.aad, text, self.tag),
        }
    }
}
