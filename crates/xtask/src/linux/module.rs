//! Building `examples/linux-module` by its own Makefile, and reading what objtool made of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::cmd;
use xtask::command::{capture, sh};
use xtask::paths;
use xtask::target::{self, Target};

const SOURCES: &str = "examples/linux-module";

#[derive(Clone, Copy, Debug)]
pub enum Build {
    Ordinary,
    Unguarded,
}

pub fn lint() -> Result<()> {
    let manifest = ["--manifest-path", &format!("{SOURCES}/Cargo.toml")];
    capture(cmd!(sh(), "cargo fmt --check {manifest...}"))?;
    // With the module's folder, profile and environment, it shares the procedural macros with that.
    let clippy = Target::prepare("x86_64-unknown-none")?.cargo("clippy", &[]);
    let clippy = clippy.args(manifest).args(["--release", "--target-dir"]);
    let clippy = clippy.arg(paths::scratch("linux/cargo")?);
    let clippy = clippy.env("RUSTC_BOOTSTRAP", "1");
    capture(clippy.args(["--", "-D", "warnings"])).map(drop)
}

/// Builds the module, with no warning from the compilers, objtool or modpost. Every build links the
/// same Rust object.
pub fn build(headers: &Path, build: Build) -> Result<PathBuf> {
    // Afresh, since objtool speaks only when it runs.
    let (folder, cargo) = (
        paths::empty_scratch("linux/module")?,
        paths::scratch("linux/cargo")?,
    );
    let flags = match build {
        Build::Ordinary => String::new(),
        Build::Unguarded => {
            let header = paths::root().join("crates/xtask/src/linux/unguarded.h");
            format!("-include {}", header.display())
        }
    };
    let make = r#"make "$@" 2>&1"#;
    let make = cmd!(
        sh(),
        "sh -c {make} make -C {SOURCES} KDIR={headers} BUILD={folder} CARGO_TARGET_DIR={cargo}
            CFLAGS_glue.o={flags}"
    );
    let make = make.env("__CARGO_TESTS_ONLY_SRC_ROOT", target::library_source()?);
    let log = capture(make.env_remove("CARGO_ENCODED_RUSTFLAGS"))?;
    let warned = log.to_lowercase().contains("warning:");
    ensure!(!warned, "the module was built with warnings:\n{log}");
    Ok(folder.join("kcrypt.ko"))
}

/// Builds the modules that test kcrypt's from inside the kernel, and gives each one's name and file.
pub fn build_tests(headers: &Path) -> Result<[(String, PathBuf); 2]> {
    let tests = [
        ("half_shared", include_str!("half_shared.c")),
        ("hash_states", include_str!("hash_states.c")),
    ];
    let folder = paths::empty_scratch("linux/tests")?;
    for (name, source) in tests {
        sh().write_file(folder.join(format!("{name}.c")), source)?;
    }
    let rows = tests.map(|(name, _)| format!("obj-m += {name}.o\n"));
    sh().write_file(folder.join("Kbuild"), rows.concat())?;
    capture(cmd!(sh(), "make -C {headers} M={folder} modules"))?;
    Ok(tests.map(|(name, _)| (format!("{name}.ko"), folder.join(format!("{name}.ko")))))
}

/// objtool's silence counts only if it ran, and to the end. It then leaves unwind data for each
/// function. Returns how many of those are assembly, of any tier.
pub fn count_checked_assembly(module: &Path) -> Result<usize> {
    // A naked function has a section of its own, and the Makefile gives no other function one.
    let sections_in = |listing: String| -> BTreeSet<String> {
        let words = listing.split(|c: char| c.is_whitespace() || c == '+');
        words
            .filter(|word| word.starts_with(".text._"))
            .map(String::from)
            .collect()
    };
    let assembly = sections_in(capture(cmd!(sh(), "objdump --section-headers {module}"))?);
    let unwound = sections_in(capture(cmd!(
        sh(),
        "objdump --reloc -j .orc_unwind_ip {module}"
    ))?);
    let missed: Vec<_> = assembly.difference(&unwound).collect();
    ensure!(missed.is_empty(), "objtool has not followed {missed:?}");
    for wanted in [
        "save_vectors",
        "crypt_segments",
        "vaes_avx512",
        "ssse3",
        "crc32c",
    ] {
        let present = assembly.iter().any(|name| name.contains(wanted));
        ensure!(present, "the module has no assembly named {wanted}");
    }
    Ok(assembly.len())
}
