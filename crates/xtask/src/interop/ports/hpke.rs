//! RFC 9180, through the types for `aead` 0.5. Its hashes stay, as they are on `digest` 0.10.
//!
//! This release is on `aead` 0.5, and has the RFC's vectors in its package, which 0.15 leaves out.

use xtask::port::Port;

const MANIFEST: &str = "Cargo.toml";

#[rustfmt::skip]
pub const PORT: Port = Port {
    name: "hpke",
    version: "0.13.0",
    trims: &[(MANIFEST, "[dev-dependencies.criterion]…\n\n", "")],
    edits: &[
        (MANIFEST, "[dependencies.aes-gcm]…\n\n",
            "[dependencies.kcrypt]\nworkspace = true\nfeatures = [\"aead-0_5\"]\n\n"),
        (MANIFEST, "[dependencies.chacha20poly1305]…\n\n", ""),
        ("src/aead/aes_gcm.rs", "aes_gcm::", "kcrypt::aead_0_5::"),
        ("src/aead/chacha20_poly1305.rs", "chacha20poly1305::", "kcrypt::aead_0_5::"),
    ],
    replaced: &["aes-gcm", "chacha20poly1305"],
};
