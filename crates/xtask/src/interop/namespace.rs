//! A network namespace that holds nothing but what a check puts in it.

use std::{env, fs};

use anyhow::{Context, Result};
use xshell::cmd;
use xtask::command::{capture, sh};
use xtask::packages;

/// Tells the second run of xtask which namespace the first is in.
const OUTER: &str = "KCRYPT_OUTER_NETNS";

fn current() -> Result<std::path::PathBuf> {
    fs::read_link("/proc/self/ns/net").context("this check needs Linux's network namespaces")
}

pub fn is_private() -> Result<bool> {
    match env::var_os(OUTER) {
        Some(outer) => Ok(outer != current()?),
        None => Ok(false),
    }
}

/// Calls `prepare`, which may use the network, and then `check` in a new namespace. For that xtask
/// runs itself again, with the check's `name`.
pub fn isolate(name: &str, prepare: fn() -> Result<()>, check: fn() -> Result<()>) -> Result<()> {
    if is_private()? {
        ip("link set lo up")?;
        return check();
    }
    let outer = current()?;
    packages::ensure_programs(&[("ip", "iproute2"), ("unshare", "util-linux")])?;
    prepare()?;
    let map_root = (!packages::is_root()).then_some("--map-root-user");
    let xtask = env::current_exe()?;
    let unshare = cmd!(sh(), "unshare {map_root...} --net {xtask} interop {name}");
    Ok(unshare.env(OUTER, outer).quiet().run()?)
}

/// Runs `ip` with these space-separated arguments.
pub fn ip(arguments: &str) -> Result<()> {
    assert!(
        is_private()?,
        "the machine's own network must be left alone"
    );
    capture(sh().cmd("ip").args(arguments.split(' '))).map(drop)
}
