//! `cargo xtask kernel`: kcrypt on bare metal.

use anyhow::Result;
use xtask::command::{Run, step};
use xtask::target::Target;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<()> {
    step("The library builds for bare metal, with no flags");
    let target = Target::prepare("x86_64-unknown-none")?;
    target.cargo("build", &[]).args(["-p", "kcrypt-core"]).run()
}
