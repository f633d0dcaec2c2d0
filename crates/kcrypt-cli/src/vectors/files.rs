//! Finds the files under the paths given, reads them, and pairs ACVP's halves.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::read::{self, AcvpHalf, Case, Content, Malformed};

/// What came of one file.
pub struct Loaded {
    pub path: PathBuf,
    pub outcome: Outcome,
}

pub enum Outcome {
    Cases(Vec<Case>),
    /// A file in a folder that is something else.
    PassedOver(String),
    Malformed(Malformed),
    Unreadable(String),
}

pub fn load(paths: &[PathBuf]) -> Vec<Loaded> {
    let (mut loaded, mut halves, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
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
                let path = error.path().unwrap_or(Path::new("")).to_owned();
                loaded.push(Loaded {
                    path,
                    outcome: Outcome::Unreadable(cause),
                });
                continue;
            }
        };
        let (was_named, kind, path) = (entry.depth() == 0, entry.file_type(), entry.into_path());
        if kind.is_dir() || !seen.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone())) {
            continue;
        }
        // Opening a pipe that merely lies in a folder could block for ever.
        let content = match was_named || kind.is_file() {
            true => parse(&path),
            false => Ok(Ok(Content::Other("not a regular file".into()))),
        };
        let outcome = match content {
            Ok(Ok(Content::Acvp(half))) => {
                halves.push((path, half));
                continue;
            }
            Ok(Ok(Content::Cases(cases))) => Outcome::Cases(cases),
            Ok(Ok(Content::Other(cause))) if was_named => {
                Outcome::Malformed(Malformed { line: 1, cause })
            }
            Ok(Ok(Content::Other(cause))) => Outcome::PassedOver(cause),
            Ok(Err(malformed)) => Outcome::Malformed(malformed),
            Err(error) => Outcome::Unreadable(error.to_string()),
        };
        loaded.push(Loaded { path, outcome });
    }
    loaded.extend(pair(&halves));
    loaded.sort_by(|a, b| a.path.cmp(&b.path));
    loaded
}

fn parse(path: &Path) -> io::Result<Result<Content, Malformed>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(read::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(read::parse(&bytes))
}

fn are_pair(a: &AcvpHalf, b: &AcvpHalf) -> bool {
    a.is_answered_by(b) || b.is_answered_by(a)
}

type Half = (PathBuf, AcvpHalf);

/// The best partner for `half`: from its own folder if possible. Of two prompts it is the one that
/// says less, since NIST's `internalProjection.json` is a prompt that also has the answers.
fn partner<'a>((path, half): &Half, candidates: &'a [Half]) -> Option<&'a Half> {
    let matches = candidates.iter().filter(|(_, other)| are_pair(half, other));
    matches.min_by_key(|(at, other)| (at.parent() != path.parent(), other.value_count()))
}

/// Joins each half to the other: one that was given, or else one that lies beside it.
fn pair(halves: &[Half]) -> impl Iterator<Item = Loaded> {
    halves.iter().filter_map(|this @ (path, half)| {
        let given = partner(this, halves);
        // Every results file is run, with the prompt that it picks.
        if half.is_prompt()
            && let Some((picked, _)) = given.and_then(|results| partner(results, halves))
            && picked.parent() == path.parent()
        {
            return (picked != path).then(|| Loaded {
                path: path.clone(),
                outcome: Outcome::PassedOver("another prompt for the same vector set".into()),
            });
        }
        let siblings = given.map_or_else(|| beside(path), |_| Vec::new());
        let (path, cases) = match given.or_else(|| partner(this, &siblings)) {
            Some((_, results)) if half.is_prompt() => (path, half.join(results)),
            Some((prompt_path, prompt)) => (prompt_path, prompt.join(half)),
            None => {
                let other = if half.is_prompt() {
                    "expected results"
                } else {
                    "prompt"
                };
                let cause =
                    format!("no file with this vector set's {other} was given or lies beside it");
                (path, Err(Malformed { line: 1, cause }))
            }
        };
        Some(Loaded {
            path: path.clone(),
            outcome: cases.map_or_else(Outcome::Malformed, Outcome::Cases),
        })
    })
}

/// The ACVP files in the folder of `path`.
fn beside(path: &Path) -> Vec<Half> {
    let siblings = WalkDir::new(path.with_file_name("."))
        .max_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let files = siblings
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let halves = files.filter_map(|entry| match parse(entry.path()) {
        Ok(Ok(Content::Acvp(half))) => Some((path.with_file_name(entry.file_name()), half)),
        _ => None,
    });
    halves.collect()
}
