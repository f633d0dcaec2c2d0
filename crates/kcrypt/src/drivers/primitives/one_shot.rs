//! An AEAD that does a whole short message in one call: the path of every packet.

use super::{Block, Direction};
use crate::buffers::InOut;
use crate::drivers::Permit;

pub(crate) trait OneShot: Send + Sync {
    /// Encrypts `text` and writes its tag.
    fn seal(
        &self,
        permit: Permit<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    );

    /// Decrypts `text` and writes the tag that it should have come with. The mode compares.
    fn open(
        &self,
        permit: Permit<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    );

    /// Seals or opens each job. They share no output, so a driver may interleave them.
    fn batch(&self, permit: Permit<'_>, direction: Direction, jobs: &mut [Job<'_>]) {
        for Job {
            nonce,
            aad,
            text,
            tag,
        } in jobs
        {
            match direction {
                Direction::Encrypt => self.seal(permit, nonce, aad, text.reborrow(), tag),
                Direction::Decrypt => self.open(permit, nonce, aad, text.reborrow(), tag),
            }
        }
    }
}

/// The arguments of one [`OneShot::seal`] or [`OneShot::open`].
pub(crate) struct Job<'a> {
    pub(crate) nonce: [u8; 12],
    pub(crate) aad: &'a [u8],
    pub(crate) text: InOut<'a>,
    pub(crate) tag: Block,
}
