//! Good files, in every format and as people save them.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS, ALL, GCM, XTS};
use crate::{vectors, vectors_in};

const ONE_PASS: &str = "1 passed, 0 failed, 0 skipped";

/// Changes the case of every run of hex that is long enough to be a value.
fn recased(text: &str, recase: fn(&str) -> String) -> String {
    let words = text.split_inclusive(|character: char| !character.is_ascii_hexdigit());
    words
        .map(|word| {
            if word.len() > 8 {
                recase(word)
            } else {
                word.to_owned()
            }
        })
        .collect()
}

fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (
        format!("\u{feff}{text}"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        marked.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        recased(text, str::to_uppercase).into(),
        recased(text, str::to_lowercase).into(),
        text.replace(' ', "\t").into(),
        text.replace('\n', " \t\n").into(),
        format!("\n\n{}", text.replace('\n', "\n\n")).into(),
        text.replace("\n\n", "\n").into(),
        text.trim_end().into(),
    ]
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    for (text, last_line, _) in ALL {
        as_saved(text)
            .into_iter()
            .for_each(|bytes| vectors(bytes).assert_ends(true, last_line));
    }
    for (prompt, results) in as_saved(ACVP_PROMPT).iter().zip(as_saved(ACVP_RESULTS)) {
        vectors_in(&[("b.txt", prompt), ("a.rsp", &results)], ".").assert_ends(true, ONE_PASS);
    }
}

#[test]
fn acvp_reads_wrapped_and_from_either_half() {
    let wrapped = |text| format!(r#"[{{"acvVersion": "1.0"}}, {text}]"#);
    let (prompt, results) = (wrapped(ACVP_PROMPT), wrapped(ACVP_RESULTS));
    for target in [".", "prompt", "results"] {
        vectors_in(
            &[
                ("prompt", prompt.as_bytes()),
                ("results", results.as_bytes()),
            ],
            target,
        )
        .assert_ends(true, ONE_PASS);
    }
}

/// NIST's folders have a third file, which is the prompt with the answers filled in.
#[test]
fn a_prompt_with_answers_neither_hides_nor_repeats_the_results() {
    let answered = ACVP_PROMPT.replace(
        r#""pt""#,
        r#""ct": "69C4E0D86A7B0430D8CDB78070B4C55A", "pt""#,
    );
    let wrong = ACVP_RESULTS.replace("C55A", "C55B");
    let [answered, prompt, right, wrong] =
        [&answered, ACVP_PROMPT, ACVP_RESULTS, &wrong].map(str::as_bytes);
    for target in [".", "results"] {
        vectors_in(
            &[
                ("answered", answered),
                ("prompt", prompt),
                ("results", right),
            ],
            target,
        )
        .assert_ends(true, ONE_PASS);
        vectors_in(
            &[
                ("answered", answered),
                ("prompt", prompt),
                ("results", wrong),
            ],
            target,
        )
        .assert_fails_with("the ciphertext differs");
        vectors_in(&[("answered", answered), ("results", wrong)], target)
            .assert_fails_with("answered:6: the case and its results give different values");
    }
}

#[test]
fn every_results_file_is_run() {
    let wrong = ACVP_RESULTS.replace("C55A", "C55B");
    let files = [
        ("expected", ACVP_RESULTS),
        ("prompt", ACVP_PROMPT),
        ("response", &wrong),
    ];
    vectors_in(&files.map(|(name, text)| (name, text.as_bytes())), ".")
        .assert_ends(false, "1 passed, 1 failed, 0 skipped");
}

#[test]
fn one_changed_digit_fails() {
    for (text, _, answer_end) in ALL {
        vectors(text.replacen(answer_end, &format!("{}0", &answer_end[..5]), 1))
            .assert_fails_with(" 1 failed");
    }
    let results = ACVP_RESULTS.replace("C55A", "C55B");
    let run = vectors_in(
        &[
            ("prompt", ACVP_PROMPT.as_bytes()),
            ("results", results.as_bytes()),
        ],
        ".",
    );
    run.assert_fails_with("prompt:6: ecb-aes-generic: the ciphertext differs from byte 15");
}

#[test]
fn a_failure_names_the_file_line_and_driver_and_shows_both_values() {
    vectors(GCM.replace("57bddf", "57bdd0")).assert_fails_with(
        "sample:10: gcm-aes-generic: the tag differs from byte 15\n  \
         expected ab6e47d42cec13bdf53a67b21257bdd0\n  got      ab6e47d42cec13bdf53a67b21257bddf\n",
    );
    vectors(GCM.replace("7455b", "7455a"))
        .assert_fails_with("sample:20: gcm-aes-generic: a forgery was accepted");
}

#[test]
fn skips_are_counted_by_reason_and_are_no_pass() {
    assert!(vectors(XTS).output.contains("skipped 1: not whole bytes\n"));
    vectors(XTS.replace("136", "131")).assert_ends(false, "0 passed, 0 failed, 2 skipped");
}

#[test]
fn other_files_in_a_folder_are_listed() {
    let other_mode = b"# CAVS 11.1\n# AESVS MMT test data for OFB\nCOUNT = 0\n";
    let run = vectors_in(
        &[
            ("gcm", GCM.as_bytes()),
            ("notes.rsp", b"hello"),
            ("ofb", other_mode),
        ],
        ".",
    );
    run.assert_ends(true, "2 passed, 0 failed, 0 skipped");
    assert!(
        run.output.contains("notes.rsp: passed over") && run.output.contains("ofb: passed over")
    );
}
