//! kcrypt as a user gets it: from packages or from git, outside this checkout and with no flags.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use xtask::command::{Run, cargo, cargo_with_flags};
use xtask::paths;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PUBLISHED: [&str; 5] = [
    "kcrypt-core",
    "kcrypt",
    "kcrypt-cli",
    "kcrypt-legacy",
    "kcrypt-rustls",
];

/// Seals test case 2 of the GCM specification.
const PROGRAM: &str = r#"
fn main() -> Result<(), kcrypt::Error> {
    let gcm = kcrypt::AesGcm::new(&[0; 16])?;
    let tag = gcm.seal(&[0; 12], &[], &mut [0; 16])?;
    println!("{:032x} on {}", u128::from_be_bytes(tag), gcm.driver().name());
    Ok(())
}
"#;
const TAG: &str = "ab6e47d42cec13bdf53a67b21257bddf";

pub fn run() -> Result<()> {
    // Cargo would find the workspace and its flags from anywhere inside the checkout.
    let outside = std::env::temp_dir().join(format!("kcrypt-package-{}", std::process::id()));
    fs::create_dir(&outside)?;
    let result = from_packages(&outside).and_then(|()| from_git(&outside));
    fs::remove_dir_all(&outside)?;
    result
}

fn from_packages(outside: &Path) -> Result<()> {
    let archives = paths::empty_scratch("interop-archives")?;
    let mut package = cargo();
    package
        .args(["package", "--allow-dirty", "--no-verify", "--target-dir"])
        .arg(&archives);
    package
        .args(PUBLISHED.iter().flat_map(|name| ["--package", name]))
        .read()?;

    let mut dependencies = format!("kcrypt = '{VERSION}'\n[patch.crates-io]\n");
    for name in ["kcrypt-core", "kcrypt"] {
        let archive = archives.join(format!("package/{name}-{VERSION}.crate"));
        Command::new("tar")
            .arg("-xzf")
            .arg(archive)
            .current_dir(outside)
            .run()?;
        dependencies += &format!("{name} = {{ path = '../{name}-{VERSION}' }}\n");
    }
    run_program(&outside.join("from-packages"), &dependencies)
}

fn from_git(outside: &Path) -> Result<()> {
    let url = format!("file://{}", snapshot(outside)?.display());
    run_program(
        &outside.join("from-git"),
        &format!("kcrypt = {{ git = '{url}' }}\n"),
    )?;

    let mut install = user_cargo(outside, "install")?;
    install.args(["--debug", "--locked", "--git", &url, "kcrypt-cli", "--root"]);
    install.arg(outside).read()?;
    let output = Command::new(outside.join("bin/kcrypt"))
        .arg("selftest")
        .read()?;
    println!(
        "cargo install --git, kcrypt selftest: {}",
        output.lines().last().unwrap_or_default()
    );
    Ok(())
}

/// A repository of the sources as they are now, committed or not.
fn snapshot(outside: &Path) -> Result<PathBuf> {
    let repository = outside.join("kcrypt.git");
    Command::new("git")
        .args(["init", "--bare"])
        .arg(&repository)
        .read()?;
    for arguments in [
        "add --all",
        "commit --no-verify --no-gpg-sign --message Snapshot",
    ] {
        let mut git = Command::new("git");
        git.arg("--git-dir")
            .arg(&repository)
            .current_dir(paths::root());
        git.args("--work-tree . -c user.name=xtask -c user.email=xtask@invalid".split(' '));
        git.args(arguments.split(' ')).read()?;
    }
    Ok(repository)
}

fn run_program(folder: &Path, dependencies: &str) -> Result<()> {
    let name = folder.file_name().unwrap_or_default().display();
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("src/main.rs"), PROGRAM)?;
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n");
    fs::write(folder.join("Cargo.toml"), manifest + dependencies)?;
    let output = user_cargo(folder, "run")?.read()?;
    ensure!(
        output.starts_with(TAG),
        "{name} printed the wrong tag: {output}"
    );
    println!("{name}: {}", output.trim());
    Ok(())
}

/// Cargo with no flags. The builds share a folder, so that each dependency is compiled once.
fn user_cargo(folder: &Path, subcommand: &str) -> Result<Command> {
    let mut cargo = cargo_with_flags(&[]);
    cargo.current_dir(folder).args([subcommand, "--target-dir"]);
    cargo.arg(paths::scratch("interop-package")?);
    Ok(cargo)
}
