//! Sound files that hold nothing to run. They are called what they are, and never damaged.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS, CCM, GCM, MONTE_CARLO, OWN, XTS};
use crate::{ONE_PASS, vectors, vectors_in};

const REQUEST: &str = "a CAVP request file, which has no answers to check";

fn without_lines(text: &str, starts: &[&str]) -> String {
    let is_kept = |line: &&str| !starts.iter().any(|start| line.starts_with(start));
    text.split_inclusive('\n').filter(is_kept).collect()
}

#[track_caller]
fn assert_passed_over(files: &[(&str, &str)], description: &str) {
    let run = vectors_in(&[files, &[("good", OWN)]].concat(), ".");
    run.assert_ends(true, ONE_PASS);
    for (name, _) in files {
        run.assert_says(&format!("{name}: passed over: {description}"));
        vectors_in(files, name).assert_fails_with(&format!("{name}:1: {description}"));
    }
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

#[test]
fn a_request_file_is_called_one() {
    let decryptions = without_lines(GCM, &["PT", "FAIL"]);
    let encryptions = without_lines(XTS, &["CT"]);
    let nists_sample = encryptions.replace("0f10\n", "0f10\nCT = ?\n");
    for text in [decryptions, encryptions, nists_sample] {
        assert_passed_over(&[("sample", &text)], REQUEST);
    }
}

#[test]
fn only_its_name_tells_a_request_of_one_case_from_a_cut_file() {
    for text in [
        without_lines(CCM, &["Result", "Payload"]),
        without_lines(MONTE_CARLO, &["PLAIN"]),
    ] {
        assert_passed_over(&[("one.req", &text), ("ONE2.REQ", &text)], REQUEST);
        vectors_in(&[("one.rsp", &text)], ".").assert_fails_with("the case has no plaintext");
    }
    vectors_in(&[("answered.req", CCM)], ".").assert_ends(true, ONE_PASS);
}

#[test]
fn a_file_that_lacks_only_some_answers_is_damaged() {
    for (lost, line) in [("PT", 10), ("FAIL", 20)] {
        vectors_in(&[("some.req", without_lines(GCM, &[lost]))], ".")
            .assert_fails_with(&format!("some.req:{line}: the case has no plaintext"));
    }
    vectors(without_lines(XTS, &["PT", "CT"])).assert_fails_with("the case has no plaintext");
}

#[test]
fn an_unsupported_acvp_set_is_named_even_if_its_results_are_bare() {
    let algorithm = r#""algorithm": "ACVP-AES-ECB","#;
    // A response for RSA has a modulus in each group, which is over the limit for a shared value.
    let long_member = format!(r#""n": "{}", "tests""#, "ab".repeat(256));
    for (members, name) in [
        (
            r#""algorithm": "ACVP-AES-CCM", "mode": "ECMA","#,
            "ACVP-AES-CCM ECMA",
        ),
        (r#""algorithm": "RSA","#, "RSA"),
    ] {
        let prompt = ACVP_PROMPT.replace(algorithm, members);
        let description = format!("ACVP vectors for `{name}`, which kcrypt does not have");
        let bare = ACVP_RESULTS.replace(algorithm, "");
        let long = bare.replace(r#""tests""#, &long_member);
        for results in [ACVP_RESULTS.replace(algorithm, members), bare, long] {
            assert_passed_over(&[("prompt", &prompt), ("results", &results)], &description);
        }
    }
}
