//! rustls on kcrypt against OpenSSL, and the other tests in `interop/`.

use anyhow::Result;
use xtask::command::sh;
use xtask::{cargo, packages};

pub fn run() -> Result<()> {
    ensure_programs()?;
    Ok(cargo::command("interop", "test").run()?)
}

pub fn ensure_programs() -> Result<()> {
    // ring, which makes the handshakes, has C in it.
    packages::ensure_programs(&[("openssl", "openssl"), ("cc", "gcc")])
}

/// Prints the lines that put a program on kcrypt, from its manifest and its source.
pub fn print_switch(files: [&str; 2]) -> Result<()> {
    for (file, name) in files.into_iter().zip(["kcrypt-rustls", "kcrypt_rustls"]) {
        let text = sh().read_file(file)?;
        for line in text.lines().filter(|line| line.contains(name)) {
            println!("the switch, in {file}: {}", line.trim());
        }
    }
    Ok(())
}
