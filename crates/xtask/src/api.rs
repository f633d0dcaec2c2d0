//! `cargo xtask api`: compares each library's public API with its listing in `api/`.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use xtask::command::{Run, cargo};
use xtask::paths;

const LIBRARIES: [&str; 4] = ["kcrypt-core", "kcrypt", "kcrypt-legacy", "kcrypt-rustls"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Rewrite the listings instead of comparing
    #[arg(long)]
    write: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut changed = Vec::new();
    for library in LIBRARIES {
        let (path, now) = (
            paths::root().join(format!("api/{library}.txt")),
            list(library)?,
        );
        if args.write {
            fs::write(&path, &now)?;
        }
        let listed =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let [listed, now] = [&listed, &now].map(|text| text.lines().collect::<BTreeSet<_>>());
        listed
            .difference(&now)
            .for_each(|item| println!("removed: {item}"));
        now.difference(&listed)
            .for_each(|item| println!("added: {item}"));
        println!("{library}: {} items", now.len());
        changed.extend((listed != now).then_some(library));
    }
    ensure!(
        changed.is_empty(),
        "the API of {} changed. Nothing may be removed; record additions with `cargo xtask api --write`",
        changed.join(", ")
    );
    Ok(())
}

fn list(library: &str) -> Result<String> {
    let target = paths::root().join("target/api");
    // rustdoc's JSON is unstable. Naming the crate unlocks it there alone.
    let name = library.replace('-', "_");
    cargo()
        .env("RUSTC_BOOTSTRAP", &name)
        .args([
            "rustdoc",
            "--quiet",
            "--lib",
            "--all-features",
            "--package",
            library,
            "--target-dir",
        ])
        .arg(&target)
        .args(["--", "-Zunstable-options", "--output-format=json"])
        .run()?;
    cargo()
        .args(["run", "--quiet", "--manifest-path", "api/Cargo.toml", "--"])
        .arg(target.join(format!("doc/{name}.json")))
        .read()
}
