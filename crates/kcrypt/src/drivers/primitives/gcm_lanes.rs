//! Short GCM messages side by side, so that their counter blocks and tags share passes.

use core::ops::RangeInclusive;

use super::{BLOCK, GcmKey, Jobs, LaneKey};
use crate::buffers::InOut;
use crate::target::cold_path;

/// The most messages that a driver takes at once.
pub(crate) const GCM_LANES: usize = 8;

/// A longer text keeps the execution units about as busy on its own.
const LONGEST_TEXT: usize = 64;

const PAGE: usize = 4096;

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

    pub(crate) const TEXT_LENGTHS: RangeInclusive<usize> = 1..=LONGEST_TEXT;

    /// Adds a message, unless its lengths do not suit, or the driver's access `is_masked` and could
    /// reach into an absent page, which is slow. There must be room.
    #[inline(always)]
    pub(crate) fn try_push(
        &mut self,
        key: Option<LaneKey<'a, GcmKey>>,
        nonce: &[u8; 12],
        aad: &'a [u8],
        text: InOut<'a>,
        is_masked: bool,
    ) -> bool {
        let ends_page = |start: *const u8, len: usize| {
            is_masked && start.addr().wrapping_add(len) & (PAGE - len) == 0
        };
        if !Self::TEXT_LENGTHS.contains(&text.len()) || aad.len() > BLOCK {
            cold_path();
            return false;
        }
        for (start, len) in [
            (text.src(), LONGEST_TEXT),
            (text.dst(), LONGEST_TEXT),
            (aad.as_ptr(), BLOCK),
        ] {
            if ends_page(start, len) {
                cold_path();
                return false;
            }
        }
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
        true
    }
}
