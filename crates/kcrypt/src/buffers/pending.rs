//! Joins inputs of any lengths into whole blocks.

use super::{BLOCK, Input};
use crate::budget::{Budget, SimdToken};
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

    /// The bytes that it takes in a hash's state.
    pub(crate) const SAVED: usize = BLOCK + 1;

    pub(crate) fn resume([block @ .., filled]: &[u8; Self::SAVED]) -> Self {
        Self {
            block: Secret::copy_of(block),
            filled: usize::from(*filled) % BLOCK,
        }
    }

    pub(crate) fn suspend(&self, [block @ .., filled]: &mut [u8; Self::SAVED]) {
        (*block, *filled) = (*self.block, self.filled as u8);
    }

    /// Shows `step` every block that `input` completes, and keeps the rest.
    pub(crate) fn feed(
        &mut self,
        budget: &mut Budget<'_>,
        mut input: Input<'_>,
        mut step: impl FnMut(SimdToken<'_>, &[u8]),
    ) {
        if self.filled > 0 {
            let end = input.split_to(budget, BLOCK - self.filled);
            self.keep(budget, end);
            if self.filled == BLOCK {
                self.flush(budget, &mut step);
            }
        }
        input
            .split_to(budget, input.len() - input.len() % BLOCK)
            .walk::<BLOCK>(budget, step);
        self.keep(budget, input);
    }

    /// Shows `step` the unfinished block, if there is one, padded with zeros.
    pub(crate) fn flush(
        &mut self,
        budget: &mut Budget<'_>,
        mut step: impl FnMut(SimdToken<'_>, &[u8]),
    ) {
        if self.filled > 0 {
            step(budget.spend(BLOCK), &*self.block);
            *self = Self::new();
        }
    }

    fn keep(&mut self, budget: &mut Budget<'_>, input: Input<'_>) {
        input.copy_to(budget, &mut self.block[self.filled..]);
        self.filled += input.len();
    }
}
