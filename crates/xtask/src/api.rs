//! `cargo xtask api`: compares each library's public API with its listing in `api/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;
use xtask::command::{capture, sh};
use xtask::paths;

const LIBRARIES: [&str; 4] = ["kcrypt-core", "kcrypt", "kcrypt-legacy", "kcrypt-rustls"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Record additions in the listings. A removal is still an error
    #[arg(long)]
    write: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut errors = Vec::new();
    for library in LIBRARIES {
        let listing = paths::root().join(format!("api/{library}.txt"));
        let now = list(library)?;
        println!("{library}: {} items", items(&now).len());
        errors.extend(compare(&listing, &now, args.write).err());
    }
    let errors = Vec::from_iter(errors.iter().map(|error| format!("{error:#}")));
    ensure!(errors.is_empty(), errors.join("\n"));
    Ok(())
}

fn items(listing: &str) -> BTreeSet<&str> {
    listing.lines().collect()
}

/// Compares the file `listing` with `now`, and with `write` records the additions in it.
fn compare(listing: &Path, now: &str, write: bool) -> Result<()> {
    let name = listing.display();
    let listed = fs::read_to_string(listing).with_context(|| format!("cannot read {name}"))?;
    let (old, new) = (items(&listed), items(now));
    let removed = old.difference(&new);
    let removed = removed.inspect(|item| println!("removed: {item}")).count();
    let added = new.difference(&old);
    let added = added.inspect(|item| println!("added: {item}")).count();
    ensure!(
        removed == 0,
        "{removed} of the items in {name} are gone. Nothing public may be removed"
    );
    if write {
        return fs::write(listing, now).with_context(|| format!("cannot write {name}"));
    }
    ensure!(
        added == 0,
        "{name} lacks {added} of the items. Record them with `cargo xtask api --write`"
    );
    Ok(())
}

fn list(library: &str) -> Result<String> {
    let target = paths::root().join("target/api");
    // rustdoc's JSON is unstable. Naming the crate unlocks it there alone.
    let name = library.replace('-', "_");
    let rustdoc = cmd!(
        sh(),
        "cargo rustdoc --quiet --lib --all-features --package {library} --target-dir {target}
            -- -Zunstable-options --output-format=json"
    );
    rustdoc.env("RUSTC_BOOTSTRAP", &name).quiet().run()?;
    let json = target.join(format!("doc/{name}.json"));
    capture(cmd!(
        sh(),
        "cargo run --manifest-path api/Cargo.toml -- {json}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn write_records_an_addition_but_never_a_removal() {
        let listing = paths::scratch("api-test").unwrap().join("listing.txt");
        fs::write(&listing, "a\nb\n").unwrap();
        for (now, write, passes, left) in [
            ("a\nb\n", false, true, "a\nb\n"),
            ("a\n", false, false, "a\nb\n"),
            ("a\nc\n", true, false, "a\nb\n"),
            ("a\nb\nc\n", false, false, "a\nb\n"),
            ("a\nb\nc\n", true, true, "a\nb\nc\n"),
        ] {
            assert_eq!(compare(&listing, now, write).is_ok(), passes, "{now:?}");
            assert_eq!(fs::read_to_string(&listing).unwrap(), left);
        }
    }
}
