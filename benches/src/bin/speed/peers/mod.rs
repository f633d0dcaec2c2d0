//! Every library behind the same two traits, each through its cheapest in-place call.

pub mod aead;
pub mod cipher;
pub mod evp;

pub const KCRYPT: &str = "kcrypt";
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
pub fn all() -> [&'static str; 6] {
    [RING, AWS_LC, OPENSSL, GRAVIOLA, rustcrypto(), CRC32C]
}
