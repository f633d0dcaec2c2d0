//! Finds the seams in CAVP files that were joined with `cat`.

use super::super::Malformed;
use super::header::{self, OWN};

const MAX_JOINED_FILES: usize = 1000;

/// One of the files, and the line of the whole at which it starts.
pub struct Original<'a> {
    pub first_line: usize,
    pub text: &'a str,
}

pub fn split(text: &str) -> Result<Vec<Original<'_>>, Malformed> {
    let mut originals = Vec::new();
    let (mut start, mut first_line) = (0, 1);
    let mut seen = Seen::default();
    let mut line_start = 0;
    for (line, line_text) in (1..).zip(text.split_inclusive('\n')) {
        // After a file with no final newline, the next header starts in the middle of a line.
        let hash = line_text.rfind('#').unwrap_or(line_text.len());
        let (before, comment) = line_text.split_at(hash);
        let comment_start = line_start + hash;
        line_start += line_text.len();
        seen.note(before);
        if seen.is_ended_by(comment, &text[comment_start..]) {
            if originals.len() + 1 == MAX_JOINED_FILES {
                let cause =
                    format!("the file joins more than the limit of {MAX_JOINED_FILES} files");
                return Err(Malformed::at(line, cause));
            }
            let text = text[start..comment_start].trim_end_matches(is_padding);
            originals.push(Original { first_line, text });
            (start, first_line, seen) = (comment_start, line, Seen::default());
        }
        seen.note(comment);
    }
    let text = text[start..].trim_end_matches(is_padding);
    originals.push(Original { first_line, text });
    Ok(originals)
}

/// Each of the files may start with a byte-order mark.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Whether a comment's words are NIST's first line, such as `CAVS 11.1`.
fn is_version(words: &str) -> bool {
    let version = words.strip_prefix("CAVS ").map(str::trim_end);
    version.is_some_and(|version| version.bytes().all(|byte| b"0123456789.".contains(&byte)))
}

/// What the current file has had so far.
#[derive(Default)]
struct Seen {
    anything: bool,
    own_header: bool,
    version: bool,
    values: bool,
    value_last: bool,
}

impl Seen {
    fn note(&mut self, text: &str) {
        let text = text.trim_matches(is_padding);
        if text.is_empty() {
            return;
        }
        self.anything = true;
        self.value_last = !text.starts_with('#');
        self.values |= self.value_last;
        if !self.value_last {
            let words = header::words(text);
            self.own_header |= words.starts_with(OWN);
            self.version |= is_version(&words);
        }
    }

    /// Whether `comment`, with which `rest` starts, opens another file.
    fn is_ended_by(&self, comment: &str, rest: &str) -> bool {
        if comment.is_empty() || !self.anything {
            return false;
        }
        let words = header::words(comment);
        if words.starts_with(OWN) {
            return true;
        }
        if is_version(&words) {
            return self.values || self.version;
        }
        // A header may lack its version, but in the project's files this is a comment on a source.
        self.value_last && !self.own_header && header::algorithm(&header::words(rest)).is_some()
    }
}
