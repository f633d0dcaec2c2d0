//! POLYVAL (RFC 8452) on its own.

use super::{HashMode, mode};
use crate::Lengths;
use crate::budget::Budget;
use crate::buffers::Input;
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
}
