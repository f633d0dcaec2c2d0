//! NIST's cases for SHA, and for HMAC and the key derivations over it.

use super::record::{Algorithm, Layout, NOT_WHOLE_BYTES, Record};
use super::{Case, Check, Derivation, Kdf, Malformed, Message};

/// ACVP's own limit. Without one, a damaged count could keep a run going for hours.
const MAX_ITERATIONS: u128 = 10_000_000;

/// ACVP's names for the hashes that kcrypt has, and HMAC over each.
const HMACS: [(&str, &str); 6] = [
    ("SHA-1", "hmac(sha1)"),
    ("SHA2-224", "hmac(sha224)"),
    ("SHA2-256", "hmac(sha256)"),
    ("SHA2-384", "hmac(sha384)"),
    ("SHA2-512", "hmac(sha512)"),
    ("SHA2-512/256", "hmac(sha512-256)"),
];

fn missing(record: &Record, name: &str) -> Malformed {
    Malformed::at(record.line, format!("the case has no `{name}`"))
}

/// The stated length of a digest, in bits.
fn digest_bits(record: &Record) -> Result<Option<u128>, Malformed> {
    Ok(record.number(&["l"])?.map(|bytes| bytes.saturating_mul(8)))
}

fn if_whole_bytes(bits: &[Option<u128>], check: Check) -> Check {
    match bits.iter().flatten().all(|bits| bits % 8 == 0) {
        true => check,
        false => Check::Skipped(NOT_WHOLE_BYTES),
    }
}

pub fn digest(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    let bits = Some(record.required_number("Len")?);
    let message = Message {
        plaintext: record.bytes("message", &["msg"], bits)?,
        tag: record.bytes("digest", &["md"], digest_bits(record)?)?,
        ..Message::default()
    };
    Ok(record.case_with(algorithm, if_whole_bytes(&[bits], Check::Holds(message))))
}

pub fn digest_chain(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    let bits = digest_bits(record)?;
    let check = Check::DigestChain {
        seed: record.bytes("seed", &["seed"], bits)?,
        digest: record.bytes("digest", &["md"], bits)?,
    };
    Ok(record.case_with(algorithm, check))
}

pub fn hmac(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    let (key_bits, bits) = (record.number(&["keylen"])?, record.number(&["msglen"])?);
    let mac_bits = Some(record.required_number("macLen")?);
    let message = Message {
        key: record.bytes("key", &["key"], key_bits)?,
        plaintext: record.bytes("message", &["msg"], bits)?,
        tag: record.bytes("MAC", &["mac"], mac_bits)?,
        ..Message::default()
    };
    let check = if_whole_bytes(&[key_bits, bits, mac_bits], Check::TruncatedHmac(message));
    Ok(record.case_with(algorithm, check))
}

pub fn hkdf(record: &Record) -> Result<Case, Malformed> {
    let kdf = Kdf::Hkdf {
        info: record.bytes("info", &["otherinfo"], None)?,
    };
    let secret = record.bytes("input keying material", &["inputkeyingmaterial"], None)?;
    let bits = record.required_number("keyLength")?.saturating_mul(8);
    derivation(record, kdf, secret, bits)
}

pub fn pbkdf2(record: &Record) -> Result<Case, Malformed> {
    let iterations = record.required_number("iterationCount")?;
    if iterations > MAX_ITERATIONS {
        let cause = format!("the case has more than the limit of {MAX_ITERATIONS} iterations");
        return Err(Malformed::at(record.line, cause));
    }
    let kdf = Kdf::Pbkdf2 {
        iterations: iterations as u32,
    };
    let password = record.text("password");
    let password = password.ok_or_else(|| missing(record, "password"))?;
    derivation(
        record,
        kdf,
        password.into(),
        record.required_number("keyLen")?,
    )
}

/// It runs on the drivers of the HMAC that its group names.
fn derivation(record: &Record, kdf: Kdf, secret: Vec<u8>, bits: u128) -> Result<Case, Malformed> {
    let check = Check::Derives(Derivation {
        kdf,
        secret,
        salt: record.bytes("salt", &["salt"], None)?,
        key: record.bytes("derived key", &["derivedkey"], Some(bits))?,
    });
    let hash = record.stated("hmacalg");
    let hash = hash.ok_or_else(|| missing(record, "hmacAlg"))?;
    let (name, check) = match HMACS.into_iter().find(|&(known, _)| known == hash) {
        Some((_, name)) => (name, if_whole_bytes(&[Some(bits)], check)),
        None => ("", Check::Skipped("a hash that kcrypt does not have")),
    };
    Ok(record.case_with(Algorithm(name, Layout::Hmac), check))
}
