//! Good files, in every format and as people save them.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS, ALL, GCM, MONTE_CARLO, XTS};
use crate::{ONE_PASS, vectors, vectors_in};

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

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (
        format!("\u{feff}{text}"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        marked.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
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
fn utf16_without_a_byte_order_mark_is_refused_by_name() {
    for text in ALL.map(|(text, ..)| text).into_iter().chain([ACVP_PROMPT]) {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            vectors(utf16(text, order))
                .assert_fails_with("sample:1: not a CAVP, ACVP or HCTR2 vector file");
        }
    }
}

#[test]
fn an_invalid_byte_matters_only_in_a_value() {
    let latin1 = |text: String| Vec::from_iter(text.chars().map(|character| character as u8));
    vectors(latin1(format!("{GCM}# caf\u{e9}\n")))
        .assert_ends(true, "2 passed, 0 failed, 0 skipped");
    vectors(latin1(GCM.replace("57bddf", "57bd\u{e9}df"))).assert_fails_with("\u{fffd}");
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
fn a_monte_carlo_file_may_show_intermediate_values() {
    let step = "\tINTERMEDIATE COUNT = 0\n\tIntermediate Vaue PLAINTEXT = 00\n";
    let text = MONTE_CARLO.replace("PLAINTEXT", &format!("{step}{step}PLAINTEXT"));
    vectors(text).assert_ends(true, ONE_PASS);
}
