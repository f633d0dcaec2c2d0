//! Every library behind the same few traits, each through its cheapest in-place call.

pub mod aead;
pub mod cipher;
pub mod evp;
mod evp_hashes;
pub mod hash;
pub mod ipsec_mb;

pub const KCRYPT: &str = "kcrypt";
pub const IPSEC_MB: &str = "ipsec-mb";
pub const RING: &str = "ring";
pub const AWS_LC: &str = "aws-lc";
pub const OPENSSL: &str = "OpenSSL";
pub const GRAVIOLA: &str = "graviola";
pub const CRC32C: &str = "crc32c";

/// The label of RustCrypto's crates and `xts-mode`, which follows the flags of this build.
pub fn rustcrypto() -> &'static str {
    match kcrypt_bench::machine::rustcrypto_uses_hardware() {
        true => "RustCrypto",
        false => "RustCrypto (soft AES)",
    }
}

/// The peers, in the order of a table's columns.
pub fn all() -> [&'static str; 7] {
    [
        IPSEC_MB,
        RING,
        AWS_LC,
        OPENSSL,
        GRAVIOLA,
        rustcrypto(),
        CRC32C,
    ]
}

/// The versions of the crates, from the lock file of this build.
pub fn versions() -> String {
    let lock = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tools/Cargo.lock"));
    let crates = "ring aws-lc-rs graviola aes-gcm aes-gcm-siv chacha20poly1305 ctr cbc xts-mode crc32c sha1 sha2 blake2 hmac cmac pbkdf2 rustls";
    let versions = crates.split(' ').filter_map(|name| {
        let (_, rest) = lock.split_once(&format!("name = \"{name}\""))?;
        Some(format!("{name} {}", rest.split('"').nth(1)?))
    });
    versions.collect::<Vec<_>>().join(", ")
}
