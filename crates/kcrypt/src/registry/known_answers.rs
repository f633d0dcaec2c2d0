//! One known answer for each algorithm.
//!
//! The standards' examples are too short to reach a wide loop, and long answers would swell a
//! kernel image. So the inputs are patterns, and the answer is a fingerprint of the output. They
//! were computed with OpenSSL, and for the modes that it lacks from their definitions.

/// Many vectors long, with a ragged tail.
pub(super) const TEXT_LEN: usize = 1333;
const WHOLE_BLOCKS: usize = TEXT_LEN / 16 * 16;

/// The key, IV, AAD (20 bytes) and text are the starts of [`pattern`] 1, 2, 3 and 4.
pub(super) struct KnownAnswer {
    pub(super) algorithm: &'static str,
    pub(super) key_len: usize,
    pub(super) iv_len: usize,
    pub(super) text_len: usize,
    pub(super) tag_len: usize,
    /// The [`fingerprint`] of the ciphertext and then the tag, or of the digest.
    pub(super) answer: u64,
}

const fn known(algorithm: &'static str, lengths: [usize; 4], answer: u64) -> KnownAnswer {
    let [key_len, iv_len, text_len, tag_len] = lengths;
    KnownAnswer {
        algorithm,
        key_len,
        iv_len,
        text_len,
        tag_len,
        answer,
    }
}

pub(super) const KNOWN_ANSWERS: &[KnownAnswer] = &[
    known("gcm(aes)", [32, 12, TEXT_LEN, 16], 0x4d8d_0343_79cc_d4fa),
    known(
        "rfc4106(gcm(aes))",
        [36, 8, TEXT_LEN, 16],
        0x6b54_ebc2_18e5_149f,
    ),
    known(
        "rfc4543(gcm(aes))",
        [36, 8, TEXT_LEN, 16],
        0xa130_8360_c072_cbf0,
    ),
    known(
        "gcm-siv(aes)",
        [32, 12, TEXT_LEN, 16],
        0xbb01_838e_455d_174b,
    ),
    known("ccm(aes)", [32, 16, TEXT_LEN, 16], 0x63ba_a9cd_1912_418e),
    known("xts(aes)", [64, 16, TEXT_LEN, 0], 0x2d43_1a62_c9d4_dec4),
    known("hctr2(aes)", [32, 32, TEXT_LEN, 0], 0xff45_c8ac_017f_d201),
    known("ctr(aes)", [32, 16, TEXT_LEN, 0], 0x7298_1ba5_e6fc_cc83),
    known("ctr-le(aes)", [32, 16, TEXT_LEN, 0], 0x3079_95f8_4e36_4d8a),
    known("xctr(aes)", [32, 16, TEXT_LEN, 0], 0xe9c4_c94c_4467_59b3),
    known("cbc(aes)", [32, 16, WHOLE_BLOCKS, 0], 0x58a8_4796_f748_be1a),
    known(
        "cts(cbc(aes))",
        [32, 16, TEXT_LEN, 0],
        0x8e78_6a99_76db_6bd5,
    ),
    known("ecb(aes)", [32, 0, WHOLE_BLOCKS, 0], 0x5ba3_4199_691d_dcb6),
    known("polyval", [16, 0, TEXT_LEN, 16], 0xbc10_b32c_07f0_cb4c),
    known(
        "rfc7539(chacha20,poly1305)",
        [32, 12, TEXT_LEN, 16],
        0xa902_5e45_9210_c03c,
    ),
    known(
        "rfc7539esp(chacha20,poly1305)",
        [36, 8, TEXT_LEN, 16],
        0x8dc9_f48f_de8f_15d7,
    ),
    known(
        "xchacha20poly1305",
        [32, 24, TEXT_LEN, 16],
        0x53a5_596f_9d14_7ca5,
    ),
    known("chacha20", [32, 16, TEXT_LEN, 0], 0xae58_ab68_6434_5e4a),
    known("crc32c", [4, 0, TEXT_LEN, 4], 0x648a_ff00_c34e_d254),
];

pub(super) fn pattern<const N: usize>(seed: usize) -> [u8; N] {
    core::array::from_fn(|index| (seed + 7 * index + (index >> 8)) as u8)
}

/// FNV-1a, 64 bits.
pub(super) fn fingerprint(parts: &[&[u8]]) -> u64 {
    let bytes = parts.iter().copied().flatten();
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
