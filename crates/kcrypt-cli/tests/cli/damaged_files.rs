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
    vectors_in(&[], ".").assert_ends(false, "0 passed, 0 failed, 0 skipped");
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
fn two_files_joined_are_refused() {
    vectors([OWN, &OWN.replace("gcm", "ccm")].concat())
        .assert_fails_with("sample:10: a second header");
}

#[test]
fn a_monte_carlo_case_needs_all_its_rows() {
    let prompt = ACVP_PROMPT.replace("AFT", "MCT");
    let results = ACVP_RESULTS.replace(r#""tcId": 1,"#, r#""tcId": 1, "resultsArray": [{}],"#);
    vectors_in(
        &[
            ("prompt", prompt.as_bytes()),
            ("results", results.as_bytes()),
        ],
        ".",
    )
    .assert_fails_with("prompt:6: the Monte Carlo case's `resultsArray` has 1 rows");
}

#[test]
fn limits_give_a_refusal() {
    vectors(format!(r#"{{"vsId": {}"#, "[".repeat(100_000)))
        .assert_fails_with("sample:1: the JSON nests deeper");
    vectors([GCM.as_bytes(), &vec![b'\n'; 64 << 20]].concat())
        .assert_fails_with("over the limit of 64 MiB");
    vectors(format!(r#"{{"vsId": [{}"#, "{},".repeat(100_000)))
        .assert_fails_with("sample:1: the JSON has more than the limit");
    let case = "Count = 0\nPT =\nTag =\n";
    vectors(format!(
        "# kcrypt vectors: hash crc32c\nKey =\n{}",
        case.repeat(100_001)
    ))
    .assert_fails_with("sample:300003: the file has more than the limit");
    vectors(CCM.replace("4e4f", &"4e".repeat(500)))
        .assert_fails_with("sample:6: a value that cases share");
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
