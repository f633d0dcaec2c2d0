//! Building, seeding and running the targets in `fuzz/`.

#[path = "../../../kcrypt-cli/tests/cli/samples.rs"]
mod samples;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;
use xtask::command::sh;
use xtask::{packages, paths};

use super::{HOST, Job, after};

const TARGETS: [&str; 3] = ["algorithms", "esp", "vector_files"];

pub fn build(seconds: u32) -> Result<Vec<Job>> {
    // libFuzzer is C++.
    packages::ensure_programs(&[("g++", "g++")])?;
    let folder = paths::scratch("fuzz")?;
    let fuzz = cargo_fuzz()?;
    let build = cmd!(
        sh(),
        "{fuzz} fuzz build -O --debug-assertions --codegen-units 16 --target {HOST}
            --target-dir {folder}/build"
    );
    build
        .env("RUSTC_BOOTSTRAP", "1")
        // Instrumentation sets the pace, and more optimisation only makes the build longer.
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
        .env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only")
        .run()?;
    seed_vector_files(&paths::scratch("fuzz/vector_files")?)?;

    let seconds = seconds.to_string();
    let job = |name| {
        let corpus = paths::scratch(&format!("fuzz/{name}"))?;
        let command = cmd!(
            sh(),
            "{folder}/build/{HOST}/release/{name} {corpus} -max_total_time={seconds}
                -artifact_prefix={folder}/{name}- -max_len=4096 -len_control=0 -timeout=60
                -print_final_stats=1"
        );
        let counts = |output: &str| {
            let executions = after(output, "stat::number_of_executed_units:");
            executions
                .map(|count| format!("{} fuzz executions", count.trim()))
                .collect()
        };
        Ok(Job::new(name, command, counts))
    };
    TARGETS.into_iter().map(job).collect()
}

fn cargo_fuzz() -> Result<PathBuf> {
    if packages::have_program("cargo-fuzz") {
        return Ok("cargo-fuzz".into());
    }
    let root = paths::cached("cargo-fuzz-0.13", |root| {
        let install = cmd!(sh(), "cargo install cargo-fuzz --version ^0.13 --locked");
        Ok(install.args(["--debug", "--root"]).arg(root).run()?)
    })?;
    Ok(root.join("bin/cargo-fuzz"))
}

/// The project's own files, one in each format. The other targets start from nothing.
fn seed_vector_files(corpus: &Path) -> Result<()> {
    for entry in fs::read_dir(paths::root().join("vectors/standards"))? {
        let entry = entry?;
        fs::copy(entry.path(), corpus.join(entry.file_name()))?;
    }
    let acvp = [samples::ACVP_PROMPT, samples::ACVP_RESULTS].join("\x0c");
    let texts = samples::ALL.map(|(text, ..)| text);
    for (number, text) in texts.into_iter().chain([&*acvp]).enumerate() {
        fs::write(corpus.join(format!("sample-{number}")), text)?;
    }
    Ok(())
}
