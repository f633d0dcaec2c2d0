//! Which ACVP results go with which prompt.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS};
use crate::{ONE_PASS, vectors, vectors_in, vectors_of_pair};

const ALGORITHM: &str = r#""algorithm": "ACVP-AES-ECB","#;
const REVISION: &str = r#""revision": "1.0","#;
const TWO_PASSES: &str = "2 passed, 0 failed, 0 skipped";

fn bare(results: &str) -> String {
    results.replace(ALGORITHM, "").replace(REVISION, "")
}

/// Appendix C.2 of FIPS 197, under the same numbers as the sample's case.
fn second_pair() -> [String; 2] {
    let ciphertexts = [
        "69C4E0D86A7B0430D8CDB78070B4C55A",
        "DDA97CA4864CDFE06EAF70A0EC0D7191",
    ];
    [
        ACVP_PROMPT
            .replace("0E0F", "0E0F1011121314151617")
            .replace("128", "192"),
        bare(ACVP_RESULTS).replace(ciphertexts[0], ciphertexts[1]),
    ]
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
fn results_need_not_repeat_the_algorithm_or_revision() {
    let without = |member| ACVP_RESULTS.replace(member, "");
    for results in [without(ALGORITHM), without(REVISION), bare(ACVP_RESULTS)] {
        let wrong = results.replace("C55A", "C55B");
        for targets in [".", "prompt", "results", "prompt results", "results prompt"] {
            let run =
                |results| vectors_in(&[("prompt", ACVP_PROMPT), ("results", results)], targets);
            run(&results).assert_ends(true, ONE_PASS);
            run(&wrong).assert_ends(false, "0 passed, 1 failed, 0 skipped");
        }
        let apart = [("in/set", ACVP_PROMPT), ("out/set", &results)];
        vectors_in(&apart, ".").assert_ends(true, ONE_PASS);
    }
}

#[test]
fn what_results_do_repeat_must_match() {
    for (stated, other) in [("ECB", "CBC"), ("1.0", "2.0"), (": 7", ": 8")] {
        vectors_of_pair(ACVP_PROMPT, &ACVP_RESULTS.replace(stated, other))
            .assert_fails_with("results:1: no file with this vector set's prompt");
    }
}

#[test]
fn results_may_repeat_the_group_or_the_inputs() {
    let with_group = ACVP_RESULTS.replace(r#""tests""#, r#""testType": "AFT", "tests""#);
    let inputs = r#""key": "000102030405060708090a0b0c0d0e0f",
        "pt": "00112233445566778899aabbccddeeff", "ct""#;
    for results in [with_group, ACVP_RESULTS.replace(r#""ct""#, inputs)] {
        vectors_of_pair(ACVP_PROMPT, &results).assert_ends(true, ONE_PASS);
    }
}

#[test]
fn a_prompt_needs_its_algorithm() {
    vectors_of_pair(&bare(ACVP_PROMPT), ACVP_RESULTS)
        .assert_fails_with("prompt:1: the vector set names no algorithm");
}

#[test]
fn damaged_bare_results_are_reported_at_their_own_line() {
    let results = bare(ACVP_RESULTS).replace(r#""tcId": 1,"#, "");
    let cause = "results:3: the case needs a `tgId` and a `tcId`";
    for target in [".", "prompt", "results"] {
        vectors_in(&[("prompt", ACVP_PROMPT), ("results", &results)], target)
            .assert_fails_with(cause);
    }
    vectors_in(&[("results", &results)], ".").assert_fails_with(cause);
}

/// All of NIST's sample sets have one `vsId`.
#[test]
fn folders_tell_sets_with_one_number_apart() {
    let (results, [second_prompt, second_results]) = (bare(ACVP_RESULTS), second_pair());
    let files = [
        ("a/prompt", ACVP_PROMPT),
        ("a/results", &results),
        ("b/prompt", &second_prompt),
        ("b/results", &second_results),
    ];
    for targets in [".", "a/results b", "a/prompt b", "a/prompt b/prompt"] {
        vectors_in(&files, targets).assert_ends(true, TWO_PASSES);
    }
}

#[test]
fn file_names_tell_sets_with_one_number_apart_across_folders() {
    let (results, [second_prompt, second_results]) = (bare(ACVP_RESULTS), second_pair());
    let files = [
        ("in/a", ACVP_PROMPT),
        ("in/b", &second_prompt),
        ("out/a", &results),
        ("out/b", &second_results),
    ];
    vectors_in(&files, ".").assert_ends(true, TWO_PASSES);
}

#[test]
fn sets_in_one_folder_are_told_apart_by_their_numbers_or_not_guessed_at() {
    let results = bare(ACVP_RESULTS);
    let run = |renumber: fn(String) -> String, targets| {
        let [second_prompt, second_results] = second_pair().map(renumber);
        let files = [
            ("prompt1", ACVP_PROMPT),
            ("prompt2", &second_prompt),
            ("results1", &results),
            ("results2", &second_results),
        ];
        vectors_in(&files, targets)
    };
    for targets in [".", "prompt1 prompt2", "results1 results2"] {
        run(|text| text.replace(": 7", ": 8"), targets).assert_ends(true, TWO_PASSES);
        run(|text| text.replace(r#""tcId": 1"#, r#""tcId": 2"#), targets)
            .assert_ends(true, TWO_PASSES);
        let unclear = run(|text| text, targets);
        unclear.assert_fails_with("results1:1: these results fit both ");
        assert!(!unclear.output.contains("differs"), "{}", unclear.output);
    }
    run(|text| text, "prompt2 results2").assert_ends(true, ONE_PASS);
}

#[test]
fn a_prompt_with_other_keys_is_not_taken_for_a_repeat() {
    let [second_prompt, _] = second_pair();
    let second_prompt = second_prompt.replace(r#""tcId": 1"#, r#""tcId": 2"#);
    let files = [
        ("a", ACVP_PROMPT),
        ("b", &second_prompt),
        ("results", ACVP_RESULTS),
    ];
    let run = vectors_in(&files, ".");
    run.assert_fails_with("b:1: no file with this vector set's expected results");
    run.assert_ends(false, "1 passed, 1 failed, 0 skipped");
}

#[test]
fn a_file_may_hold_several_sets() {
    let [second_prompt, second_results] = second_pair().map(|text| text.replace(": 7", ": 8"));
    let array =
        |first: &str, second: &str| format!(r#"[{{"acvVersion": "1.0"}}, {first}, {second}]"#);
    let prompts = array(ACVP_PROMPT, &second_prompt);
    vectors_of_pair(&prompts, &array(&second_results, ACVP_RESULTS)).assert_ends(true, TWO_PASSES);
    vectors_of_pair(&prompts, ACVP_RESULTS)
        .assert_fails_with("prompt:10: no file with this vector set's expected results");
    vectors(array(ACVP_PROMPT, ACVP_RESULTS)).assert_ends(true, ONE_PASS);
}

#[test]
fn bare_results_without_a_prompt_do_not_hide_behind_an_unsupported_set() {
    let other = |text: &str| {
        text.replace("AES-ECB", "AES-OFB")
            .replace(r#""tcId": 1"#, r#""tcId": 2"#)
    };
    let files = [
        ("ecb/results", bare(ACVP_RESULTS)),
        ("ofb/prompt", other(ACVP_PROMPT)),
        ("ofb/results", other(&bare(ACVP_RESULTS))),
    ];
    vectors_in(&files, ".").assert_fails_with("results:1: no file with this vector set's prompt");
}
