//! CAVP response files: comments that name the algorithm, then `Name = value` lines.

use super::record::{Algorithm, Layout, Record, is_answer};
use super::text::excerpt;
use super::{Case, Content, MAX_CASES, Malformed};

/// The opening comments, with single spaces between their words.
fn header(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let words = lines
        .take(32)
        .map_while(|line| line.strip_prefix('#'))
        .flat_map(str::split_whitespace);
    words.take(1000).flat_map(|word| [word, " "]).collect()
}

/// Marks from NIST's headers.
const NIST: [(&str, Algorithm<'_>); 6] = [
    (
        "test data for ECB ",
        Algorithm("ecb(aes)", Layout::BlockCipher),
    ),
    ("test data for CBC ", Algorithm("cbc(aes)", Layout::Cipher)),
    (
        "GCM Encrypt with keysize ",
        Algorithm("gcm(aes)", Layout::Aead),
    ),
    (
        "GCM Decrypt with keysize ",
        Algorithm("gcm(aes)", Layout::Aead),
    ),
    ("\"CCM-", Algorithm("ccm(aes)", Layout::AeadWithAppendedTag)),
    ("XTSGen information ", Algorithm("xts(aes)", Layout::Cipher)),
];

/// The project's own files start `# kcrypt vectors: KIND ALGORITHM`.
const OWN: &str = "kcrypt vectors: ";

fn algorithm(header: &str) -> Option<Algorithm<'_>> {
    let Some(own) = header.strip_prefix(OWN) else {
        return NIST
            .into_iter()
            .find(|(mark, _)| header.contains(mark))
            .map(|(_, algorithm)| algorithm);
    };
    let mut words = own.split(' ');
    let (kind, name) = (
        words.next()?,
        words.next().filter(|name| name.len() <= 128)?,
    );
    let layout = match kind {
        "skcipher" if name == "ecb(aes)" => Layout::BlockCipher,
        "skcipher" => Layout::Cipher,
        "aead" => Layout::Aead,
        "hash" => Layout::Hash,
        _ => return None,
    };
    Some(Algorithm(name, layout))
}

pub fn recognises(text: &str) -> bool {
    let header = header(text);
    header.starts_with("CAVS ") || header.starts_with(OWN) || algorithm(&header).is_some()
}

pub fn parse(text: &str) -> Result<Content, Malformed> {
    let header = header(text);
    let Some(algorithm) = algorithm(&header) else {
        let has_cases = text.lines().any(|line| line.contains('='));
        return match has_cases && !header.starts_with(OWN) {
            true => Ok(Content::Other(
                "a CAVP file for an algorithm that kcrypt does not have".into(),
            )),
            false => Err(Malformed::at(
                text.lines().count(),
                "the header names no algorithm; is the file cut short?",
            )),
        };
    };
    let mut reader = Reader {
        algorithm,
        is_monte_carlo: header.contains("AESVS MCT "),
        section: Record::default(),
        empty_section: None,
        case: None,
        cases: Vec::new(),
    };
    // Otherwise a file cut inside its last tag would pass, as a case with a short one.
    if header.starts_with(OWN) && algorithm.1 == Layout::Aead {
        reader.section.set(1, "taglen", "128")?;
    }
    let mut headers = 0;
    for (line, text) in (1..).zip(text.lines()) {
        headers += usize::from(self::header(text).starts_with(OWN));
        if headers > 1 {
            let cause = "a second header starts here; put each algorithm in a file of its own";
            return Err(Malformed::at(line, cause));
        }
        reader.line(line, text.trim())?;
    }
    reader.end_case()?;
    match reader.empty_section {
        Some(line) => Err(Malformed::at(
            line,
            "no case follows this line; is the file cut short?",
        )),
        None => Ok(Content::Cases(reader.cases)),
    }
}

struct Reader<'a> {
    algorithm: Algorithm<'a>,
    is_monte_carlo: bool,
    /// Values given outside a case, which carry forward to each one.
    section: Record,
    /// The line of the latest such value, until a case uses it.
    empty_section: Option<usize>,
    /// The open case, and the names that it has set itself.
    case: Option<(Record, Vec<String>)>,
    cases: Vec<Case>,
}

impl Reader<'_> {
    fn line(&mut self, line: usize, text: &str) -> Result<(), Malformed> {
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        let Some(bracketed) = text.strip_prefix('[') else {
            let (name, value) = if text.eq_ignore_ascii_case("FAIL") {
                ("Result", "Fail")
            } else {
                assignment(line, text)?
            };
            return self.set(line, name, value);
        };
        self.end_case()?;
        let unclosed = || Malformed::at(line, "the bracket is not closed; is the file cut short?");
        for part in bracketed.strip_suffix(']').ok_or_else(unclosed)?.split(',') {
            match part.trim().to_ascii_lowercase().as_str() {
                direction @ ("encrypt" | "decrypt") => self.set(line, "direction", direction)?,
                _ => {
                    assignment(line, part).and_then(|(name, value)| self.set(line, name, value))?
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, line: usize, name: &str, value: &str) -> Result<(), Malformed> {
        let name = name.to_ascii_lowercase();
        if name == "count" {
            self.end_case()?;
            if self.cases.len() == MAX_CASES {
                let cause = format!("the file has more than the limit of {MAX_CASES} cases");
                return Err(Malformed::at(line, cause));
            }
            self.section.check_shared()?;
            let mut case = self.section.clone();
            case.line = line;
            (self.case, self.empty_section) = (Some((case, Vec::new())), None);
            return Ok(());
        }
        // Either way, a lost `Count` line would otherwise replace one case with the next.
        let Some((case, own_names)) = &mut self.case else {
            if is_answer(&name) {
                let cause = format!("{} comes before any `Count` line", excerpt(&name));
                return Err(Malformed::at(line, cause));
            }
            self.empty_section = Some(line);
            return self.section.set(line, &name, value);
        };
        if own_names.contains(&name) {
            return Err(Malformed::at(
                line,
                format!("the case sets {} twice", excerpt(&name)),
            ));
        }
        case.set(line, &name, value)?;
        own_names.push(name);
        Ok(())
    }

    fn end_case(&mut self) -> Result<(), Malformed> {
        let Some((record, _)) = self.case.take() else {
            return Ok(());
        };
        self.cases.push(match self.is_monte_carlo {
            true => record.monte_carlo(self.algorithm, vec![record.message(self.algorithm.1)?])?,
            false => record.case(self.algorithm)?,
        });
        Ok(())
    }
}

fn assignment(line: usize, text: &str) -> Result<(&str, &str), Malformed> {
    let refused = || {
        Malformed::at(
            line,
            format!("expected `Name = value`, found {}", excerpt(text)),
        )
    };
    text.split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()))
        .ok_or_else(refused)
}
