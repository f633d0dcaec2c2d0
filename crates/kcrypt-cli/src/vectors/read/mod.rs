//! Turns the bytes of a vector file into cases, whatever the file is called.
//!
//! Nothing here uses the rest of the program, so that a fuzzer can include it alone.

mod acvp;
mod aes_keys;
mod case;
mod hashes;
mod hctr2;
mod json;
mod layouts;
mod record;
mod rsp;
mod text;

pub use acvp::{Prompt, Results};
pub use case::{Case, Chain, Check, Derivation, Generation, GeneratorStep, Kdf, Message, Step};
pub use text::{excerpt, printable};

/// The largest file that is read. NIST's largest for these algorithms has 4 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// The most cases in a file, or objects in its JSON. NIST's largest has 7,875 cases.
const MAX_CASES: usize = 100_000;

/// Why a file that looks like a vector file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub line: usize,
    /// It may quote the file, so it must go through [`printable`].
    pub cause: String,
}

impl Malformed {
    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

/// A whole file, one of several that were joined, or one of its vector sets.
pub struct Part {
    /// Where it starts. The first part starts at line 1.
    pub line: usize,
    pub content: Content,
}

/// What a part turned out to hold.
pub enum Content {
    Cases(Vec<Case>),
    /// ACVP's questions, which need their results.
    Prompt(Prompt),
    Results(Results),
    /// Something else, and what to call it.
    Other(String),
    Malformed(Malformed),
}

impl Content {
    /// `cases`, which are damaged if there are none.
    fn of_cases(cases: Vec<Case>, last_line: usize) -> Self {
        match cases.is_empty() {
            true => Self::Malformed(Malformed::at(
                last_line,
                "the file ends before its first case",
            )),
            false => Self::Cases(cases),
        }
    }

    fn into_only_part(self) -> Vec<Part> {
        vec![Part {
            line: 1,
            content: self,
        }]
    }
}

const UNKNOWN: &str = "not a CAVP, ACVP or HCTR2 vector file";

enum Format {
    Acvp,
    Hctr2,
    Rsp,
}

/// Reads a whole file, or the first `MAX_BYTES + 1` bytes of a longer one.
///
/// A CAVP request of one case looks like a response that was cut short, so `is_named_req` decides.
pub fn parse(bytes: &[u8], is_named_req: bool) -> Vec<Part> {
    let too_long = bytes.len() > MAX_BYTES;
    let text = text::decode(if too_long { &bytes[..1 << 16] } else { bytes });
    let format = match text.trim_start().bytes().next() {
        None if !too_long => return Content::Other("the file is empty".into()).into_only_part(),
        Some(b'{' | b'[') if acvp::recognises(&text) => Format::Acvp,
        Some(b'[') if hctr2::recognises(&text) => Format::Hctr2,
        Some(b'#') if rsp::recognises(&text) => Format::Rsp,
        _ => return Content::Other(UNKNOWN.into()).into_only_part(),
    };
    let parts = match format {
        _ if too_long => Err(Malformed::at(
            1,
            format!("the file is over the limit of {} MiB", MAX_BYTES >> 20),
        )),
        Format::Acvp => acvp::parse(&text),
        Format::Hctr2 => hctr2::parse(&text).map(Content::into_only_part),
        Format::Rsp => rsp::parse(&text, is_named_req),
    };
    parts.unwrap_or_else(|malformed| Content::Malformed(malformed).into_only_part())
}
