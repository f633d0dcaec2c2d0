//! POLYVAL, and GHASH on top of it.

use polyval::universal_hash::UniversalHash;

use crate::budget::SimdToken;
use crate::drivers::{BLOCK, Block, PolyvalDriver, xor};
use crate::secret::Secret;

/// Blocks handed to `polyval` at once.
const GROUP: usize = 8;

#[derive(Clone)]
pub(crate) struct GenericPolyval(polyval::Polyval);

impl GenericPolyval {
    pub(super) fn new(key: &Block) -> Self {
        Self(polyval::Polyval::new(key.into()))
    }

    /// Continues `hash` over zero-padded `data`. `order` maps a block to POLYVAL's byte order,
    /// and back.
    pub(super) fn absorb_as(&self, hash: &mut Block, data: &[u8], order: impl Fn(Block) -> Block) {
        if data.is_empty() {
            return;
        }
        // The crate always starts from zero, so the hash so far goes into the first block.
        let mut state = self.0.clone();
        let mut carried = core::mem::take(hash);
        let mut copy = Secret::<{ GROUP * BLOCK }>::zeroed();
        for group in data.chunks(GROUP * BLOCK) {
            let copy = &mut copy[..group.len().next_multiple_of(BLOCK)];
            copy[..group.len()].copy_from_slice(group);
            copy[group.len()..].fill(0);
            let (blocks, _) = copy.as_chunks_mut();
            blocks[0] = xor(&blocks[0], &core::mem::take(&mut carried));
            blocks.iter_mut().for_each(|block| *block = order(*block));
            state.update_padded(copy);
        }
        *hash = order(state.finalize().into());
    }
}

impl PolyvalDriver for GenericPolyval {
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        self.absorb_as(hash, data, |block| block);
    }
}
