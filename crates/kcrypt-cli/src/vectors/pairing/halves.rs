//! Prompts and results, with where they lie.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::choice::Choice;
use crate::vectors::loaded::Source;
use crate::vectors::read::{Prompt, Results};

pub struct Located<T> {
    pub source: Source,
    /// In canonical form.
    pub folder: PathBuf,
    pub half: T,
}

pub type SharedPrompt = Rc<Located<Prompt>>;

/// A prompt's folder and fingerprint, which its repeats in that folder share.
pub type Questions = (PathBuf, u64);

pub fn questions(prompt: &Located<Prompt>) -> Questions {
    (prompt.folder.clone(), prompt.half.fingerprint())
}

#[derive(Default)]
pub struct Halves {
    pub prompts: Vec<SharedPrompt>,
    pub results: Vec<Rc<Located<Results>>>,
    /// By `vsId`, and then by folder.
    index: HashMap<Option<String>, BTreeMap<PathBuf, Vec<SharedPrompt>>>,
}

impl Halves {
    pub fn add_prompt(&mut self, source: Source, folder: &Path, half: Prompt) {
        let (number, folder) = (half.number().map(str::to_owned), folder.to_owned());
        let alike = self
            .index
            .entry(number)
            .or_default()
            .entry(folder.clone())
            .or_default();
        let prompt = Rc::new(Located {
            source,
            folder,
            half,
        });
        alike.push(prompt.clone());
        self.prompts.push(prompt);
    }

    pub fn add_results(&mut self, source: Source, folder: &Path, half: Results) {
        let folder = folder.to_owned();
        self.results.push(Rc::new(Located {
            source,
            folder,
            half,
        }));
    }

    fn numbered_like(&self, results: &Results) -> Option<&BTreeMap<PathBuf, Vec<SharedPrompt>>> {
        self.index.get(&results.number().map(str::to_owned))
    }

    pub fn choose_in_folder(&self, results: &Located<Results>) -> Option<Choice> {
        let prompts = self.numbered_like(&results.half)?.get(&results.folder)?;
        Choice::among(prompts, results)
    }

    pub fn choose_anywhere(
        &self,
        results: &Located<Results>,
        is_eligible: impl Fn(&Located<Prompt>) -> bool,
    ) -> Option<Choice> {
        let prompts = self.numbered_like(&results.half)?.values().flatten();
        Choice::among(prompts.filter(|prompt| is_eligible(prompt)), results)
    }
}
