//! The two halves of a vector set, and whether they belong together.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::super::record::{Algorithm, Record};
use super::super::{Case, Malformed};
use super::groups::Tests;
use super::test_types;

/// What a half says of its vector set. Results need give only the number.
#[derive(Hash)]
pub struct Identity {
    number: Option<String>,
    /// The algorithm, mode and revision.
    names: [Option<String>; 3],
}

impl Identity {
    pub fn of(set: &Record) -> Self {
        let algorithm = set
            .stated("algorithm")
            .map(|name| name.trim_start_matches("ACVP-"));
        Self {
            number: set.stated("vsid").map(str::to_owned),
            names: [algorithm, set.stated("mode"), set.stated("revision")]
                .map(|name| name.map(str::to_owned)),
        }
    }
}

pub struct Prompt {
    identity: Identity,
    /// Or what to call a set that kcrypt cannot run.
    algorithm: Result<Algorithm<'static>, String>,
    tests: Tests,
    fingerprint: u64,
}

pub struct Results {
    identity: Identity,
    /// What is damage in an AES set may be sound in another, and only the prompt may say which it is.
    tests: Result<Tests, Malformed>,
}

impl Results {
    pub(super) fn new(identity: Identity, tests: Result<Tests, Malformed>) -> Self {
        Self { identity, tests }
    }

    /// Its `vsId`.
    pub fn number(&self) -> Option<&str> {
        self.identity.number.as_deref()
    }

    /// Why they cannot be joined to any prompt. The line is in their own file.
    pub fn damage(&self) -> Option<&Malformed> {
        self.tests.as_ref().err()
    }
}

impl Prompt {
    pub(super) fn new(
        identity: Identity,
        algorithm: Result<Algorithm<'static>, String>,
        tests: Tests,
    ) -> Self {
        let mut hasher = DefaultHasher::new();
        identity.hash(&mut hasher);
        for (id, test) in &tests {
            let key = test.secret().map(str::to_ascii_lowercase);
            (id, key).hash(&mut hasher);
        }
        Self {
            identity,
            algorithm,
            tests,
            fingerprint: hasher.finish(),
        }
    }

    /// Its `vsId`.
    pub fn number(&self) -> Option<&str> {
        self.identity.number.as_deref()
    }

    /// What to call it, if kcrypt cannot run it.
    pub fn unsupported(&self) -> Option<&str> {
        self.algorithm.as_ref().err().map(String::as_str)
    }

    /// Equal for two prompts that ask the same questions, even if one also has the answers.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// How many values its cases have in all.
    pub fn value_count(&self) -> usize {
        self.tests.values().map(|test| test.record.len()).sum()
    }

    /// Whether all that `results` say of their vector set is true of this one.
    pub fn may_be_answered_by(&self, results: &Results) -> bool {
        let mut names = self.identity.names.iter().zip(&results.identity.names);
        self.number() == results.number()
            && names.all(|(ours, theirs)| theirs.is_none() || ours == theirs)
    }

    pub fn has_the_cases_of(&self, results: &Results) -> bool {
        let answers = results.tests.as_ref();
        answers.is_ok_and(|answers| self.tests.keys().eq(answers.keys()))
    }

    /// The cases of a supported prompt with undamaged results. Lines are the prompt's.
    pub fn join(&self, results: &Results) -> Result<Vec<Case>, Malformed> {
        let algorithm = self
            .algorithm
            .clone()
            .map_err(|cause| Malformed::at(1, cause))?;
        let answers = results.tests.as_ref().map_err(Malformed::clone)?;
        let mut cases = Vec::new();
        for (id @ [group, case], question) in &self.tests {
            let Some(answer) = answers.get(id) else {
                let cause = format!("the results have no tgId {group}, tcId {case}");
                return Err(Malformed::at(question.record.line, cause));
            };
            cases.push(test_types::case(algorithm, question, answer)?);
        }
        if answers.len() > cases.len() {
            let cause = format!(
                "the prompt has {} cases, but its results have {}",
                cases.len(),
                answers.len()
            );
            return Err(Malformed::at(1, cause));
        }
        cases.sort_by_key(|case| case.line);
        Ok(cases)
    }
}
