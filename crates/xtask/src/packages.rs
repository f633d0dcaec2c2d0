//! Making sure that system packages are present.
//!
//! As root on Debian, what is missing is installed. Anywhere else the error names it.
//! On Debian 12, installing QEMU adds backports as an apt source.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, cmd};

use crate::command::{capture, sh};
use crate::paths;

/// Earlier versions compute VAES on ymm registers wrongly.
const OLDEST_QEMU: u32 = 10;
const BACKPORTS_LIST: &str = "/etc/apt/sources.list.d/kcrypt-backports.list";

/// Whether `program` is on the `PATH`.
pub fn have_program(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Makes sure of each `(program, Debian package)`. A program may also be any file's absolute path.
pub fn ensure_programs(needs: &[(&str, &str)]) -> Result<()> {
    let missing = needs.iter().filter(|(program, _)| !have_program(program));
    install(&missing.map(|&(_, package)| package).collect::<Vec<_>>())?;
    for (program, package) in needs {
        ensure!(
            have_program(program),
            "{package} is installed, but {program} is not on the PATH"
        );
    }
    Ok(())
}

/// Makes sure of Debian packages that have no program to look for.
pub fn ensure_packages(packages: &[&str]) -> Result<()> {
    let missing = packages.iter().copied().filter(|package| {
        let query = cmd!(sh(), "dpkg-query --show '--showformat=${db:Status-Status}'");
        !capture(query.arg(package)).is_ok_and(|status| status.starts_with("installed"))
    });
    install(&missing.collect::<Vec<_>>())
}

/// Makes sure of `qemu-system-x86_64`, version 10 or later.
pub fn ensure_qemu_system() -> Result<()> {
    ensure_qemu("qemu-system-x86_64", "qemu-system-x86")
}

/// Makes sure of `qemu-system-aarch64`, version 10 or later.
pub fn ensure_qemu_system_aarch64() -> Result<()> {
    ensure_qemu("qemu-system-aarch64", "qemu-system-arm")
}

/// Makes sure of `qemu-x86_64`, `qemu-aarch64` and the other user-mode emulators, version 10 or later.
pub fn ensure_qemu_user() -> Result<()> {
    ensure_qemu("qemu-x86_64", "qemu-user")
}

fn ensure_qemu(program: &str, package: &str) -> Result<()> {
    let recent = || {
        let banner = capture(cmd!(sh(), "{program} --version"));
        banner.is_ok_and(|banner| major_version(&banner) >= Some(OLDEST_QEMU))
    };
    if recent() {
        return Ok(());
    }
    let wanted =
        format!("{package} {OLDEST_QEMU} or later (on Debian 12, from bookworm-backports)");
    let _lock = prepare_apt(&wanted)?;
    let mut install = apt_install(&[package]);
    if let Some(suite) = enable_backports()? {
        install = install.args(["--target-release", &suite]);
    }
    capture(install)?;
    ensure!(recent(), "{program} is too old: install {wanted}");
    Ok(())
}

fn major_version(banner: &str) -> Option<u32> {
    banner
        .split_once("version ")?
        .1
        .split('.')
        .next()?
        .parse()
        .ok()
}

/// On Debian 12, adds backports from the mirror that the machine already uses, and names the suite.
fn enable_backports() -> Result<Option<String>> {
    const SUITE: &str = "bookworm-backports";
    let format = "$(LABEL)|$(CODENAME)|$(REPO_URI)";
    let sources = capture(apt_get().args(["indextargets", "--format", format]))?;
    let Some(mirror) = sources
        .lines()
        .find_map(|line| line.strip_prefix("Debian|bookworm|"))
    else {
        return Ok(None);
    };
    if !sources.contains(SUITE) {
        fs::write(BACKPORTS_LIST, format!("deb {mirror} {SUITE} main\n"))
            .with_context(|| format!("cannot write {BACKPORTS_LIST}"))?;
        update_apt();
    }
    Ok(Some(SUITE.into()))
}

fn install(packages: &[&str]) -> Result<()> {
    if !packages.is_empty() {
        let _lock = prepare_apt(&packages.join(" "))?;
        capture(apt_install(packages))?;
    }
    Ok(())
}

/// Whether we run as root.
pub fn is_root() -> bool {
    cmd!(sh(), "id -u").read().is_ok_and(|id| id == "0")
}

/// Checks that we may install `wanted`, takes our turn at apt, and refreshes its lists.
fn prepare_apt(wanted: &str) -> Result<fs::File> {
    ensure!(
        is_root() && Path::new("/etc/debian_version").exists(),
        "missing Debian packages: {wanted}. Install them or their equivalents, and run this again"
    );
    println!("installing {wanted}");
    let lock = lock_apt()?;
    update_apt();
    Ok(lock)
}

/// Keeps other runs of xtask from changing apt's lists until the file is dropped.
pub fn lock_apt() -> Result<fs::File> {
    paths::lock("apt")
}

/// Refreshes apt's lists. One unreachable source fails that, but need not hold the package we want.
pub fn update_apt() {
    if let Err(error) = capture(apt_get().arg("update")) {
        eprintln!("warning: {error:#}");
    }
}

fn apt_install(packages: &[&str]) -> Cmd<'static> {
    let install = ["install", "--yes", "--no-install-recommends", "--no-remove"];
    apt_get().args(install).args(packages)
}

fn apt_get() -> Cmd<'static> {
    cmd!(sh(), "apt-get -o DPkg::Lock::Timeout=600").env("DEBIAN_FRONTEND", "noninteractive")
}

#[cfg(test)]
mod tests {
    use super::major_version;

    #[test]
    fn qemu_banners_are_understood() {
        assert_eq!(
            major_version("QEMU emulator version 10.0.2 (Debian 1:10.0.2)"),
            Some(10)
        );
        assert_eq!(major_version("qemu-x86_64 version 7.2.19"), Some(7));
        assert_eq!(major_version("command not found"), None);
    }
}
