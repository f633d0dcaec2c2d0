//! The keys and texts that are timed.

use std::ops::{Deref, DerefMut};

const PAGE: usize = 4096;

/// As long as a TLS 1.2 record's.
pub const AAD: &[u8] = b"thirteen byte";
pub const NONCE: [u8; 12] = *b"twelve bytes";
pub const IV: [u8; 16] = *b"sixteen byte iv.";

/// Repeatable numbers that look random.
pub fn noise(seed: u64) -> impl Iterator<Item = u32> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005) ^ 0x2545_f491);
    let states = std::iter::successors(Some(seed), step);
    states.skip(2).map(|state| (state >> 32) as u32)
}

/// The key with this number.
pub fn key(number: usize, len: usize) -> Vec<u8> {
    let bytes = noise(number as u64 + 1).map(|word| word as u8);
    bytes.take(len).collect()
}

/// A text that starts on a page boundary, so that no run depends on the allocator's luck.
pub struct Text {
    bytes: Vec<u8>,
    start: usize,
}

impl Text {
    /// The same `len` bytes every time.
    pub fn new(len: usize) -> Self {
        let mut bytes = Vec::<u8>::with_capacity(len + PAGE);
        let start = bytes.as_ptr().addr().wrapping_neg() % PAGE;
        bytes.resize(start, 0);
        bytes.extend(noise(0).take(len).map(|word| word as u8));
        Self { bytes, start }
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl DerefMut for Text {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..]
    }
}
