//! Cross builds, and the targets that have no test suite to run.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use xtask::command::Run;
use xtask::paths;
use xtask::target::{SOFT_FLAGS, Target};

use super::immediates;
use super::model::CORTEX_A53;

/// The first two cover both object formats and both architectures.
const SYSTEMS: [&str; 4] = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "aarch64-pc-windows-msvc",
    "x86_64-apple-darwin",
];

/// A dev build, without the debug information and incremental state that only cost time here.
pub fn cargo(target: &Target, subcommand: &str, optimised: bool) -> Command {
    let mut cargo = target.cargo(subcommand, SOFT_FLAGS);
    cargo
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    if !optimised {
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    }
    cargo
}

/// Where [`cargo`] leaves its binaries.
pub fn products(target: &Target) -> PathBuf {
    paths::target().join(target.triple()).join("debug")
}

pub fn soft_float_arm() -> Result<()> {
    let target = Target::prepare("aarch64-unknown-none-softfloat")?;
    cargo(&target, "build", true)
        .args(["--package", "cpu-probe"])
        .read()?;
    let mut qemu = Command::new("qemu-aarch64");
    qemu.args(["-cpu", CORTEX_A53.cpu])
        .arg(products(&target).join("cpu-probe"));
    let report = qemu.read()?;
    println!("{}: {}", CORTEX_A53.cpu, CORTEX_A53.check_report(&report)?);
    for check in ["canaries kept", "registers wiped"] {
        let line = report.lines().find(|line| line.starts_with(check));
        println!(
            "{}",
            line.with_context(|| format!("the probe did not report `{check}`"))?
        );
    }
    Ok(())
}

/// A build, since a check would assemble nothing. Linking would need those systems' SDKs.
pub fn other_systems(short: bool) -> Result<()> {
    let files = immediates::check(&paths::root().join("crates/kcrypt/src/drivers/x86_64"))?;
    println!("none of the {files} x86 assembly files has an immediate that macOS would misread");
    for triple in &SYSTEMS[..if short { 2 } else { SYSTEMS.len() }] {
        let mut build = cargo(&Target::prepare(triple)?, "build", false);
        build
            .args(["--package", "kcrypt", "--all-features"])
            .read()?;
        println!("{triple}: the library builds");
    }
    Ok(())
}
