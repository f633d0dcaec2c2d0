//! The readers of vector files. They never panic, never pass a file with no case, and give errors
//! that name a line and are safe to print.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../crates/kcrypt-cli/src/vectors/read/mod.rs"]
mod read;

use libfuzzer_sys::fuzz_target;
use read::{Content, Malformed};

/// Separates the files of one input, so that an ACVP prompt can meet its results.
const FORM_FEED: u8 = 0x0c;

fuzz_target!(|data: &[u8]| {
    let mut halves = Vec::new();
    for file in data.splitn(2, |&byte| byte == FORM_FEED) {
        match read::parse(file) {
            Ok(Content::Cases(cases)) => assert!(!cases.is_empty()),
            Ok(Content::Acvp(half)) => halves.push(half),
            Ok(Content::Other(_)) => (),
            Err(malformed) => check(&malformed, file),
        }
    }
    if let [prompt, results] = &halves[..]
        && prompt.is_answered_by(results)
        && let Err(malformed) = prompt.join(results)
    {
        check(&malformed, data);
    }
});

fn check(Malformed { line, cause }: &Malformed, file: &[u8]) {
    let line_ends = file.iter().filter(|byte| b"\r\n".contains(byte)).count();
    assert!(
        (1..=line_ends + 1).contains(line),
        "there is no line {line}: {cause}"
    );
    assert!(!read::printable(cause).contains(char::is_control));
}
