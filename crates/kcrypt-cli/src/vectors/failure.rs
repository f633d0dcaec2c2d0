//! Why a case failed on a driver.

use std::fmt;

use kcrypt::Error;

pub enum Failure {
    Differs {
        what: String,
        expected: Vec<u8>,
        got: Vec<u8>,
    },
    AcceptedForgery(Vec<u8>),
    Refused(Error),
    /// kcrypt's own format named an algorithm that only a typed key offers.
    NotInRegistry,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Differs {
                what,
                expected,
                got,
            } => {
                let first = expected.iter().zip(got).take_while(|(a, b)| a == b).count();
                write!(f, "the {what} differs from byte {first}")?;
                write!(
                    f,
                    "\n  expected {}\n  got      {}",
                    around(expected, first),
                    around(got, first)
                )
            }
            Self::AcceptedForgery(got) => {
                write!(
                    f,
                    "a forgery was accepted\n  expected a bad tag\n  got      plaintext {}",
                    around(got, 0)
                )
            }
            Self::Refused(error) => write!(f, "{error}"),
            Self::NotInRegistry => write!(f, "the registry has no such algorithm"),
        }
    }
}

/// The 64 bytes that hold byte `at`, in hex.
fn around(bytes: &[u8], at: usize) -> String {
    let start = at - at % 64;
    let end = bytes.len().min(start + 64);
    let more = |is_cut| if is_cut { "..." } else { "" };
    format!(
        "{}{}{}",
        more(start > 0),
        hex::encode(&bytes[start..end]),
        more(end < bytes.len())
    )
}

pub fn same(what: impl fmt::Display, expected: &[u8], got: &[u8]) -> Result<(), Failure> {
    if expected == got {
        return Ok(());
    }
    Err(Failure::Differs {
        what: what.to_string(),
        expected: expected.into(),
        got: got.into(),
    })
}
