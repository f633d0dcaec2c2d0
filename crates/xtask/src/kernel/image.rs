//! Building the example kernel.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use xshell::Cmd;
use xtask::command::capture;
use xtask::paths;
use xtask::target::{SOFT_FLAGS, Target};

pub const TARGET: &str = "x86_64-unknown-none";

/// One build of the kernel.
#[derive(Debug)]
pub struct Image {
    pub name: String,
    pub elf: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }

    pub fn args(self) -> &'static [&'static str] {
        match self {
            Self::Debug => &[],
            Self::Release => &["--release"],
        }
    }
}

/// Every build leaves its kernel in the same file, so one run of xtask uses the images at a time.
pub fn lock() -> Result<fs::File> {
    paths::lock("kernel-images")
}

/// Cargo for the kernel. Only `soft-fallback` gets flags, and so a build folder of its own.
pub fn cargo(target: &str, subcommand: &str, features: &[&str]) -> Result<(Cmd<'static>, PathBuf)> {
    let (flags, folder) = match features.contains(&"soft-fallback") {
        true => (SOFT_FLAGS, "kernel/soft"),
        false => (&[][..], "kernel/plain"),
    };
    let folder = paths::scratch(folder)?;
    let cargo = Target::prepare(target)?
        .cargo(subcommand, flags)
        .args(["--manifest-path", "examples/kernel/Cargo.toml"])
        .args(["--features", &features.join(",")])
        .arg("--target-dir")
        .arg(&folder);
    Ok((cargo, folder.join(target)))
}

impl Image {
    pub fn build(profile: Profile, features: &[&str]) -> Result<Self> {
        let (cargo, products) = cargo(TARGET, "build", features)?;
        capture(cargo.arg("--quiet").args(profile.args()))?;
        let name = [&[profile.folder()], features].concat().join("-");
        let elf = paths::scratch("kernel/images")?.join(&name);
        fs::copy(products.join(profile.folder()).join("kernel"), &elf)?;
        Ok(Self { name, elf })
    }
}
