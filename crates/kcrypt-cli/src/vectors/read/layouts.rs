//! Sends a case's values to the reader for their layout.

use super::record::{Algorithm, Layout, Record};
use super::{Case, Malformed, aes_keys, hashes};

pub fn case(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    match algorithm.1 {
        Layout::Digest => hashes::digest(record, algorithm),
        Layout::DigestChain => hashes::digest_chain(record, algorithm),
        Layout::Hmac => hashes::hmac(record, algorithm),
        Layout::Hkdf => hashes::hkdf(record),
        Layout::Pbkdf2 => hashes::pbkdf2(record),
        Layout::Cmac => aes_keys::cmac(record, algorithm),
        Layout::KeyWrap => aes_keys::key_wrap(record, algorithm),
        _ => record.case(algorithm),
    }
}
