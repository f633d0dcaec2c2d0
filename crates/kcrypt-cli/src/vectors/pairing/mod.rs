//! Decides which ACVP results go with which prompt.
//!
//! Results may say no more of their vector set than its number, and NIST's samples all have the same
//! one. So the cases' numbers and the files' folders count too.

mod choice;
mod halves;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use choice::{Choice, refusal_of_damaged};
pub use halves::Halves;
use halves::{Located, SharedPrompt, questions};

use super::loaded::{Loaded, Outcome, Source};
use super::read::{Prompt, Results, excerpt};

/// All the halves in one folder, whether they were given or not.
struct Folder {
    halves: Halves,
    /// By a prompt's fingerprint, the first results that choose it.
    answers: HashMap<u64, (Rc<Located<Results>>, Rc<Choice>)>,
}

impl Folder {
    fn new(halves: Halves) -> Self {
        let mut answers = HashMap::new();
        for results in &halves.results {
            let Some(choice) = halves.choose_in_folder(results).map(Rc::new) else {
                continue;
            };
            for prompt in choice.prompts() {
                let answer = (results.clone(), choice.clone());
                answers.entry(prompt.half.fingerprint()).or_insert(answer);
            }
        }
        Self { halves, answers }
    }
}

/// Reads each folder at most once, however many of its files lack their other half.
struct Folders<F> {
    read_beside: F,
    read: HashMap<PathBuf, Folder>,
}

impl<F: FnMut(&Path) -> Halves> Folders<F> {
    fn of<T>(&mut self, half: &Located<T>) -> &Folder {
        let read = || Folder::new((self.read_beside)(&half.source.path));
        self.read.entry(half.folder.clone()).or_insert_with(read)
    }
}

/// Joins each half to the other: one that was given, or else one that `read_beside` finds in the
/// folder of its file. All results that were given are run.
pub fn pair(given: &Halves, read_beside: impl FnMut(&Path) -> Halves) -> Vec<Loaded> {
    let mut folders = Folders {
        read_beside,
        read: HashMap::new(),
    };
    let choices = choose_prompts(given, &mut folders);
    let mut loaded = Vec::new();
    for (results, choice) in given.results.iter().zip(&choices) {
        loaded.push(match choice {
            Some(choice) => choice.join(results),
            None => refusal_of_damaged(results)
                .unwrap_or_else(|| alone(&results.source, results.half.number(), "prompt")),
        });
    }
    let chosen = Vec::from_iter(choices.iter().flatten().flat_map(Choice::prompts));
    loaded.extend(other_prompts(given, &chosen, &mut folders));
    loaded
}

/// A choice for each of the results that were given.
fn choose_prompts(
    given: &Halves,
    folders: &mut Folders<impl FnMut(&Path) -> Halves>,
) -> Vec<Option<Choice>> {
    let mut choices = Vec::from_iter(
        given
            .results
            .iter()
            .map(|results| given.choose_in_folder(results)),
    );
    let chosen = choices.iter().flatten().flat_map(Choice::prompts);
    let taken: HashSet<_> = chosen.map(|prompt| questions(prompt)).collect();
    for (choice, results) in choices.iter_mut().zip(&given.results) {
        let fits = |prompt: &Located<Prompt>| prompt.half.has_the_cases_of(&results.half);
        let is_free = |prompt: &Located<Prompt>| !taken.contains(&questions(prompt));
        *choice = (choice.take())
            .or_else(|| given.choose_anywhere(results, |one| fits(one) && is_free(one)))
            .or_else(|| folders.of(results).halves.choose_in_folder(results))
            .or_else(|| given.choose_anywhere(results, |one| fits(one) || is_free(one)));
    }
    choices
}

/// What comes of the prompts that were given, but are not run with results that were.
fn other_prompts(
    given: &Halves,
    chosen: &[&SharedPrompt],
    folders: &mut Folders<impl FnMut(&Path) -> Halves>,
) -> Vec<Loaded> {
    let is_chosen: HashSet<_> = chosen.iter().map(|prompt| Rc::as_ptr(prompt)).collect();
    let fingerprints: HashSet<_> = chosen
        .iter()
        .map(|prompt| prompt.half.fingerprint())
        .collect();
    let mut taken: HashSet<_> = chosen.iter().map(|prompt| questions(prompt)).collect();
    let mut outcome = |prompt: &SharedPrompt| {
        let Located { source, half, .. } = &**prompt;
        let repeat = || {
            source.with(Outcome::PassedOver(
                "another prompt for the same vector set".into(),
            ))
        };
        if let Some(description) = half.unsupported() {
            return Some(source.not_runnable(description));
        }
        if is_chosen.contains(&Rc::as_ptr(prompt)) {
            return None;
        }
        if taken.contains(&questions(prompt)) {
            return Some(repeat());
        }
        Some(match folders.of(prompt).answers.get(&half.fingerprint()) {
            Some((results, choice)) => {
                taken.insert(questions(prompt));
                choice.led_by(prompt).join(results)
            }
            None if fingerprints.contains(&half.fingerprint()) => repeat(),
            None => alone(source, half.number(), "expected results"),
        })
    };
    // Of two that ask the same questions, the one without the answers is run.
    let mut prompts = Vec::from_iter(&given.prompts);
    prompts.sort_by_cached_key(|prompt| prompt.half.value_count());
    prompts.into_iter().filter_map(&mut outcome).collect()
}

fn alone(source: &Source, number: Option<&str>, other_half: &str) -> Loaded {
    let number = number.map_or("missing".into(), excerpt);
    source.refused(format!(
        "no file with this vector set's {other_half} was given or lies beside it; its vsId is {number}"
    ))
}

#[cfg(test)]
mod tests {
    use super::super::read::{self, Content, Part};
    use super::*;

    /// A folder in which `count` prompts and as many results all belong to different sets.
    fn unmatched_halves(count: usize) -> Halves {
        let mut halves = Halves::default();
        for number in 0..2 * count {
            let key = if number < count { r#", "key": """# } else { "" };
            let text = format!(
                r#"{{"vsId": {number}, "algorithm": "ACVP-AES-ECB", "testGroups":
                    [{{"tgId": 1, "testType": "AFT", "tests": [{{"tcId": 1{key}}}]}}]}}"#
            );
            let Part { line, content } = read::parse(text.as_bytes(), false).remove(0);
            let folder = Path::new("folder");
            let source = Source {
                path: folder.join(number.to_string()),
                line,
                was_named: false,
            };
            match content {
                Content::Prompt(prompt) => halves.add_prompt(source, folder, prompt),
                Content::Results(results) => halves.add_results(source, folder, results),
                _ => panic!("{text} is no half"),
            }
        }
        assert_eq!([halves.prompts.len(), halves.results.len()], [count; 2]);
        halves
    }

    #[test]
    fn a_folder_is_read_once_however_many_halves_are_alone() {
        let mut reads = 0;
        let loaded = pair(&unmatched_halves(20), |_| {
            reads += 1;
            unmatched_halves(20)
        });
        assert_eq!(reads, 1);
        let refusals = loaded
            .iter()
            .filter(|one| matches!(one.outcome, Outcome::Malformed(_)));
        assert_eq!(refusals.count(), 40);
    }
}
