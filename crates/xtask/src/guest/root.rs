//! The guest's root file system, made of this machine's programs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::Kernel;
use crate::command::{capture, sh};
use crate::packages;

/// A root file system in the making.
#[derive(Debug)]
pub struct Root(PathBuf);

impl Root {
    /// Starts one in the empty `folder`, with BusyBox. It also gets `ip` and each of `programs`, a
    /// name and its Debian package, in `/sbin`.
    pub fn new(folder: &Path, programs: &[(&str, &str)]) -> Result<Self> {
        ensure!(
            cfg!(target_arch = "x86_64"),
            "the guest borrows this machine's programs, so it must be x86-64"
        );
        packages::ensure_qemu_system()?;
        let programs = [&[("ip", "iproute2")], programs].concat();
        let tools = [("busybox", "busybox-static"), ("modinfo", "kmod")];
        packages::ensure_programs(&[&programs[..], &tools].concat())?;

        let root = Self(folder.join("root"));
        sh().write_file(root.0.join("init"), include_str!("init.sh"))?;
        let places = programs.iter().map(|&(name, _)| ("sbin", name));
        for (place, name) in places.chain([("bin", "busybox")]) {
            let path = cmd!(sh(), "sh -c 'command -v $0' {name}").read()?;
            let place = format!("{place}/{name}");
            root.add_file(path.as_ref(), &place)?;
            root.add_libraries_of(&place)?;
        }
        Ok(root)
    }

    /// Copies a file in, to a path that is relative to the root.
    pub fn add_file(&self, file: &Path, place: &str) -> Result<()> {
        let to = self.0.join(place);
        fs::create_dir_all(to.parent().expect("it is under the root"))?;
        fs::copy(file, to).with_context(|| format!("cannot copy {}", file.display()))?;
        Ok(())
    }

    /// Compiles a Rust program of one file into `/bin`.
    pub fn compile(&self, source: &str, name: &str) -> Result<()> {
        let program = self.0.join("bin").join(name);
        let flags = [
            "--edition=2024",
            "-Dwarnings",
            "-Copt-level=1",
            "-Cstrip=symbols",
        ];
        capture(cmd!(sh(), "rustc {flags...} -o {program} {source}"))?;
        self.add_libraries_of(&format!("bin/{name}"))
    }

    fn add_libraries_of(&self, place: &str) -> Result<()> {
        // `ldd` fails on a static program.
        let listing = capture(sh().cmd("ldd").arg(self.0.join(place))).unwrap_or_default();
        let mut libraries = listing
            .split_whitespace()
            .filter(|word| word.starts_with('/'));
        libraries.try_for_each(|library| self.add_file(library.as_ref(), &library[1..]))
    }

    /// Readies the folder to boot `kernel`, which will load the named `modules`.
    pub fn pack(&self, kernel: &Kernel, modules: &str) -> Result<()> {
        let _in_root = sh().push_dir(&self.0);
        sh().remove_path("modules")?;
        for (index, file) in kernel.modules(modules)?.iter().enumerate() {
            let name = file.file_name().unwrap_or_default().display();
            self.add_file(file, &format!("modules/{index:02}-{name}"))?;
        }
        sh().copy_file(kernel.image(), "../vmlinuz")?;
        // Decompressing is slow under emulation.
        let pack = "busybox unxz modules/*.xz && chmod +x init && \
            find . | busybox cpio -o -H newc >../initrd";
        capture(cmd!(sh(), "sh -c {pack}")).map(drop)
    }
}
