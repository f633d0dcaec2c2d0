//! Sends a case's values to the reader for their layout.

use super::record::{Algorithm, Record};
use super::{Case, Malformed};

pub fn case(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    record.case(algorithm)
}
