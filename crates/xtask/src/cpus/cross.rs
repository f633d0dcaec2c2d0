//! Cross builds, and the target that has no test suite to run.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use xtask::command::Run;
use xtask::paths;
use xtask::target::{SOFT_FLAGS, Target};

use super::model::CORTEX_A53;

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
    for check in [
        "interrupt masks restored",
        "canaries kept",
        "registers wiped",
    ] {
        let line = report.lines().find(|line| line.starts_with(check));
        println!(
            "{}",
            line.with_context(|| format!("the probe did not report `{check}`"))?
        );
    }
    Ok(())
}
