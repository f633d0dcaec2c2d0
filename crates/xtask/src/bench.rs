//! `cargo xtask bench`: builds the programs in `benches/`, each with the right flags, and runs them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xtask::command::{Run, cargo_with_flags};
use xtask::{packages, paths};

#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Passed to the benchmark, whose `--help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    // The workspace's flags would hold RustCrypto to software AES.
    let mut speed = build("speed", &[])?;
    let chose_openssl = args
        .options
        .iter()
        .any(|word| word.starts_with("--openssl"));
    if !chose_openssl && let Some(library) = current_openssl() {
        speed.arg("--openssl").arg(library);
    }
    speed.args(&args.options).run()
}

fn build(program: &str, rustflags: &[&str]) -> Result<Command> {
    let package = paths::root().join("benches");
    let target = package.join("target");
    let mut cargo = cargo_with_flags(rustflags);
    cargo.current_dir(package);
    cargo.args(["build", "--release", "--bin", program]);
    cargo.arg("--target-dir").arg(&target).run()?;
    Ok(Command::new(target.join("release").join(program)))
}

/// conda-forge's libcrypto, if micromamba is here: a distribution's can be older and slower.
fn current_openssl() -> Option<PathBuf> {
    if !packages::have_program("micromamba") {
        return None;
    }
    let fetched = paths::cached("bench-openssl", |folder| {
        eprintln!("fetching OpenSSL from conda-forge");
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--channel", "conda-forge", "--prefix"]);
        create.arg(folder).arg("openssl").read().map(drop)
    });
    let folder = fetched.inspect_err(|error| eprintln!("using the system's OpenSSL: {error:#}"));
    let library = format!("lib/libcrypto{}", std::env::consts::DLL_SUFFIX);
    Some(folder.ok()?.join(library))
}
