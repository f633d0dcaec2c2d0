//! CAVP response files: comments that name the algorithm, then `Name = value` lines.

mod header;
mod joined;

use header::OWN;
pub use header::recognises;
use joined::Original;

use super::record::{Algorithm, Layout, Record, is_answer};
use super::text::excerpt;
use super::{Case, Content, MAX_CASES, Malformed, Part, layouts};

pub fn parse(text: &str, is_named_req: bool) -> Result<Vec<Part>, Malformed> {
    let (mut parts, mut case_count) = (Vec::new(), 0);
    for original in joined::split(text)? {
        let content = match parse_original(&original, is_named_req, &mut case_count) {
            Err(over_the_limit) if case_count > MAX_CASES => return Err(over_the_limit),
            content => content.unwrap_or_else(Content::Malformed),
        };
        parts.push(Part {
            line: original.first_line,
            content,
        });
    }
    Ok(parts)
}

fn parse_original(
    &Original { first_line, text }: &Original<'_>,
    is_named_req: bool,
    case_count: &mut usize,
) -> Result<Content, Malformed> {
    let header = header::words(text);
    let is_own = header.starts_with(OWN);
    let last_line = first_line + text.matches('\n').count();
    let Some(algorithm) = header::algorithm(&header) else {
        return match text.contains('=') && !is_own {
            true => Ok(Content::Other(
                "a CAVP file for an algorithm that kcrypt does not have".into(),
            )),
            false => Err(Malformed::at(
                last_line,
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
        questions: Vec::new(),
        case_count,
    };
    // Otherwise a file cut inside its last tag would pass, as a case with a short one.
    if is_own && algorithm.1 == Layout::Aead {
        reader.section.set(first_line, "taglen", "128")?;
    }
    for (line, text) in (first_line..).zip(text.lines()) {
        reader.line(line, text.trim())?;
    }
    reader.end_case()?;
    if let Some(line) = reader.empty_section {
        let cause = "no case follows this line; is the file cut short?";
        return Err(Malformed::at(line, cause));
    }
    let is_request =
        !is_own && reader.cases.is_empty() && (is_named_req || reader.questions.len() > 1);
    match reader.questions.into_iter().next() {
        Some(_) if is_request => Ok(Content::Other(
            "a CAVP request file, which has no answers to check".into(),
        )),
        Some(missing_answer) => Err(missing_answer),
        None => Ok(Content::of_cases(reader.cases, last_line)),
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
    /// What each case without an answer lacks. They are damage unless the file is a request.
    questions: Vec<Malformed>,
    /// With those of the files joined before this one.
    case_count: &'a mut usize,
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
        let opener = match self.algorithm.1 {
            Layout::Digest => "Len",
            _ => "Count",
        };
        if name.eq_ignore_ascii_case(opener) {
            self.end_case()?;
            *self.case_count += 1;
            if *self.case_count > MAX_CASES {
                let cause = format!("the file has more than the limit of {MAX_CASES} cases");
                return Err(Malformed::at(line, cause));
            }
            self.section.check_shared()?;
            let mut case = self.section.clone();
            case.line = line;
            (self.case, self.empty_section) = (Some((case, Vec::new())), None);
            if name == "count" {
                return Ok(());
            }
        }
        // NIST's `.txt` files show a row's first steps, which its result covers.
        if self.is_monte_carlo && name.starts_with("intermediate") {
            return Ok(());
        }
        // Either way, a lost `Count` line would otherwise replace one case with the next.
        let Some((case, own_names)) = &mut self.case else {
            if is_answer(&name) {
                let cause = format!("{} comes before any `{opener}` line", excerpt(&name));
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
        if self.algorithm.1 == Layout::DigestChain
            && let Some(digest) = record.text("md")
        {
            self.section.set(record.line, "seed", digest)?;
        }
        let case = match self.is_monte_carlo {
            true => (record.message(self.algorithm.1))
                .and_then(|row| record.monte_carlo(self.algorithm, vec![row])),
            false => layouts::case(&record, self.algorithm),
        };
        match case {
            Err(missing_answer) if record.is_question() => self.questions.push(missing_answer),
            case => self.cases.push(case?),
        }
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
