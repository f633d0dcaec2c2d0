//! rustls on kcrypt against OpenSSL, and the other tests in `interop/`.

use anyhow::Result;
use xtask::command::{Run, cargo};
use xtask::packages;

pub fn run() -> Result<()> {
    // ring, which makes the handshakes, has C in it.
    packages::ensure_programs(&[("openssl", "openssl"), ("cc", "gcc")])?;
    let manifest = ["--manifest-path", "interop/Cargo.toml"];
    cargo().args(["test", "--quiet"]).args(manifest).run()
}
