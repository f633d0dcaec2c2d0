//! The Noise protocols, through the types for `aead` 0.6 and `digest` 0.11. BLAKE2b stays.

use xtask::port::Port;

const MANIFEST: &str = "Cargo.toml";
const RESOLVER: &str = "src/resolvers/default.rs";

#[rustfmt::skip]
pub const PORT: Port = Port {
    name: "snow",
    version: "0.10.3",
    trims: &[(MANIFEST, "[profile.test]…= 1", "")],
    edits: &[
        (MANIFEST, "[dependencies.aes-gcm]…\n\n",
            "[dependencies.kcrypt]\nworkspace = true\nfeatures = [\"aead-0_6\", \"digest-0_11\"]\n\n"),
        (MANIFEST, "[dependencies.chacha20poly1305]…\n\n", ""),
        (MANIFEST, "[dependencies.sha2]…\n\n", ""),
        (MANIFEST, "    \"aes-gcm\",\n", ""),
        (MANIFEST, "    \"chacha20poly1305\",\n", ""),
        (MANIFEST, "    \"sha2…\n", ""),

        (RESOLVER, "aes_gcm::", "kcrypt::aead_0_6::"),
        (RESOLVER, "chacha20poly1305::", "kcrypt::aead_0_6::"),
        (RESOLVER, "KeyInit as", "aead::KeyInit as"),
        (RESOLVER, "sha2::{", "kcrypt::digest_0_11::{digest::"),
        (RESOLVER, "Blake2s, Blake2s256, ", ""),
        (RESOLVER, "hasher: Blake2s256", "hasher: kcrypt::digest_0_11::Blake2s256"),
        (RESOLVER, "Blake2s::default", "Default::default"),
    ],
    replaced: &["aes-gcm", "chacha20poly1305", "sha2"],
};

/// Cacophony's vectors still run.
pub const SLOW_TESTS: &[&str] = &["test_vectors_snow"];
