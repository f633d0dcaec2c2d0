//! The readers of vector files. They never panic, never pass a file with no case, and give errors
//! that name a line and are safe to print.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../crates/kcrypt-cli/src/vectors/read/mod.rs"]
mod read;

use libfuzzer_sys::fuzz_target;
use read::{Content, Malformed, Part};

/// Separates the files of one input, so that an ACVP prompt can meet its results.
const FORM_FEED: u8 = 0x0c;

fuzz_target!(|data: &[u8]| {
    let (mut prompts, mut all_results) = (Vec::new(), Vec::new());
    for file in data.splitn(2, |&byte| byte == FORM_FEED) {
        let parts = read::parse(file, false);
        assert!(!parts.is_empty());
        for Part { content, .. } in parts {
            match content {
                Content::Cases(cases) => assert!(!cases.is_empty()),
                Content::Prompt(prompt) => prompts.push(prompt),
                Content::Results(results) => all_results.push(results),
                Content::Other(_) => (),
                Content::Malformed(malformed) => check(&malformed, file),
            }
        }
    }
    if let (Some(prompt), Some(results)) = (prompts.first(), all_results.last())
        && prompt.may_be_answered_by(results)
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
