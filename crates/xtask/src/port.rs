//! A release of somebody else's crate, fetched by cargo and edited to run on kcrypt.
//!
//! Each is a member of a workspace of ours, as `target/ported/NAME`. The workspace's lock file pins
//! what they depend on, and they share one build of it. `target/unported/NAME` is there to compare
//! with, as the package `NAME-unported`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, cmd};

use crate::cargo::{self, Dependencies};
use crate::command::{capture, rustflags, sh};

/// A file, an anchor and what replaces each occurrence of it. In an anchor, `…` stands for the
/// shortest text that fits, so that we need not quote what goes.
pub type Edit = (&'static str, &'static str, &'static str);

/// One crate, and how to move it to kcrypt.
#[derive(Debug)]
pub struct Port {
    /// Its name in the registry.
    pub name: &'static str,
    /// The exact release.
    pub version: &'static str,
    /// Edits to both copies that drop what the check has no use for, such as benchmarks.
    pub trims: &'static [Edit],
    /// The port itself.
    pub edits: &'static [Edit],
    /// What it must no longer depend on, as [`Dependencies::contains`] takes it.
    pub replaced: &'static [&'static str],
}

impl Port {
    /// Writes both copies into `workspace`, and prints how many lines differ.
    pub fn write(&self, workspace: &Path) -> Result<()> {
        let Self { name, version, .. } = self;
        let [before, after] = [
            workspace.join("target/unported").join(name),
            self.folder(workspace),
        ];
        copy_and_edit(&self.fetch()?, &before, self.trims)?;
        copy_and_edit(&before, &after, self.edits)?;
        let source = difference(&before.join("src"), &after.join("src"))?;
        let manifest = difference(&before.join("Cargo.toml"), &after.join("Cargo.toml"))?;
        println!("{name} {version}: lines changed: {source} in src, {manifest} in Cargo.toml");

        // A lock file cannot tell two local packages of one name and version apart.
        let [old, new] = ["", "-unported"].map(|end| format!("name = \"{name}{end}\"\nversion"));
        edit(&before.join("Cargo.toml"), &old, &new)
    }

    /// Checks that kcrypt is among its normal dependencies, and that nothing replaced is.
    pub fn check_dependencies(&self, workspace: &Path) -> Result<()> {
        let Self { name, replaced, .. } = self;
        let tree = Dependencies::of(self.folder(workspace), &["--edges", "normal"])?;
        ensure!(tree.contains("kcrypt"), "{name} does not use kcrypt");
        tree.refuse(replaced).context(*name)?;
        println!("{name}: gone: {}", replaced.join(", "));
        Ok(())
    }

    /// Where the ported copy is.
    pub fn folder(&self, workspace: &Path) -> PathBuf {
        workspace.join("target/ported").join(self.name)
    }

    /// Where cargo has unpacked the release. `cargo info` does that without resolving its
    /// dependencies, so newer ones cannot make it fail.
    fn fetch(&self) -> Result<PathBuf> {
        let release = format!("{}@{}", self.name, self.version);
        capture(cmd!(sh(), "cargo info --registry crates-io {release}"))?;
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        let sources = home.context("set CARGO_HOME")?.join("registry/src");
        let registries = sh().read_dir(&sources)?.into_iter();
        registries
            .map(|registry| registry.join(release.replace('@', "-")))
            .find(|folder| folder.join("Cargo.toml").exists())
            .with_context(|| format!("cargo did not unpack {release} in {}", sources.display()))
    }
}

/// [`cargo::command`] with none of this project's flags, which would slow RustCrypto's AES down.
pub fn cargo(folder: &Path, verb: &str) -> Cmd<'static> {
    cargo::command(folder, verb).envs(rustflags(&[]))
}

fn copy_and_edit(from: &Path, to: &Path, edits: &[Edit]) -> Result<()> {
    sh().create_dir(to)?;
    sh().remove_path(to)?;
    capture(cmd!(sh(), "cp -R {from} {to}"))?;
    for &(file, anchor, replacement) in edits {
        edit(&to.join(file), anchor, replacement)?;
    }
    Ok(())
}

fn edit(file: &Path, anchor: &str, replacement: &str) -> Result<()> {
    let edited = replace(&sh().read_file(file)?, anchor, replacement)
        .with_context(|| format!("{} has no {anchor:?}", file.display()))?;
    Ok(fs::write(file, edited)?)
}

/// `None` if `anchor` does not occur.
fn replace(text: &str, anchor: &str, replacement: &str) -> Option<String> {
    let (head, tail) = anchor.split_once('…').unwrap_or((anchor, ""));
    let (before, rest) = text.split_once(head)?;
    let after = tail
        .split('…')
        .try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))?;
    let after = replace(after, anchor, replacement).unwrap_or_else(|| after.into());
    Some([before, replacement, &after].concat())
}

/// The lines added and removed, as `+3 -5`.
fn difference(before: &Path, after: &Path) -> Result<String> {
    // Its status is 1 when they differ.
    let diff = cmd!(sh(), "diff -r {before} {after}").ignore_status();
    let diff = diff.read()?;
    let [added, removed] = ['>', '<'].map(|it| diff.lines().filter(|l| l.starts_with(it)).count());
    Ok(format!("+{added} -{removed}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_replaces_the_shortest_fit_of_each_occurrence() {
        assert_eq!(replace("a(1); a(2);", "a", "b").unwrap(), "b(1); b(2);");
        assert_eq!(replace("a(1); a(2);", "(…)", "()").unwrap(), "a(); a();");
        assert_eq!(replace("a(1); a(2); b", "(…;…;", "").unwrap(), "a b");
    }

    #[test]
    fn a_missing_anchor_fails() {
        assert_eq!(replace("a(1);", "b", ""), None);
        assert_eq!(replace("a(1);", "(…a", ""), None);
    }
}
