//! Finds the files under the paths given, and reads them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::loaded::{Loaded, Outcome, Source};
use super::pairing::{self, Halves};
use super::read::{self, Content, Part};

pub fn load(paths: &[PathBuf]) -> Vec<Loaded> {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    let walks = paths
        .iter()
        .flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name());
    for entry in walks {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error
                    .io_error()
                    .map_or_else(|| error.to_string(), io::Error::to_string);
                let source = whole_file(error.path().unwrap_or(Path::new("")), error.depth() == 0);
                found.loaded.push(source.with(Outcome::Unreadable(cause)));
                continue;
            }
        };
        if entry.file_type().is_dir() || !seen.insert(canonical(entry.path())) {
            continue;
        }
        let source = whole_file(entry.path(), entry.depth() == 0);
        // Opening a pipe that merely lies in a folder could block for ever.
        match source.was_named || entry.file_type().is_file() {
            true => found.read(&source),
            false => found.loaded.push(source.not_runnable("not a regular file")),
        }
    }
    let Found { mut loaded, halves } = found;
    loaded.extend(pairing::pair(&halves, halves_beside));
    loaded.sort_by_cached_key(|one| (one.source.path.clone(), one.source.line));
    loaded
}

fn whole_file(path: &Path, was_named: bool) -> Source {
    Source {
        path: path.to_owned(),
        line: 1,
        was_named,
    }
}

fn canonical(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

#[derive(Default)]
struct Found {
    loaded: Vec<Loaded>,
    halves: Halves,
}

impl Found {
    fn read(&mut self, file: &Source) {
        let parts = match parse(&file.path) {
            Ok(parts) => parts,
            Err(error) => {
                return self
                    .loaded
                    .push(file.with(Outcome::Unreadable(error.to_string())));
            }
        };
        let folder = canonical(&file.path.with_file_name("."));
        for Part { line, content } in parts {
            let source = Source {
                line,
                ..file.clone()
            };
            match content {
                Content::Prompt(prompt) => self.halves.add_prompt(source, &folder, prompt),
                Content::Results(results) => self.halves.add_results(source, &folder, results),
                Content::Cases(cases) => self.loaded.push(source.with(Outcome::Cases(cases))),
                Content::Other(description) => self.loaded.push(source.not_runnable(description)),
                Content::Malformed(error) => {
                    self.loaded.push(source.with(Outcome::Malformed(error)))
                }
            }
        }
    }
}

fn parse(path: &Path) -> io::Result<Vec<Part>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(read::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    let is_named_req = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("req"));
    Ok(read::parse(&bytes, is_named_req))
}

/// The ACVP halves in the folder of `path`.
fn halves_beside(path: &Path) -> Halves {
    let siblings = WalkDir::new(path.with_file_name("."))
        .max_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let mut found = Found::default();
    for entry in siblings.into_iter().flatten() {
        if entry.file_type().is_file() {
            found.read(&whole_file(&path.with_file_name(entry.file_name()), false));
            // Only the halves are wanted, and the rest may be large.
            found.loaded.clear();
        }
    }
    found.halves
}
