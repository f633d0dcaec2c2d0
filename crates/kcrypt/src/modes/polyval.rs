//! POLYVAL (RFC 8452) on its own.

use super::{HASH_STATE, HashMode, mode};
use crate::Lengths;
use crate::budget::Budget;
use crate::buffers::{Input, Pending};
use crate::drivers::{BLOCK, Block, PolyvalDriver, PolyvalKey};
use crate::secret::Secret;

/// The algorithm of [`Polyval`](crate::Polyval).
#[derive(Clone)]
pub struct PolyvalHash(PolyvalKey);

mode!(PolyvalHash.0: PolyvalKey, "polyval", "polyval", 16);

impl PolyvalHash {
    #[inline]
    pub(crate) fn absorb(&self, budget: &mut Budget<'_>, hash: &mut Block, data: Input<'_>) {
        data.walk::<BLOCK>(budget, |simd, data| self.0.absorb(simd, hash, data));
    }
}

impl HashMode for PolyvalHash {
    const DIGEST_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);

    #[inline]
    fn digest(&self, budget: &mut Budget<'_>, data: Input<'_>, digest: &mut [u8]) {
        let mut hash = Secret::<BLOCK>::zeroed();
        self.absorb(budget, &mut hash, data);
        digest.copy_from_slice(&*hash);
    }

    #[inline]
    fn update(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], data: Input<'_>) {
        let (hash, saved) = split_state(state);
        let mut pending = Pending::resume(saved);
        pending.feed(budget, data, |simd, blocks| {
            self.0.absorb(simd, hash, blocks)
        });
        pending.suspend(saved);
    }

    #[inline]
    fn finish(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], digest: &mut [u8]) {
        let (hash, saved) = split_state(state);
        Pending::resume(saved).flush(budget, |simd, block| self.0.absorb(simd, hash, block));
        digest.copy_from_slice(hash);
    }
}

fn split_state(state: &mut [u8; HASH_STATE]) -> (&mut Block, &mut [u8; Pending::SAVED]) {
    let (hash, rest) = state.split_first_chunk_mut().expect("there is room");
    (hash, rest.first_chunk_mut().expect("there is room"))
}
