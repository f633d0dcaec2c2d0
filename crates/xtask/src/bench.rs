//! `cargo xtask bench`: builds the programs in `benches/`, each with the right flags, and runs them.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};
use xtask::command::{capture, rustflags, sh};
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
    // A path among the options is relative to where the user is.
    let here = &Shell::new()?;
    let all = &args.options[..];
    let (programs, options) = match all.split_first() {
        Some((first, options)) if first == "policies" => (vec![policies(here)?], options),
        // Both are built first, so that a failed build cannot leave the docs half rewritten.
        _ if runs_everything(all) => (vec![speed(here, all)?, policies(here)?], all),
        _ => (vec![speed(here, all)?], all),
    };
    for program in programs {
        program.args(options).quiet().run()?;
    }
    Ok(())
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
fn speed<'a>(here: &'a Shell, options: &[String]) -> Result<Cmd<'a>> {
    if cfg!(all(target_arch = "x86_64", target_os = "linux"))
        && packages::have_program("dpkg-query")
    {
        packages::ensure_packages(&["libipsec-mb1"])?;
    }
    let mut speed = here.cmd(build("speed", "peers", &[], "target")?);
    let chose_openssl = options.iter().any(|word| word.starts_with("--openssl"));
    if !chose_openssl && let Some(library) = current_openssl() {
        speed = speed.arg("--openssl").arg(library);
    }
    Ok(speed)
}

/// Built with the soft flags, so that the scalar fallback is scalar.
fn policies(here: &Shell) -> Result<Cmd<'_>> {
    Ok(here.cmd(build("policies", "legacy", SOFT_FLAGS, "target/soft")?))
}

/// Each set of flags has its own folder, or one build would undo the other.
fn build(program: &str, feature: &str, flags: &[&str], folder: &str) -> Result<PathBuf> {
    let folder = paths::root().join("benches").join(folder);
    let build = cmd!(
        sh(),
        "cargo build --release --manifest-path benches/Cargo.toml --bin {program}
            --no-default-features --features {feature} --target-dir {folder}"
    );
    build.envs(rustflags(flags)).run()?;
    Ok(folder.join("release").join(program))
}

/// conda-forge's libcrypto, if micromamba is here: a distribution's can be older and slower.
fn current_openssl() -> Option<PathBuf> {
    if !packages::have_program("micromamba") {
        return None;
    }
    let fetched = paths::cached("bench-openssl", |folder| {
        eprintln!("fetching OpenSSL from conda-forge");
        let create = cmd!(sh(), "micromamba create --yes --channel conda-forge");
        capture(create.arg("--prefix").arg(folder).arg("openssl")).map(drop)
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
