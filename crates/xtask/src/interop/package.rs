//! kcrypt as a user gets it: from packages or from git, outside this checkout and with no flags.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Cmd, cmd};
use xtask::command::{capture, rustflags, sh};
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
    let packages = PUBLISHED.iter().flat_map(|name| ["--package", name]);
    capture(cmd!(
        sh(),
        "cargo package --allow-dirty --no-verify --target-dir {archives} {packages...}"
    ))?;

    let mut dependencies = format!("kcrypt = '{VERSION}'\n[patch.crates-io]\n");
    for name in ["kcrypt-core", "kcrypt"] {
        let archive = archives.join(format!("package/{name}-{VERSION}.crate"));
        capture(cmd!(sh(), "tar -xzf {archive} -C {outside}"))?;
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

    let install = cmd!(
        sh(),
        "cargo install --debug --locked --git {url} kcrypt-cli --root {outside}"
    );
    as_a_user(outside, install)?;
    let output = capture(cmd!(sh(), "{outside}/bin/kcrypt selftest"))?;
    println!(
        "cargo install --git, kcrypt selftest: {}",
        output.lines().last().unwrap_or_default()
    );
    Ok(())
}

/// A repository of the sources as they are now, committed or not.
fn snapshot(outside: &Path) -> Result<PathBuf> {
    let repository = outside.join("kcrypt.git");
    capture(cmd!(sh(), "git init --bare {repository}"))?;
    let git = || cmd!(sh(), "git --git-dir {repository} --work-tree .");
    capture(git().args(["add", "--all"]))?;
    let author = ["-c", "user.name=xtask", "-c", "user.email=xtask@invalid"];
    let commit = "commit --no-verify --no-gpg-sign --message Snapshot";
    capture(git().args(author).args(commit.split(' ')))?;
    Ok(repository)
}

fn run_program(folder: &Path, dependencies: &str) -> Result<()> {
    let name = folder.file_name().unwrap_or_default().display();
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("src/main.rs"), PROGRAM)?;
    let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n");
    fs::write(folder.join("Cargo.toml"), manifest + dependencies)?;
    let output = as_a_user(folder, cmd!(sh(), "cargo run"))?;
    ensure!(
        output.starts_with(TAG),
        "{name} printed the wrong tag: {output}"
    );
    println!("{name}: {}", output.trim());
    Ok(())
}

/// Runs cargo in `folder` with no flags. The builds share a target folder, so that each dependency
/// is compiled once.
fn as_a_user(folder: &Path, cargo: Cmd<'static>) -> Result<String> {
    let target = paths::scratch("interop-package")?;
    let _in_folder = sh().push_dir(folder);
    capture(cargo.envs(rustflags(&[])).arg("--target-dir").arg(target))
}
