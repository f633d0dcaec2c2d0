//! Turns the bytes of a vector file into cases, whatever the file is called.
//!
//! Nothing here uses the rest of the program, so that a fuzzer can include it alone.

mod acvp;
mod case;
mod hctr2;
mod json;
mod record;
mod rsp;
mod text;

pub use acvp::AcvpHalf;
pub use case::{Case, Chain, Check, Message};
pub use text::printable;

/// The largest file that is read. NIST's largest for these algorithms has 4 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// The most cases in a file, or objects in its JSON. NIST's largest has 7,875 cases.
const MAX_CASES: usize = 100_000;

/// Why a file that looks like a vector file cannot be read.
#[derive(Debug, PartialEq, Eq)]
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

/// What a file turned out to hold.
pub enum Content {
    Cases(Vec<Case>),
    /// ACVP's questions or answers, which need each other.
    Acvp(AcvpHalf),
    /// Something else, and what to call it.
    Other(String),
}

const UNKNOWN: &str = "not a CAVP, ACVP or HCTR2 vector file";

/// Reads a whole file, or the first `MAX_BYTES + 1` bytes of a longer one.
pub fn parse(bytes: &[u8]) -> Result<Content, Malformed> {
    let too_long = bytes.len() > MAX_BYTES;
    let text = text::decode(if too_long { &bytes[..1 << 16] } else { bytes });
    let read: fn(&str) -> Result<Content, Malformed> = match text.trim_start().bytes().next() {
        None if !too_long => return Ok(Content::Other("the file is empty".into())),
        Some(b'{' | b'[') if acvp::recognises(&text) => acvp::parse,
        Some(b'[') if hctr2::recognises(&text) => hctr2::parse,
        Some(b'#') if rsp::recognises(&text) => rsp::parse,
        _ => return Ok(Content::Other(UNKNOWN.into())),
    };
    if too_long {
        return Err(Malformed::at(
            1,
            format!("the file is over the limit of {} MiB", MAX_BYTES >> 20),
        ));
    }
    match read(&text)? {
        Content::Cases(cases) if cases.is_empty() => Err(Malformed::at(
            text.lines().count(),
            "the file ends before its first case",
        )),
        content => Ok(content),
    }
}
