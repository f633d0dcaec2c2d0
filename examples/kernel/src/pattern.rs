//! Test data and checksums. The host compiles this file too, so that both sides agree on them.

/// Bytes that depend on `seed` and do not repeat.
pub fn bytes<const N: usize>(seed: u64) -> [u8; N] {
    let mut bytes = [0; N];
    fill(&mut bytes, seed);
    bytes
}

/// As [`bytes`], into a slice.
pub fn fill(bytes: &mut [u8], seed: u64) {
    let mut state = mix(seed);
    for chunk in bytes.chunks_mut(8) {
        state = mix(state);
        chunk.copy_from_slice(&state.to_le_bytes()[..chunk.len()]);
    }
}

/// Folds `bytes` into `sum`. Each step is one-to-one, so a single wrong word always shows.
pub fn checksum(sum: u64, bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks();
    let sum = words
        .iter()
        .fold(sum, |sum, word| mix(sum ^ u64::from_le_bytes(*word)));
    tail.iter()
        .fold(sum, |sum, &byte| mix(sum ^ u64::from(byte)))
}

fn mix(word: u64) -> u64 {
    (!word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
