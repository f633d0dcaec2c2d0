//! Joins inputs of any lengths into whole blocks.

use super::Input;
use crate::drivers::primitives::BLOCK;
use crate::drivers::{Permit, Work};
use crate::secret::Secret;

/// The start of a block whose end has not arrived yet.
pub(crate) struct Pending {
    block: Secret<BLOCK>,
    filled: usize,
}

impl Pending {
    pub(crate) const fn new() -> Self {
        Self {
            block: Secret::zeroed(),
            filled: 0,
        }
    }

    /// Shows `step` every block that `input` completes, and keeps the rest.
    pub(crate) fn feed(
        &mut self,
        work: &mut Work<'_>,
        mut input: Input<'_>,
        mut step: impl FnMut(Permit<'_>, &[u8]),
    ) {
        if self.filled > 0 {
            let end = input.split_to(work, BLOCK - self.filled);
            self.keep(work, end);
            if self.filled == BLOCK {
                self.flush(work, &mut step);
            }
        }
        input
            .split_to(work, input.len() - input.len() % BLOCK)
            .absorb::<BLOCK>(work, step);
        self.keep(work, input);
    }

    /// Shows `step` the unfinished block, if there is one, padded with zeros.
    pub(crate) fn flush(&mut self, work: &mut Work<'_>, mut step: impl FnMut(Permit<'_>, &[u8])) {
        if self.filled > 0 {
            step(work.spend(BLOCK), &*self.block);
            *self = Self::new();
        }
    }

    fn keep(&mut self, work: &mut Work<'_>, input: Input<'_>) {
        input.copy_to(work, &mut self.block[self.filled..]);
        self.filled += input.len();
    }
}
