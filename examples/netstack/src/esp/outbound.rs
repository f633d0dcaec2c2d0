//! The sending half of an association.

use super::{Association, DropReason, Packet};

/// Numbers and frames packets. A packet's IV is its sequence number plus a fixed offset, so no IV
/// comes twice, and none is all ones. With CBC, sealing then encrypts it.
#[derive(Debug)]
pub struct Outbound {
    association: Association,
    iv_offset: u64,
    last_used: u64,
    last_allowed: u64,
}

impl Outbound {
    /// Carries on after sequence number `last_used`, which is 0 for a new key. Nothing can be sent
    /// before [`allow_up_to`](Self::allow_up_to).
    #[must_use]
    pub fn new(association: Association, last_used: u64, iv_offset: u64) -> Self {
        Self {
            association,
            iv_offset,
            last_used,
            last_allowed: last_used,
        }
    }

    /// Lets sequence numbers up to `sequence` be used, or as many of them as there are.
    pub fn allow_up_to(&mut self, sequence: u64) {
        self.last_allowed = sequence.min(self.last_possible());
    }

    /// The last sequence number given out.
    #[must_use]
    pub fn last_used(&self) -> u64 {
        self.last_used
    }

    /// How many more packets are allowed for now.
    #[must_use]
    pub fn remaining(&self) -> u64 {
        self.last_allowed.saturating_sub(self.last_used)
    }

    /// Whether the next sequence number or IV would wrap, so that only a new key will do.
    #[must_use]
    pub fn is_exhausted(&self) -> bool {
        self.last_used >= self.last_possible()
    }

    /// Frames the first `payload_len` bytes of [`Packet::payload_room`], ready for sealing.
    ///
    /// # Errors
    /// [`DropReason::NoSequenceNumber`], or [`DropReason::BadPayload`] if that is more than it holds.
    pub fn frame(
        &mut self,
        packet: &mut Packet,
        payload_len: usize,
        next_header: u8,
    ) -> Result<(), DropReason> {
        if payload_len > packet.payload_room().len() {
            return Err(DropReason::BadPayload);
        }
        if self.remaining() == 0 {
            return Err(DropReason::NoSequenceNumber);
        }
        self.last_used += 1;
        let sequence = self.last_used;
        packet.number(self.association, sequence);
        packet.write_header(self.association, sequence as u32, sequence + self.iv_offset);
        packet.write_trailer(self.association.kind, payload_len, next_header);
        Ok(())
    }

    fn last_possible(&self) -> u64 {
        let last_with_an_iv = (u64::MAX - 1).saturating_sub(self.iv_offset);
        if self.association.extended_sequence {
            last_with_an_iv
        } else {
            last_with_an_iv.min(u32::MAX.into())
        }
    }
}
