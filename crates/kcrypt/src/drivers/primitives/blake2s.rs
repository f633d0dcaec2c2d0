//! What BLAKE2s's drivers share (RFC 7693).

use crate::secret::{Secret, copy_secret};

/// The order in which each round takes the message's words.
pub(in crate::drivers) const ORDERS: [[u8; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

/// Shows `compress` the end of a message: whole blocks, and then the last, padded with zeros.
#[inline(always)]
pub(in crate::drivers) fn with_last_block(rest: &[u8], compress: impl FnOnce(&[u8], &[u8; 64])) {
    let (whole, tail) = rest.split_at(rest.len().saturating_sub(1) / 64 * 64);
    let mut padded;
    let last = match tail.first_chunk() {
        Some(block) => block,
        None => {
            padded = Secret::zeroed();
            copy_secret(&mut *padded, tail);
            &*padded
        }
    };
    compress(whole, last);
}
