//! What came of reading a file, or one part of it.

use std::path::PathBuf;

use super::read::{Case, Malformed};

pub struct Loaded {
    pub source: Source,
    pub outcome: Outcome,
}

pub enum Outcome {
    Cases(Vec<Case>),
    /// A file in a folder that is something else.
    PassedOver(String),
    Malformed(Malformed),
    Unreadable(String),
}

#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// Where the part starts.
    pub line: usize,
    /// Whether the command line named the file itself.
    pub was_named: bool,
}

impl Source {
    /// Its path, with the line of any part but the first.
    pub fn place(&self) -> String {
        match self.line {
            1 => self.path.display().to_string(),
            line => format!("{}:{line}", self.path.display()),
        }
    }

    pub fn with(&self, outcome: Outcome) -> Loaded {
        Loaded {
            source: self.clone(),
            outcome,
        }
    }

    pub fn refused(&self, cause: impl Into<String>) -> Loaded {
        let (line, cause) = (self.line, cause.into());
        self.with(Outcome::Malformed(Malformed { line, cause }))
    }

    /// It holds nothing to run, which is a failure only if the user asked for this very file.
    pub fn not_runnable(&self, description: impl Into<String>) -> Loaded {
        match self.was_named {
            true => self.refused(description),
            false => self.with(Outcome::PassedOver(description.into())),
        }
    }
}
