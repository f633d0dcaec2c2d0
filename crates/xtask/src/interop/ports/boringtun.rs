//! WireGuard, from ring and RustCrypto to kcrypt's own types.
//!
//! The tests that it marks as ignored stay so: they need Docker and a TUN device.

use xtask::port::Port;

const MANIFEST: &str = "Cargo.toml";
const HANDSHAKE: &str = "src/noise/handshake.rs";
const COOKIES: &str = "src/noise/rate_limiter.rs";
const SESSION: &str = "src/noise/session.rs";

#[rustfmt::skip]
pub const PORT: Port = Port {
    name: "boringtun",
    version: "0.7.1",
    trims: &[
        (MANIFEST, "crate-type…]\n", ""),
        (MANIFEST, "[dev-dependencies.criterion]…\n\n", ""),
    ],
    edits: &[
        (MANIFEST, "[dependencies.aead]…\n\n", "[dependencies.kcrypt]\nworkspace = true\n\n"),
        (MANIFEST, "[dependencies.blake2]…\n\n", ""),
        (MANIFEST, "[dependencies.chacha20poly1305]…\n\n", ""),
        (MANIFEST, "[dependencies.hmac]…\n\n", ""),
        // The ignored tests take random numbers from it.
        (MANIFEST, "[dependencies.ring]", "[dev-dependencies.ring]"),

        (HANDSHAKE, "use aead::…XChaCha20Poly1305;",
            "use kcrypt::{Blake2s128, Blake2s256, ChaCha20Poly1305, HmacBlake2s256, XChaCha20Poly1305};"),
        (HANDSHAKE, "use ring::…\n", ""),
        (HANDSHAKE, "hash.finalize().into()", "hash.finish()"),
        (HANDSHAKE, "use blake2::digest::Update;…unwrap();", "let mut hmac = HmacBlake2s256::new(key).begin();"),
        // kcrypt has no 24-byte BLAKE2s. This one only makes nonces, so other bytes do as well.
        (HANDSHAKE, "-> [u8; 24] {…\n}",
            "-> [u8; 24] {\n    Blake2s256::keyed(key).unwrap().finish_with(data1)[..24].try_into().unwrap()\n}"),
        (HANDSHAKE, "Blake2sMac::new_from_slice", "Blake2s128::keyed"),
        (HANDSHAKE, "blake2::digest::Update::update(&mut hmac, ", "hmac.update("),
        (HANDSHAKE, "finalize_fixed().into()", "finish()"),
        (HANDSHAKE, "LessSafeKey::new(…;", "ChaCha20Poly1305::new(key).unwrap();"),
        (HANDSHAKE, "let tag = key\n…;", "let tag = key.seal(&nonce, aad, &mut ciphertext[..data.len()]).unwrap();"),
        (HANDSHAKE, "ring::error::Unspecified", "kcrypt::Error"),
        (HANDSHAKE, "open_in_place(…;", "open_appended(&nonce, aad, &mut inner_buffer)?;"),
        (HANDSHAKE, "ring::constant_time::verify_slices_are_equal", "kcrypt::constant_time_eq"),
        (HANDSHAKE, ".map_err(|_| WireGuardError::WrongKey)", ".then_some(())\n        .ok_or(WireGuardError::WrongKey)"),
        (HANDSHAKE, "let payload = …;", "let mut sealed = packet.encrypted_cookie.to_vec();"),
        (HANDSHAKE, "new_from_slice", "new"),
        (HANDSHAKE, ".decrypt(…payload)", ".open_appended(packet.nonce.try_into().unwrap(), &mac1, &mut sealed)"),

        (COOKIES, "use aead::…XChaCha20Poly1305};", "use kcrypt::{constant_time_eq, XChaCha20Poly1305};"),
        (COOKIES, "use ring::…;", "use std::convert::TryInto;"),
        (COOKIES, ": Key,", ": [u8; 32],"),
        (COOKIES, "new(&self.cookie_key)", "new(&self.cookie_key).unwrap()"),
        (COOKIES, "GenericArray::from_slice(nonce)", "(&*nonce).try_into().unwrap()"),
        (COOKIES, "encrypt_in_place_detached", "seal"),
        (COOKIES, "if verify_slices_are_equal(…is_err()", "if !constant_time_eq(&computed_mac2, mac2)"),
        (COOKIES, "verify_slices_are_equal(…|_| ", "constant_time_eq(&computed_mac1, mac1)\n                .then_some(())\n                .ok_or("),

        (SESSION, "use ring::…;", "use kcrypt::ChaCha20Poly1305;"),
        (SESSION, "receiver: LessSafeKey::new(…\n            ),", "receiver: ChaCha20Poly1305::new(&receiving_key).unwrap(),"),
        (SESSION, "LessSafeKey::new(…\n", "ChaCha20Poly1305::new(&sending_key).unwrap(),\n"),
        (SESSION, "LessSafeKey", "ChaCha20Poly1305"),
        (SESSION, "seal_in_place_separate_tag(…],\n                )", "seal(&nonce, &[], &mut data[..src.len()])"),
        (SESSION, "open_in_place(…],\n                )", "open_appended(&nonce, &[], &mut dst[..ct_len])"),
    ],
    replaced: &["ring", "chacha20poly1305", "blake2", "hmac"],
};
