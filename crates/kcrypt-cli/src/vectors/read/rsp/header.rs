//! The comments that open a CAVP file and name its algorithm.

use super::super::record::{Algorithm, Layout};

/// The opening comments, with single spaces between their words.
pub fn words(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let words = lines
        .take(32)
        .map_while(|line| line.strip_prefix('#'))
        .flat_map(str::split_whitespace);
    words.take(1000).flat_map(|word| [word, " "]).collect()
}

/// Marks from NIST's headers.
const NIST: &[(&str, Algorithm<'_>)] = &[
    (
        "test data for ECB ",
        Algorithm("ecb(aes)", Layout::BlockCipher),
    ),
    ("test data for CBC ", Algorithm("cbc(aes)", Layout::Cipher)),
    (
        "GCM Encrypt with keysize ",
        Algorithm("gcm(aes)", Layout::Aead),
    ),
    (
        "GCM Decrypt with keysize ",
        Algorithm("gcm(aes)", Layout::Aead),
    ),
    ("\"CCM-", Algorithm("ccm(aes)", Layout::AeadWithAppendedTag)),
    ("XTSGen information ", Algorithm("xts(aes)", Layout::Cipher)),
];

/// NIST's names for the hashes, which a header quotes before the kind of test.
const SHA: [(&str, &str); 6] = [
    ("SHA-1", "sha1"),
    ("SHA-224", "sha224"),
    ("SHA-256", "sha256"),
    ("SHA-384", "sha384"),
    ("SHA-512", "sha512"),
    ("SHA-512/256", "sha512-256"),
];

fn sha(header: &str) -> Option<Algorithm<'static>> {
    let (hash, test) = header.split('"').nth(1)?.split_once(' ')?;
    let (_, name) = SHA.into_iter().find(|&(known, _)| known == hash)?;
    match test {
        "ShortMsg" | "LongMsg" => Some(Algorithm(name, Layout::Digest)),
        "Monte" => Some(Algorithm(name, Layout::DigestChain)),
        _ => None,
    }
}

/// NIST has the same files for Triple DES, and for key wrap with the inverse cipher.
fn cmac_or_key_wrap(header: &str) -> Option<Algorithm<'static>> {
    if header.contains(" CMAC") && header.contains("Alg = AES ") {
        return Some(Algorithm("cmac(aes)", Layout::Cmac));
    }
    let (_, title) = header.split_once("SP 800-38F ")?;
    let (function, cipher) = title.split_once(" with AES-")?;
    let is_forward = cipher.split(' ').nth(1) == Some("cipher");
    match function {
        "KW-AE" | "KW-AD" if is_forward => Some(Algorithm("kw(aes)", Layout::KeyWrap)),
        "KWP-AE" | "KWP-AD" if is_forward => Some(Algorithm("kwp(aes)", Layout::KeyWrap)),
        _ => None,
    }
}

/// The project's own files start `# kcrypt vectors: KIND ALGORITHM`.
pub const OWN: &str = "kcrypt vectors: ";

pub fn algorithm(header: &str) -> Option<Algorithm<'_>> {
    let Some(own) = header.strip_prefix(OWN) else {
        return NIST
            .iter()
            .find(|(mark, _)| header.contains(mark))
            .map(|&(_, algorithm)| algorithm)
            .or_else(|| sha(header))
            .or_else(|| cmac_or_key_wrap(header));
    };
    let mut words = own.split(' ');
    let (kind, name) = (
        words.next()?,
        words.next().filter(|name| name.len() <= 128)?,
    );
    let layout = match kind {
        "skcipher" if name == "ecb(aes)" => Layout::BlockCipher,
        "skcipher" => Layout::Cipher,
        "aead" => Layout::Aead,
        "hash" => Layout::Hash,
        _ => return None,
    };
    Some(Algorithm(name, layout))
}

pub fn recognises(text: &str) -> bool {
    let header = words(text);
    header.starts_with("CAVS ") || header.starts_with(OWN) || algorithm(&header).is_some()
}
