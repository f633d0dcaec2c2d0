//! What a self-test's known answer is made of.
//!
//! The standards' examples are too short to reach a wide loop, and long answers would swell a
//! kernel image. So the inputs are patterns, and the answer is a fingerprint of the output. They
//! were computed with OpenSSL, and for the modes that it lacks from their definitions.

/// Many vectors long, with a ragged tail.
pub(super) const RAGGED: usize = 1333;
pub(super) const BLOCKS: usize = RAGGED / 16 * 16;

/// The key, IV, AAD (20 bytes) and text are the starts of [`pattern`] 1, 2, 3 and 4. An
/// authenc key has its header written over that.
pub(super) struct KnownAnswer {
    pub(super) algorithm: &'static str,
    pub(super) key_len: usize,
    pub(super) iv_len: usize,
    pub(super) text_len: usize,
    pub(super) tag_len: usize,
    /// The [`fingerprint`] of the ciphertext and then the tag, or of the digest.
    pub(super) answer: [u8; 8],
}

impl KnownAnswer {
    pub(super) const fn new(algorithm: &'static str, lengths: [usize; 4], answer: [u8; 8]) -> Self {
        let [key_len, iv_len, text_len, tag_len] = lengths;
        Self {
            algorithm,
            key_len,
            iv_len,
            text_len,
            tag_len,
            answer,
        }
    }
}

pub(super) fn pattern<const N: usize>(seed: usize) -> [u8; N] {
    core::array::from_fn(|index| (seed + 7 * index + (index >> 8)) as u8)
}

/// FNV-1a, 64 bits, big-endian.
pub(super) fn fingerprint(parts: &[&[u8]]) -> [u8; 8] {
    let bytes = parts.iter().copied().flatten();
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    hash.to_be_bytes()
}
