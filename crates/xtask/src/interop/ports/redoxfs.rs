//! Redox's file system, from `xts-mode` and `aes` to kcrypt's own types.

use xtask::port::Port;

const MANIFEST: &str = "Cargo.toml";
const KEY: &str = "src/key.rs";
const HEADER: &str = "src/header.rs";
const BLOCKS: &str = "src/filesystem.rs";

#[rustfmt::skip]
pub const PORT: Port = Port {
    name: "redoxfs",
    version: "0.9.1",
    trims: &[
        // Its commands, and the tests that mount an image through FUSE.
        (MANIFEST, "[[bin]]…\n\n", ""),
        (MANIFEST, "[[test]]…\n\n", ""),
        (MANIFEST, "[dev-dependencies.assert_cmd]…\n\n", ""),
        (MANIFEST, "\"env_logger\",", ""),
        (MANIFEST, "\"humansize\",", ""),
        (MANIFEST, "\"termion\",", ""),
    ],
    edits: &[
        (MANIFEST, "[dependencies.aes]…\n\n", "[dependencies.kcrypt]\nworkspace = true\n\n"),
        (MANIFEST, "[dependencies.xts-mode]…\n\n", ""),

        // Opening tries every key slot, and an unused one decrypts to equal halves.
        (KEY, "use aes::…Xts128;", "use kcrypt::{AesXtsAllowingEqualHalves as Xts, RawAesEcb as Aes128};"),
        (KEY, "aes::Block::from(self.0);\n", "self.0;\n"),
        (KEY, "crypt_block(&mut block)", "crypt_block_in_place(&mut block).unwrap()"),
        (KEY, "new(&aes::Block::from(self.0))", "new(&self.0).unwrap()"),
        (KEY, "Xts128<Aes128>", "Xts"),
        (KEY, "Xts128::new(", "Xts::new(["),
        (KEY, ".into_aes(),\n        ))", ".0,\n        ].as_flattened()).unwrap())"),
        (KEY, ".into_aes(),", ".0,"),

        // The header's hash is a partial sector.
        (HEADER, "use aes::…Xts128};", "use kcrypt::AesXtsAllowingEqualHalves as Xts;"),
        (HEADER, "Xts128<Aes128>", "Xts"),
        (HEADER, "aes::Block::from", "<[u8; 16]>::from"),
        (HEADER, "crypt_area(…);", "crypt(&u128::from(self.generation()).to_le_bytes(), &mut block).unwrap();"),

        (BLOCKS, "use aes::…\n", ""),
        (BLOCKS, "use xts_mode::…;", "use kcrypt::AesXtsAllowingEqualHalves as Xts;"),
        (BLOCKS, "Xts128<Aes128>", "Xts"),
        (BLOCKS, "crypt_area(…);", "crypt_sectors(addr.index(), BLOCK_SIZE as usize, data).unwrap();"),
    ],
    // kcrypt's own fallback is a later `aes`.
    replaced: &["xts-mode", "aes v0.8"],
};

/// They fill large directories, and encrypt nothing.
pub const SLOW_TESTS: &[&str] = &["tests::many_", "tests::split_htree"];
