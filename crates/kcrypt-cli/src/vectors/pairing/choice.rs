//! Picks a prompt for some results, and joins the two.

use super::halves::{Located, SharedPrompt};
use crate::vectors::loaded::{Loaded, Outcome};
use crate::vectors::read::Results;

/// The prompt that some results fit best.
pub struct Choice {
    best: SharedPrompt,
    /// Prompts with other questions, which they fit as well.
    rivals: Vec<SharedPrompt>,
}

impl Choice {
    pub fn among<'a>(
        prompts: impl IntoIterator<Item = &'a SharedPrompt>,
        results: &Located<Results>,
    ) -> Option<Self> {
        let (exact, rough): (Vec<_>, Vec<_>) = prompts
            .into_iter()
            .filter(|prompt| prompt.half.may_be_answered_by(&results.half))
            .cloned()
            .partition(|prompt| prompt.half.has_the_cases_of(&results.half));
        let mut rivals = if exact.is_empty() { rough } else { exact };
        // As in `requests/NAME` and `responses/NAME`.
        let is_namesake = |prompt: &SharedPrompt| {
            prompt.source.path.file_name() == results.source.path.file_name()
        };
        if rivals
            .iter()
            .any(|prompt| is_namesake(prompt) && prompt.folder != results.folder)
        {
            rivals.retain(is_namesake);
        }
        // NIST's `internalProjection.json` is a prompt that also has the answers.
        let best = rivals
            .iter()
            .min_by_key(|prompt| prompt.half.value_count())?
            .clone();
        rivals.retain(|prompt| prompt.half.fingerprint() != best.half.fingerprint());
        Some(Self { best, rivals })
    }

    pub fn prompts(&self) -> impl Iterator<Item = &SharedPrompt> {
        [&self.best].into_iter().chain(&self.rivals)
    }

    /// The same choice as `prompt` sees it, which is one of its prompts or repeats one.
    pub fn led_by(&self, prompt: &SharedPrompt) -> Self {
        let differs = |other: &&SharedPrompt| other.half.fingerprint() != prompt.half.fingerprint();
        Self {
            best: prompt.clone(),
            rivals: self.prompts().filter(differs).cloned().collect(),
        }
    }

    pub fn join(&self, results: &Located<Results>) -> Loaded {
        let Located { source, half, .. } = &*self.best;
        if let Some(description) = half.unsupported()
            && self
                .rivals
                .iter()
                .all(|rival| rival.half.unsupported().is_some())
        {
            return results.source.not_runnable(description);
        }
        if let Some(refusal) = refusal_of_damaged(results) {
            return refusal;
        }
        if let Some(rival) = self.rivals.first() {
            return results.source.refused(format!(
                "these results fit both {} and {}; give one pair at a time, or put each in its own folder",
                source.place(),
                rival.source.place()
            ));
        }
        source.with(
            half.join(&results.half)
                .map_or_else(Outcome::Malformed, Outcome::Cases),
        )
    }
}

pub fn refusal_of_damaged(results: &Located<Results>) -> Option<Loaded> {
    let damage = results.half.damage()?.clone();
    Some(results.source.with(Outcome::Malformed(damage)))
}
