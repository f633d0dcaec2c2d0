//! Each limit and stated length, from both sides.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS, CCM, GCM, OWN, XTS};
use crate::{ONE_PASS, vectors, vectors_of_pair};

#[test]
fn file_size() {
    let of_len = |len: usize| [OWN.as_bytes(), &vec![b' '; len - OWN.len()]].concat();
    vectors(of_len(64 << 20)).assert_ends(true, ONE_PASS);
    vectors(of_len((64 << 20) + 1)).assert_fails_with("over the limit of 64 MiB");
}

#[test]
fn cases_in_a_file_even_if_it_was_joined() {
    // Skipped cases, which are quick.
    let of_cases = |count| {
        let header = "# kcrypt vectors: hash crc32c\nKey =\nPTlen = 1\n";
        format!("{header}{}", "Count = 0\nPT = 00\nTag =\n".repeat(count))
    };
    vectors(of_cases(99_999) + OWN).assert_ends(true, "1 passed, 0 failed, 99999 skipped");
    vectors(of_cases(100_000) + OWN)
        .assert_fails_with("sample:300006: the file has more than the limit of 100000 cases");
}

#[test]
fn files_joined_in_one() {
    vectors(OWN.repeat(1000)).assert_ends(true, "1000 passed, 0 failed, 0 skipped");
    vectors(OWN.repeat(1001)).assert_fails_with("sample:9001: the file joins more than the limit");
}

fn prompt_with(value: &str) -> String {
    ACVP_PROMPT.replacen('{', &format!(r#"{{"unused": {value},"#), 1)
}

#[test]
fn json_nesting() {
    let of_depth = |depth: usize| prompt_with(&("[".repeat(depth - 1) + &"]".repeat(depth - 1)));
    vectors_of_pair(&of_depth(32), ACVP_RESULTS).assert_ends(true, ONE_PASS);
    for depth in [33, 100_000] {
        vectors(of_depth(depth)).assert_fails_with("sample:1: the JSON nests deeper");
    }
}

#[test]
fn json_objects() {
    // The prompt has three of its own.
    let of_objects = |count: usize| prompt_with(&format!("[{}0]", "{},".repeat(count - 3)));
    vectors_of_pair(&of_objects(100_000), ACVP_RESULTS).assert_ends(true, ONE_PASS);
    vectors(of_objects(100_001)).assert_fails_with("sample:6: the JSON has more than the limit");
}

#[test]
fn fields_in_a_case() {
    // The sample has six, and the tag's length.
    let of_fields = |count| String::from_iter((7..count).map(|number| format!("F{number} =\n")));
    vectors(OWN.to_owned() + &of_fields(64)).assert_ends(true, ONE_PASS);
    vectors(OWN.to_owned() + &of_fields(64) + "Taglen = 128").assert_ends(true, ONE_PASS);
    vectors(OWN.to_owned() + &of_fields(65)).assert_fails_with("at most 64 fields");
}

#[test]
fn length_of_a_name() {
    let with_field = |len| format!("{OWN}{} =", "n".repeat(len));
    vectors(with_field(64)).assert_ends(true, ONE_PASS);
    vectors(with_field(65)).assert_fails_with("names of at most 64 bytes");

    let with_algorithm = |len| OWN.replace("gcm(aes)", &"a".repeat(len));
    vectors(with_algorithm(128)).assert_fails_with("kcrypt has no algorithm `aaa");
    vectors(with_algorithm(129)).assert_fails_with("the header names no algorithm");
}

#[test]
fn length_of_a_shared_value() {
    let of_len = |len| CCM.replace("Key", &format!("Note = {}\nKey", "x".repeat(len)));
    vectors(of_len(256)).assert_ends(true, ONE_PASS);
    vectors(of_len(257)).assert_fails_with("sample:6: a value that cases share");
}

#[test]
fn rows_of_a_monte_carlo_case() {
    let run = |count| {
        let rows = vec![r#"{"key": "00"}"#; count].join(",");
        let members = format!(r#""tcId": 1, "resultsArray": [{rows}],"#);
        let results = ACVP_RESULTS.replace(r#""tcId": 1,"#, &members);
        vectors_of_pair(&ACVP_PROMPT.replace("AFT", "MCT"), &results)
    };
    run(100).assert_fails_with("prompt:6: the first Monte Carlo row does not start from this case");
    for count in [99, 101] {
        run(count).assert_fails_with(&format!("`resultsArray` has {count} rows"));
    }
}

#[test]
fn cases_in_acvp_results() {
    let one_more = ACVP_RESULTS.replace(r#"{"tcId""#, r#"{"tcId": 2, "ct": ""}, {"tcId""#);
    vectors_of_pair(ACVP_PROMPT, &one_more)
        .assert_fails_with("the prompt has 1 cases, but its results have 2");
}

#[test]
fn a_value_is_neither_shorter_nor_longer_than_stated() {
    for (text, value, name) in [
        (GCM, "ab6e47d42cec13bdf53a67b21257bddf", "tag"),
        (GCM, "0388dace60b6a392f328c2b971b2fe78", "ciphertext"),
        (OWN, "58e2fccefa7e3061367f1d57a4e7455a", "tag"),
        (CCM, "7162015b4dac255d", "ciphertext with its tag"),
        (CCM, "10111213141516", "IV"),
        (CCM, "0001020304050607", "AAD"),
        (XTS, "000102030405060708090a0b0c0d0e0f10", "plaintext"),
    ] {
        for changed in [&value[2..], &format!("{value}00")] {
            let (got, stated) = (changed.len() / 2, value.len() / 2);
            vectors(text.replace(value, changed)).assert_fails_with(&format!(
                "the {name} has {got} bytes, but should have {stated}"
            ));
        }
    }
}

#[test]
fn every_byte_of_a_tag_is_compared() {
    for (text, tag) in [(OWN, "58e2fccefa7e3061367f1d57a4e7455a"), (CCM, "4dac255d")] {
        for byte in 0..tag.len() / 2 {
            let mut changed = hex::decode(tag).unwrap();
            changed[byte] ^= 1;
            vectors(text.replace(tag, &hex::encode(changed)))
                .assert_fails_with(&format!("the tag differs from byte {byte}\n"));
        }
    }
}
