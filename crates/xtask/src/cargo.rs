//! Running cargo on one package, and reading what it and its test programs print.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use xshell::{Cmd, cmd};

use crate::command::{capture, sh};

/// A cargo command for the package in `folder`. It keeps this project's flags, so as to share the
/// other checks' builds.
pub fn command(folder: impl AsRef<Path>, verb: &str) -> Cmd<'static> {
    let manifest = folder.as_ref().join("Cargo.toml");
    cmd!(sh(), "cargo {verb} --quiet --manifest-path {manifest}")
}

/// The crates that a package depends on, directly or not.
#[derive(Debug)]
pub struct Dependencies(String);

impl Dependencies {
    /// Those of the package in `folder` that these `options` of `cargo tree` select.
    pub fn of(folder: impl AsRef<Path>, options: &[&str]) -> Result<Self> {
        let tree = command(folder, "tree").args(["--prefix", "none"]);
        capture(tree.args(options)).map(Self)
    }

    /// Whether `wanted` is among them. It is a name, perhaps with a version: `ring`, `aes v0.8`.
    pub fn contains(&self, wanted: &str) -> bool {
        let mut rests = self.0.lines().filter_map(|line| line.strip_prefix(wanted));
        rests.any(|rest| rest.starts_with([' ', '.']))
    }

    /// Fails if it [`contains`](Self::contains) any of `crates`.
    pub fn refuse(&self, crates: &[&str]) -> Result<()> {
        if let Some(found) = crates.iter().find(|name| self.contains(name)) {
            bail!("it depends on {found}");
        }
        Ok(())
    }
}

/// What one or more test programs did.
#[derive(Debug, PartialEq, Eq)]
pub struct Tests {
    /// Never zero.
    pub passed: usize,
    /// Ignored, or filtered out.
    pub left_out: usize,
}

impl Tests {
    /// Runs a `cargo test` or a test program, and counts.
    pub fn run(command: Cmd<'_>) -> Result<Self> {
        Self::count(&capture(command)?)
    }

    /// Adds up every summary in `output`. It fails if no test ran, or if a program left early.
    pub fn count(output: &str) -> Result<Self> {
        let after = |prefix| {
            output
                .lines()
                .filter_map(move |line| line.strip_prefix(prefix))
        };
        let started =
            after("running ").filter(|rest| rest.trim_end_matches('s').ends_with(" test"));
        let summaries = Vec::from_iter(after("test result: ok. "));
        ensure!(
            started.count() == summaries.len(),
            "a test program did not finish"
        );
        let total = |suffix: &str| {
            let fields = summaries.iter().flat_map(|summary| summary.split("; "));
            fields
                .filter_map(|field| field.strip_suffix(suffix)?.parse::<usize>().ok())
                .sum::<usize>()
        };
        let passed = total(" passed");
        ensure!(passed > 0, "no test ran");
        let left_out = total(" ignored") + total(" filtered out");
        Ok(Self { passed, left_out })
    }
}

impl fmt::Display for Tests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} left out", self.passed, self.left_out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(passed: usize, ignored: usize, filtered: usize) -> String {
        format!(
            "running 2 tests\ntest a ... ok\n\ntest result: ok. {passed} passed; 0 failed; {ignored} ignored; \
             0 measured; {filtered} filtered out; finished in 0.01s\n"
        )
    }

    #[test]
    fn every_summary_is_counted() {
        let output = [summary(0, 1, 0), summary(12, 2, 30), summary(5, 0, 0)].concat();
        let (passed, left_out) = (17, 33);
        assert_eq!(Tests::count(&output).unwrap(), Tests { passed, left_out });
    }

    #[test]
    fn running_no_test_fails() {
        assert!(Tests::count(&summary(0, 1, 4)).is_err());
        assert!(Tests::count("").is_err());
    }

    #[test]
    fn a_program_that_exits_before_its_summary_fails() {
        let error = Tests::count(&format!("running 1 test\n{}", summary(2, 0, 0))).unwrap_err();
        assert_eq!(error.to_string(), "a test program did not finish");
    }

    #[test]
    fn a_dependency_matches_by_whole_name_and_whole_version_parts() {
        let tree = Dependencies("aes v0.8.4\nring-like v1.0.0\nsha2 v0.10.9 (*)\n".into());
        tree.refuse(&["ring", "aes v0.9", "sha2 v0.1"]).unwrap();
        for found in ["aes", "aes v0.8", "sha2 v0.10.9"] {
            let error = tree.refuse(&["ring", found]).unwrap_err();
            assert_eq!(error.to_string(), format!("it depends on {found}"));
        }
    }
}
