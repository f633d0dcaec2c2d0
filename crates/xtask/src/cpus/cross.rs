//! Cross builds, and the target that has no test suite to run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Cmd, cmd};
use xtask::command::{capture, sh};
use xtask::paths;
use xtask::target::{SOFT_FLAGS, Target};

use super::model::CORTEX_A53;

/// A dev build, without the debug information and incremental state that only cost time here.
pub fn cargo(target: &Target, subcommand: &str, optimised: bool) -> Cmd<'static> {
    let cargo = (target.cargo(subcommand, SOFT_FLAGS))
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0");
    if optimised {
        return cargo;
    }
    // The workspace gives kcrypt a level of its own.
    (cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0"))
        .arg("--config=profile.dev.package.kcrypt.opt-level=0")
}

/// Where [`cargo`] leaves its binaries.
pub fn products(target: &Target) -> PathBuf {
    paths::target().join(target.triple()).join("debug")
}

pub fn soft_float_arm() -> Result<()> {
    let target = Target::prepare("aarch64-unknown-none-softfloat")?;
    capture(cargo(&target, "build", true).args(["--package", "cpu-probe"]))?;
    let (cpu, probe) = (CORTEX_A53.cpu, products(&target).join("cpu-probe"));
    let report = capture(cmd!(sh(), "qemu-aarch64 -cpu {cpu} {probe}"))?;
    println!("{cpu}: {}", CORTEX_A53.check_report(&report)?);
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
