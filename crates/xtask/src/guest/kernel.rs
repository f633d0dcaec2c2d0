//! Debian's packages of Linux, unpacked into the cache rather than installed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::command::{capture, sh};
use crate::{packages, paths};

const SERIES: &str = "6.12";

/// One of Debian's configurations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// An ordinary kernel, without the drivers that a virtual machine has no use for.
    Cloud,
    /// `PREEMPT_RT`.
    RealTime,
}

/// The latest revision of a flavour.
#[derive(Debug)]
pub struct Kernel {
    /// As `uname -r` prints it.
    pub release: String,
    folder: PathBuf,
}

impl Kernel {
    /// Fetches its image and modules, unless the cache has them.
    pub fn fetch(flavour: Flavour) -> Result<Self> {
        let flavour = match flavour {
            Flavour::Cloud => "cloud-amd64",
            Flavour::RealTime => "rt-amd64",
        };
        let fetch = || -> Result<Self> {
            // Debian 12 has the series beside its own, and Debian 13 as its own.
            let names = [format!("{SERIES}-{flavour}"), flavour.into()];
            let package = (names.iter())
                .flat_map(|name| dependencies(&format!("linux-image-{name}")).unwrap_or_default())
                .find(|package| package.starts_with(&format!("linux-image-{SERIES}.")))
                .with_context(|| format!("apt knows no linux-image-{SERIES}-{flavour}"))?;
            Ok(Self {
                release: package["linux-image-".len()..].into(),
                folder: paths::cached(&package, |folder| unpack(folder, &[&package]))?,
            })
        };
        let _lists = packages::lock_apt()?;
        fetch().or_else(|_| {
            // The package lists may be missing or out of date.
            packages::update_apt();
            fetch()
        })
    }

    pub(super) fn image(&self) -> PathBuf {
        self.folder.join(format!("boot/vmlinuz-{}", self.release))
    }

    /// The files of these modules and of all that they need, in an order in which they load.
    /// `depmod` would tell, but only after decompressing thousands of others.
    pub(super) fn modules(&self, names: &str) -> Result<Vec<PathBuf>> {
        let folder = &self.folder;
        let listing = capture(cmd!(
            sh(),
            "find {folder} -name *.ko* -o -name modules.builtin"
        ))?;
        let files: Vec<_> = listing.lines().map(Path::new).collect();
        let built_in = files.iter().find(|file| file.ends_with("modules.builtin"));
        let built_in = fs::read_to_string(built_in.context("there is no modules.builtin")?)?;
        let mut order = Vec::new();
        for name in names.split_whitespace() {
            if !built_in.lines().any(|file| is_module(file.as_ref(), name)) {
                add_module(name, &files, &mut order)?;
            }
        }
        Ok(order)
    }

    /// Fetches what modules are built against, and returns the folder that Kbuild is run in.
    pub fn headers(&self) -> Result<PathBuf> {
        let package = format!("linux-headers-{}", self.release);
        let needs = dependencies(&package)?;
        let needs = |prefixes: &'static [&str]| {
            let matches = |name: &&str| prefixes.iter().any(|prefix| name.starts_with(prefix));
            needs.iter().map(String::as_str).filter(matches)
        };
        let tools = ["make", "libelf1"].into_iter().chain(needs(&["gcc-"]));
        packages::ensure_packages(&tools.collect::<Vec<_>>())?;

        let within = Path::new("usr/src").join(&package);
        let _lists = packages::lock_apt()?;
        let folder = paths::cached(&package, |folder| {
            let parts = needs(&["linux-headers-", "linux-kbuild-"]).chain([&*package]);
            unpack(folder, &parts.collect::<Vec<_>>())?;
            let makefile = folder.join(&within).join("Makefile");
            let sources = format!("{}/usr/src/", folder.display());
            let text = fs::read_to_string(&makefile)?.replace("/usr/src/", &sources);
            fs::write(makefile, text)?;
            // With this, Kbuild would want pahole, to describe a module's types to BPF.
            fs::remove_file(folder.join(&within).join("vmlinux")).ok();
            Ok(())
        })?;
        Ok(folder.join(within))
    }
}

fn is_module(file: &Path, name: &str) -> bool {
    let stem = file.file_prefix().unwrap_or_default().to_string_lossy();
    stem.replace('-', "_") == name.replace('-', "_")
}

fn add_module(name: &str, files: &[&Path], order: &mut Vec<PathBuf>) -> Result<()> {
    let file = files.iter().find(|file| is_module(file, name));
    let file = file.with_context(|| format!("the kernel has no module {name}"))?;
    if !order.iter().any(|listed| listed == file) {
        let needs = capture(cmd!(sh(), "modinfo --field depends {file}"))?;
        for need in needs.trim().split_terminator(',') {
            add_module(need, files, order)?;
        }
        order.push(file.into());
    }
    Ok(())
}

fn dependencies(package: &str) -> Result<Vec<String>> {
    let listing = capture(cmd!(sh(), "apt-cache depends {package}").env("LC_ALL", "C"))?;
    let names = listing
        .lines()
        .filter_map(|line| line.split_once("Depends: "));
    Ok(names.map(|(_, name)| name.into()).collect())
}

fn unpack(folder: &Path, packages: &[&str]) -> Result<()> {
    println!("fetching {}", packages.join(" "));
    fs::create_dir_all(folder)?;
    let _in_folder = sh().push_dir(folder);
    capture(cmd!(sh(), "apt-get download {packages...}"))?;
    let archives = sh().read_dir(".")?;
    ensure!(archives.len() == packages.len(), "apt fetched {archives:?}");
    for archive in archives {
        capture(cmd!(sh(), "dpkg-deb --extract {archive} ."))?;
        fs::remove_file(archive)?;
    }
    Ok(())
}
