//! A batch's message as a mode sees it, while it is in a lane.

use crate::budget::Budget;
use crate::buffers::InOut;
use crate::drivers::{Block, Direction};

/// What the messages of a batch have in common.
#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub(crate) direction: Direction,
    /// Whether they are known to have the same key.
    pub(crate) has_one_key: bool,
}

/// A flat message under mode `M`, whose lengths have been checked, and whose class is not `ALONE`.
pub(crate) trait LaneMessage<'k, M> {
    fn key(&self) -> &'k M;

    /// Shows `read` the nonce or IV.
    fn with_nonce<R>(&mut self, read: impl FnOnce(&[u8]) -> R) -> R;

    /// The AAD, which for a cipher is empty, and the text.
    fn payload(&mut self) -> (&[u8], InOut<'_>);

    /// Zero for a cipher.
    fn tag_len(&mut self) -> usize;

    /// Records that the text is done, with the full tag, or the IV that would continue a cipher.
    fn finish(&mut self, budget: &mut Budget<'_>, block: Option<&Block>);
}
