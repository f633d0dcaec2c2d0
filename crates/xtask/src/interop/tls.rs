//! rustls on kcrypt against OpenSSL, and the other tests in `interop/`.

use anyhow::Result;
use xshell::cmd;
use xtask::command::sh;
use xtask::packages;

pub fn run() -> Result<()> {
    // ring, which makes the handshakes, has C in it.
    packages::ensure_programs(&[("openssl", "openssl"), ("cc", "gcc")])?;
    Ok(cmd!(
        sh(),
        "cargo test --quiet --manifest-path interop/Cargo.toml"
    )
    .run()?)
}
