//! The inputs of the length sweep. The host, which computes the expected results, compiles this file too.

use super::pattern;

pub const LONGEST: usize = 64 * 1024;
/// Texts and AAD are cut from this many bytes of [`pattern`].
pub const SOURCE_LEN: usize = LONGEST + 64;

/// Any tag or digest, padded with zeros.
pub type Tag = [u8; 64];

/// HMAC hashes a key that is longer than its block, which has at most 128 bytes.
const LONG_MAC_KEY: usize = 131;
const AUTHENC_HEADER: usize = 8;
const LONGEST_KEY: usize = AUTHENC_HEADER + LONG_MAC_KEY + 32;

/// Results are reported in bands of lengths, which is enough to find a fault by.
pub fn bands() -> impl Iterator<Item = core::ops::RangeInclusive<usize>> {
    let short = (0..=2100)
        .step_by(128)
        .map(|start| start..=2100.min(start + 127));
    short.chain([LONGEST..=LONGEST])
}

/// Whether a sweep takes this length. A short one still ends at every offset into a zmm register.
pub fn includes(algorithm: &str, len: usize, short: bool) -> bool {
    // These differ from others in the sweep only by constants, or by where the AAD's bytes go.
    let is_variant = ["sha224", "sha384", "sha512-256", "authencesn"]
        .iter()
        .any(|part| algorithm.contains(part));
    let is_sampled = len <= 17 || len.is_multiple_of(29) || len.is_multiple_of(128);
    is_valid(algorithm, len) && (!short || is_sampled && (len <= 256 || !is_variant))
}

pub fn is_valid(algorithm: &str, len: usize) -> bool {
    match algorithm {
        "ecb(aes)" | "cbc(aes)" | "essiv(cbc(aes),sha256)" => len.is_multiple_of(16),
        _ if algorithm.starts_with("authenc") => len.is_multiple_of(16),
        "xts(aes)" | "hctr2(aes)" | "cts(cbc(aes))" => len >= 16,
        _ => true,
    }
}

/// The lengths to try, shortest first, if the algorithm takes too many to try them all.
pub fn sample_of_key_lengths(algorithm: &str) -> Option<[usize; 2]> {
    match algorithm {
        "blake2s-256" => Some([0, 32]),
        _ if algorithm.starts_with("hmac") => Some([20, LONG_MAC_KEY]),
        _ if algorithm.starts_with("authenc") => Some([AUTHENC_HEADER + 20 + 16, LONGEST_KEY]),
        _ => None,
    }
}

/// The key is the first `len` bytes of this.
pub fn key(algorithm: &str, len: usize) -> [u8; LONGEST_KEY] {
    let mut key = pattern::bytes(len as u64);
    if algorithm.starts_with("authenc") {
        let aes_len = if len == LONGEST_KEY { 32 } else { 16 };
        key[..AUTHENC_HEADER].copy_from_slice(&[8, 0, 1, 0, 0, 0, 0, aes_len]);
    }
    key
}

pub fn text(source: &[u8], len: usize) -> &[u8] {
    &source[len % 61..][..len]
}

pub fn aad<'a>(algorithm: &str, source: &'a [u8], len: usize) -> &'a [u8] {
    let esp = algorithm.starts_with("rfc4") || algorithm.starts_with("rfc7539esp");
    &source[..match len % 8 {
        _ if esp => 16 + len % 2 * 4,
        _ if algorithm.starts_with("authenc") => 8 + len % 67,
        3 => len % 701,
        _ => len % 67,
    }]
}

/// An algorithm takes as much of this as it needs.
pub fn iv(algorithm: &str, len: usize) -> [u8; 32] {
    let mut iv = pattern::bytes(!len as u64);
    match algorithm {
        "ccm(aes)" => iv[0] = 2,   // a 12-byte nonce follows
        "chacha20" => iv[3] &= 63, // far from the last block
        // Most counters are about to carry out of their low 32, 64 or 128 bits.
        "ctr(aes)" | "ctr-le(aes)" => {
            iv[..[0, 4, 8, 16][len % 4]].fill(0xff);
            iv[0] = !((len / 4 % (len / 16 + 1)) as u8);
            if algorithm == "ctr(aes)" {
                iv[..16].reverse();
            }
        }
        _ => {}
    }
    iv
}
