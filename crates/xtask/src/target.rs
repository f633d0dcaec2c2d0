//! Building for another target, whether or not rustup has installed it.
//!
//! An installed target is used as it is. Otherwise a bare-metal target gets a sysroot, compiled
//! once into the cache, after which builds are plain stable Rust; a hosted one uses `-Zbuild-std`,
//! unless conda-forge has its library. The toolchain is never changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command::{Run, cargo_with_flags};
use crate::{packages, paths};

/// The flags that keep the `aes` and `polyval` crates scalar, which `soft-fallback` needs.
pub const SOFT_FLAGS: &[&str] = &[
    "--cfg",
    "aes_backend=\"soft\"",
    "--cfg",
    "polyval_backend=\"soft\"",
];

/// Fetching its standard library from conda-forge is much quicker than compiling it.
const PACKAGED_TARGET: &str = "x86_64-pc-windows-msvc";

const LIBRARY_IN_SYSROOT: &str = "lib/rustlib/src/rust/library";

/// A target that is ready to build for.
#[derive(Debug)]
pub struct Target {
    triple: String,
    library: Library,
}

/// Where the target's standard library comes from.
#[derive(Debug)]
enum Library {
    Installed,
    Sysroot(PathBuf),
    Source(PathBuf),
}

impl Target {
    /// Finds, fetches or compiles the standard library for `triple`.
    pub fn prepare(triple: &str) -> Result<Self> {
        let libraries = rustc(&["--print", "target-libdir", "--target", triple])?;
        let library = if Path::new(&libraries).is_dir() {
            Library::Installed
        } else if triple.contains("-none") || triple.ends_with("-uefi") {
            Library::Sysroot(bare_sysroot(triple)?)
        } else if triple == PACKAGED_TARGET && packages::have_program("micromamba") {
            Library::Sysroot(rust_component(&format!("rust-std-{triple}"))?)
        } else {
            Library::Source(library_source()?)
        };
        Ok(Self {
            triple: triple.into(),
            library,
        })
    }

    /// `triple` with a standard library that each build compiles with its own flags.
    pub fn from_source(triple: &str) -> Result<Self> {
        Ok(Self {
            triple: triple.into(),
            library: Library::Source(library_source()?),
        })
    }

    /// The target's name.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// `cargo SUBCOMMAND --target TRIPLE`, in the project's root.
    ///
    /// rustc gets `rustflags` and the place of the standard library, and nothing else: neither
    /// `RUSTFLAGS` nor the workspace's flags apply. Pass [`SOFT_FLAGS`] to have those.
    pub fn cargo(&self, subcommand: &str, rustflags: &[&str]) -> Command {
        let sysroot = match &self.library {
            Library::Sysroot(sysroot) => Some(format!("--sysroot={}", sysroot.display())),
            _ => None,
        };
        let flags: Vec<_> = rustflags
            .iter()
            .copied()
            .chain(sysroot.as_deref())
            .collect();
        let mut cargo = cargo_with_flags(&flags);
        cargo.args([subcommand, "--target", &self.triple]);
        if let Library::Source(source) = &self.library {
            build_std(&mut cargo, source, "std,panic_abort,panic_unwind");
        }
        cargo
    }
}

fn rustc(args: &[&str]) -> Result<String> {
    let output = Command::new("rustc")
        .args(args)
        .current_dir(paths::root())
        .read()?;
    Ok(output.trim().into())
}

/// The compiler's release, such as `1.95.0`.
pub fn rust_version() -> Result<String> {
    let banner = rustc(&["--version"])?;
    let version = banner.split(' ').nth(1);
    Ok(version.context("rustc printed no version")?.into())
}

fn build_std(cargo: &mut Command, source: &Path, crates: &str) {
    cargo.arg(format!("-Zbuild-std={crates}"));
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
}

/// The standard library's source: rustup's `rust-src` if it is there, or else conda-forge's.
pub fn library_source() -> Result<PathBuf> {
    let installed = Path::new(&rustc(&["--print", "sysroot"])?).join(LIBRARY_IN_SYSROOT);
    if installed.is_dir() {
        return Ok(installed);
    }
    Ok(rust_component("rust-src")?.join(LIBRARY_IN_SYSROOT))
}

/// A sysroot in the cache that holds one of conda-forge's Rust components, in the compiler's version.
pub fn rust_component(name: &str) -> Result<PathBuf> {
    let version = rust_version()?;
    paths::cached(&format!("{name}-{version}"), |folder| {
        ensure!(
            packages::have_program("micromamba"),
            "{name} is missing: add it or the target with rustup, or install micromamba"
        );
        println!("fetching {name} {version}");
        let mut create = Command::new("micromamba");
        create.args([
            "create",
            "--yes",
            "--no-deps",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        create.arg(folder).arg(format!("{name}={version}")).read()?;
        Ok(())
    })
}

/// Compiles `core`, `alloc` and `compiler_builtins` for `triple`, by building an empty crate.
fn bare_sysroot(triple: &str) -> Result<PathBuf> {
    const MANIFEST: &str =
        "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    paths::cached(
        &format!("sysroot-{triple}-{}", rust_version()?),
        |sysroot| {
            let source = library_source()?;
            println!("compiling the standard library for {triple}");
            let project = sysroot.join("build");
            fs::create_dir_all(&project)?;
            fs::write(project.join("Cargo.toml"), MANIFEST)?;
            fs::write(project.join("lib.rs"), "#![no_std]\n")?;

            // Without bitcode, nothing could be built against this sysroot with LTO.
            let mut cargo = cargo_with_flags(&["-Cembed-bitcode=yes"]);
            cargo.args(["build", "--release", "--target", triple]);
            cargo.arg("--manifest-path").arg(project.join("Cargo.toml"));
            cargo.arg("--target-dir").arg(&project);
            build_std(&mut cargo, &source, "core,alloc");
            cargo.read()?;

            let libraries = sysroot.join("lib/rustlib").join(triple).join("lib");
            fs::create_dir_all(&libraries)?;
            for entry in fs::read_dir(project.join(triple).join("release/deps"))? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with("lib") && !name.starts_with("libempty") {
                    fs::rename(entry.path(), libraries.join(name))?;
                }
            }
            Ok(fs::remove_dir_all(project)?)
        },
    )
}
