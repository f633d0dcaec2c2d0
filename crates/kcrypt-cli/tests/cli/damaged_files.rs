//! Files that must be refused, with their name and line.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS, CCM, GCM, MONTE_CARLO, OWN, POLYVAL, XTS};
use crate::{kcrypt, vectors, vectors_in};

#[test]
fn a_file_cut_anywhere_in_its_case_is_refused() {
    for text in [CCM, MONTE_CARLO, OWN, POLYVAL] {
        for cut in (0..text.trim_end().len()).rev().step_by(3) {
            vectors(&text[..cut]).assert_fails_with("sample:");
        }
    }
    vectors(&GCM[..GCM.find("0000\n\n[PTlen = 0").unwrap()])
        .assert_fails_with("sample:16: the plaintext has 14 bytes, but should have 16");
    vectors(GCM.replace("FAIL\n", "")).assert_fails_with("sample:20: the case has no plaintext");
    vectors(format!("{GCM}\n[PTlen = 8]\n")).assert_fails_with("sample:28: no case follows");
}

#[test]
fn empty_unknown_and_missing_files_are_refused() {
    vectors("").assert_fails_with("sample:1: the file is empty");
    vectors("Dear diary").assert_fails_with("sample:1: not a CAVP, ACVP or HCTR2 vector file");
    vectors_in(&[("", ""); 0], ".").assert_ends(false, "0 passed, 0 failed, 0 skipped");
    kcrypt(&[&"vectors", &"no-such-file"]).assert_fails_with("FAILED no-such-file: ");
}

#[test]
fn a_damaged_file_in_a_folder_fails_the_run() {
    let run = vectors_in(
        &[
            ("good", GCM.as_bytes()),
            ("cut", &CCM.as_bytes()[..CCM.len() - 3]),
        ],
        ".",
    );
    run.assert_ends(false, "2 passed, 1 failed, 0 skipped");
}

#[test]
fn acvp_halves_must_match() {
    vectors(ACVP_PROMPT)
        .assert_fails_with("sample:1: no file with this vector set's expected results");
    vectors(ACVP_RESULTS).assert_fails_with("sample:1: no file with this vector set's prompt");
    vectors(ACVP_RESULTS).assert_fails_with("its vsId is `7`");
    let results = ACVP_RESULTS.replace(r#""tcId": 1"#, r#""tcId": 2"#);
    let run = vectors_in(
        &[
            ("prompt", ACVP_PROMPT.as_bytes()),
            ("results", results.as_bytes()),
        ],
        ".",
    );
    run.assert_fails_with("prompt:6: the results have no tgId 1, tcId 1");
}

#[test]
fn a_lost_count_line_does_not_hide_a_case() {
    vectors(GCM.replace("[PTlen = 0]\n\nCount = 0\n", ""))
        .assert_fails_with("sample:18: the case sets `key` twice");
    vectors(XTS.replace("COUNT = 1\n", ""))
        .assert_fails_with("sample:9: `pt` comes before any `Count` line");
}

#[test]
fn control_codes_never_reach_the_terminal() {
    let codes = "\u{1b}[2J\u{7}\u{9b}\u{202e}";
    let name = if cfg!(unix) { codes } else { "sample" };
    let own = format!("# kcrypt vectors: hash {codes}\nCount = 0\nKey =\nPT =\nTag =\n");
    for text in [GCM.replace("0388", codes), GCM.replace("FAIL", codes), own] {
        let run = vectors_in(&[(name, text.as_bytes())], ".");
        run.assert_fails_with(r"\u{1b}[2J");
        assert!(
            run.output
                .chars()
                .all(|shown| shown == '\n' || (' '..='~').contains(&shown)),
            "{:?}",
            run.output
        );
    }
}
