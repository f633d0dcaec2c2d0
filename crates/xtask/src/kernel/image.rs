//! Building the example kernel.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use xtask::command::Run;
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

/// Cargo for the kernel. Only `soft-fallback` gets flags, and so a build folder of its own.
pub fn cargo(target: &str, subcommand: &str, features: &[&str]) -> Result<(Command, PathBuf)> {
    let (flags, folder) = match features.contains(&"soft-fallback") {
        true => (SOFT_FLAGS, "kernel/soft"),
        false => (&[][..], "kernel/plain"),
    };
    let folder = paths::scratch(folder)?;
    let mut cargo = Target::prepare(target)?.cargo(subcommand, flags);
    cargo.args([
        "--manifest-path",
        "examples/kernel/Cargo.toml",
        "--features",
        &features.join(","),
    ]);
    cargo.arg("--target-dir").arg(&folder);
    Ok((cargo, folder.join(target)))
}

impl Image {
    pub fn build(profile: Profile, features: &[&str]) -> Result<Self> {
        let (mut cargo, products) = cargo(TARGET, "build", features)?;
        cargo.arg("--quiet").args(profile.args()).read()?;
        let name = [&[profile.folder()], features].concat().join("-");
        let elf = paths::scratch("kernel/images")?.join(&name);
        fs::copy(products.join(profile.folder()).join("kernel"), &elf)?;
        Ok(Self { name, elf })
    }
}
