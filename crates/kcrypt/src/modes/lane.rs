//! A batch as a mode sees it, when it runs messages side by side.

use crate::budget::Budget;
use crate::buffers::InOut;
use crate::drivers::{BLOCK, Block, Direction, LaneKey};
use crate::lanes::Work;

pub(crate) trait Batch<'k>: Work<'k> {
    fn direction(self) -> Direction;

    /// The entry's message, if it is flat and would be accepted. It gives the same every time.
    fn message(self, entry: &mut Self::Entry) -> Option<LaneMessage<'_>>;

    /// Records that the text is done, with the full tag, or the IV that would continue a cipher.
    fn finish(self, budget: &mut Budget<'_>, entry: &mut Self::Entry, block: Option<&Block>);

    /// What `lane_key` makes of an admitted entry's key, unless that is known to be the leader's.
    #[inline(always)]
    fn own_key<P>(
        self,
        entry: &Self::Entry,
        lane_key: impl FnOnce(&'k Self::Key) -> Option<LaneKey<'k, P>>,
    ) -> Option<LaneKey<'k, P>> {
        let own = || lane_key(self.key(entry)).expect("it is of the leader's kind");
        (!Self::HAS_ONE_KEY).then(own)
    }

    /// The message of an entry that has been admitted to a lane.
    #[inline(always)]
    fn admitted(self, entry: &mut Self::Entry) -> LaneMessage<'_> {
        self.message(entry)
            .expect("it had one when it was admitted")
    }
}

pub(crate) struct LaneMessage<'e> {
    /// Or the IV.
    pub(crate) nonce: Nonce,
    /// A cipher has none, and no tag. A keyed hash has nothing else.
    pub(crate) aad: &'e [u8],
    pub(crate) text: InOut<'e>,
    pub(crate) tag_len: usize,
}

/// A copy, since ESP's is put together for the message.
#[derive(Clone, Copy)]
pub(crate) struct Nonce {
    padded: Block,
    len: usize,
}

impl Nonce {
    #[inline(always)]
    pub(crate) fn new(bytes: &[u8]) -> Option<Self> {
        let (mut padded, len) = ([0; BLOCK], bytes.len());
        padded.get_mut(..len)?.copy_from_slice(bytes);
        Some(Self { padded, len })
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.padded[..self.len]
    }
}
