//! The HCTR2 authors' files: a flat array of cases for HCTR2, XCTR or POLYVAL.

use super::json::Document;
use super::record::{Algorithm, Layout, Record};
use super::{Check, Content, Malformed};

pub fn recognises(text: &str) -> bool {
    text.contains("\"cipher\"")
}

pub fn parse(text: &str) -> Result<Content, Malformed> {
    let document = Document::new(text);
    let mut cases = Vec::new();
    for case in document.root()?.objects()? {
        let cipher = case.get("cipher")?.object()?.over(&Record::default())?;
        let record = case.over(&case.get("input")?.object()?.over(&Record::default())?)?;
        cases.push(match cipher.text("cipher") {
            Some("HCTR2") => record.case(Algorithm("hctr2(aes)", Layout::Cipher))?,
            Some("XCTR") => record.case(Algorithm("xctr(aes)", Layout::Cipher))?,
            Some("Polyval") => record.case(Algorithm("polyval", Layout::Hash))?,
            _ => record.case_with(
                Algorithm("", Layout::Cipher),
                Check::Skipped("an algorithm that kcrypt does not have"),
            ),
        });
    }
    Ok(Content::of_cases(cases, text.lines().count()))
}
