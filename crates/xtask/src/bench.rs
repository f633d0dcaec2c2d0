//! `cargo xtask bench`: builds the programs in `benches/`, each with the right flags, and runs them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xtask::command::{Run, cargo_with_flags};
use xtask::target::SOFT_FLAGS;
use xtask::{packages, paths};

#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// Passed to the benchmark, whose `--help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    match args.options.split_first() {
        Some((first, options)) if first == "policies" => policies()?.args(options).run(),
        _ if runs_everything(&args.options) => {
            // Both are built first, so that a failed build cannot leave the docs half rewritten.
            let programs = [speed(&args.options)?, policies()?];
            programs
                .into_iter()
                .try_for_each(|mut program| program.args(&args.options).run())
        }
        _ => speed(&args.options)?.args(&args.options).run(),
    }
}

/// Whether there are only options that both programs take, so that nothing is singled out.
fn runs_everything(options: &[String]) -> bool {
    match options {
        [] => true,
        [option, _, rest @ ..] if option == "--rounds" => runs_everything(rest),
        [option, rest @ ..] => {
            (option == "--write-docs" || option.starts_with("--rounds=")) && runs_everything(rest)
        }
    }
}

/// Built with no flags, since the workspace's would hold RustCrypto to software AES.
fn speed(options: &[String]) -> Result<Command> {
    let mut speed = build("speed", "peers", &[], "target")?;
    let chose_openssl = options.iter().any(|word| word.starts_with("--openssl"));
    if !chose_openssl && let Some(library) = current_openssl() {
        speed.arg("--openssl").arg(library);
    }
    Ok(speed)
}

/// Built with the soft flags, so that the scalar fallback is scalar.
fn policies() -> Result<Command> {
    build("policies", "legacy", SOFT_FLAGS, "target/soft")
}

/// Each set of flags has its own folder, or one build would undo the other.
fn build(program: &str, feature: &str, rustflags: &[&str], folder: &str) -> Result<Command> {
    let package = paths::root().join("benches");
    let folder = package.join(folder);
    let mut cargo = cargo_with_flags(rustflags);
    cargo.current_dir(package);
    cargo.args(["build", "--release", "--bin", program]);
    cargo.args(["--no-default-features", "--features", feature]);
    cargo.arg("--target-dir").arg(&folder).run()?;
    Ok(Command::new(folder.join("release").join(program)))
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_filter_or_a_tier_leaves_the_policies_out() {
        let all = |line: &str| {
            let options: Vec<_> = line.split_whitespace().map(String::from).collect();
            super::runs_everything(&options)
        };
        assert!(all("") && all("--rounds 5 --write-docs") && all("--rounds=5"));
        assert!(!all("gcm") && !all("--rounds 5 xts") && !all("--tier aesni") && !all("--help"));
    }
}
