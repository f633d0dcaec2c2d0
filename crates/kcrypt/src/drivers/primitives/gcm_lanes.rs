//! Short GCM messages side by side, so that their counter blocks and tags share passes.

use super::{BLOCK, GcmKey, Jobs, LaneKey};
use crate::buffers::InOut;

/// The most messages that a driver takes at once.
pub(crate) const GCM_LANES: usize = 8;

/// A longer text keeps the execution units about as busy on its own.
const LONGEST_TEXT: usize = 64;

/// One lane's work: a whole message.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ShortMessage {
    pub(in crate::drivers) key: *const u8,
    /// The two halves of the block that counts 1, as little-endian words.
    pub(in crate::drivers) first_counter: [u64; 2],
    pub(in crate::drivers) aad: *const u8,
    pub(in crate::drivers) aad_len: usize,
    pub(in crate::drivers) src: *const u8,
    pub(in crate::drivers) dst: *mut u8,
    pub(in crate::drivers) len: usize,
}

pub(crate) type ShortMessages<'a> = Jobs<'a, GcmKey, ShortMessage, GCM_LANES>;

impl<'a> ShortMessages<'a> {
    /// The most bytes in them all.
    pub(crate) const WORK: usize = GCM_LANES * (BLOCK + LONGEST_TEXT);

    /// Whether it takes a message of these lengths.
    #[inline(always)]
    pub(crate) fn takes(aad: &[u8], text: &InOut<'_>) -> bool {
        (1..=LONGEST_TEXT).contains(&text.len()) & (aad.len() <= BLOCK)
    }

    /// Adds a message that it takes.
    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        key: LaneKey<'a, GcmKey>,
        nonce: &[u8; 12],
        aad: &'a [u8],
        text: InOut<'a>,
    ) {
        assert!(Self::takes(aad, &text), "the message's class was checked");
        let (low, high) = nonce.split_at(8);
        let low = u64::from_le_bytes(low.try_into().expect("eight bytes"));
        let high = u32::from_le_bytes(high.try_into().expect("four bytes"));
        self.add(key, |key| ShortMessage {
            key,
            first_counter: [low, u64::from(high) | 1 << 56],
            aad: aad.as_ptr(),
            aad_len: aad.len(),
            src: text.src(),
            dst: text.dst(),
            len: text.len(),
        });
    }
}
