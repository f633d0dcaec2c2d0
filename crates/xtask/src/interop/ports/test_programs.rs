//! The tests of a workspace, built in one go so that its members share their dependencies.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::cmd;
use xtask::cargo::Tests;
use xtask::command::{capture, sh};
use xtask::port;

/// What cargo said of each test program that it built.
pub struct TestPrograms(Vec<Value>);

impl TestPrograms {
    /// A member gets only the features that the others ask of it, and those in `features`.
    pub fn build(workspace: &Path, features: &str) -> Result<Self> {
        let build = port::cargo(workspace, "test")
            .args([
                "--workspace",
                "--no-default-features",
                "--tests",
                "--no-run",
            ])
            .args(["--features", features])
            .arg("--message-format=json-render-diagnostics");
        let messages: Result<Vec<Value>, _> = capture(build)?.lines().map(str::parse).collect();
        let is_test = |message: &Value| message["profile"]["test"] == true;
        Ok(Self(messages?.into_iter().filter(is_test).collect()))
    }

    /// Runs those of the package in `folder` that no filter in `skip` matches, and counts them.
    pub fn run(&self, folder: &Path, skip: &[&str]) -> Result<Tests> {
        let _in_folder = sh().push_dir(folder);
        let manifest = folder.join("Cargo.toml");
        let ours = |test: &&Value| test["manifest_path"].as_str() == manifest.to_str();
        let mut output = String::new();
        for test in self.0.iter().filter(ours) {
            let program = test["executable"].as_str().context("no test program")?;
            let skip = skip.iter().flat_map(|filter| ["--skip", filter]);
            output += &capture(cmd!(sh(), "{program} {skip...}"))?;
        }
        Tests::count(&output).with_context(|| folder.display().to_string())
    }
}
