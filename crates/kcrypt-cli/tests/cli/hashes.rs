//! NIST's formats for SHA, HMAC, HKDF and PBKDF2.

use crate::{ONE_PASS, Run, vectors, vectors_in, vectors_of_pair};

/// FIPS 180's examples, with a message of one bit between them.
const SHORT: &str = "\
#  CAVS 21.1
#  \"SHA-1 ShortMsg\" information for \"test\"

[L = 20]

Len = 0
Msg = 00
MD = da39a3ee5e6b4b0d3255bfef95601890afd80709

Len = 1
Msg = 80
MD = 0000000000000000000000000000000000000000

Len = 24
Msg = 616263
MD = a9993e364706816aba3e25717850c26c9cd0d89d
";

/// Two rows, computed with OpenSSL.
const MONTE: &str = "\
#  CAVS 21.1
#  \"SHA-1 Monte\" information for \"test\"

[L = 20]

Seed = 000102030405060708090a0b0c0d0e0f10111213

COUNT = 0
MD = 2c8b179ec8d9af6f3b2d4b806ea3d01b89c9716c

COUNT = 1
MD = 64c70009166663136e9a629c9e6ae8639940fa90
";

/// A vector set's algorithm, its group's members, a question and its answer.
type Set = [&'static str; 4];

/// Case 5 of RFC 4231.
const HMAC: Set = [
    "HMAC-SHA2-256",
    "",
    r#""key": "0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c0c", "msg": "546573742057697468205472756e636174696f6e", "macLen": 128"#,
    r#""mac": "a3b6167473100ee06e0c796c2955552b""#,
];

/// Case 1 of RFC 5869.
const HKDF: Set = [
    "HKDF",
    r#""hmacAlg": "SHA2-256","#,
    r#""inputKeyingMaterial": "0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b", "keyLength": 42,
       "salt": "000102030405060708090a0b0c", "otherInfo": "f0f1f2f3f4f5f6f7f8f9""#,
    r#""derivedKey": "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865""#,
];

/// Case 2 of RFC 6070.
const PBKDF2: Set = [
    "PBKDF",
    r#""hmacAlg": "SHA-1","#,
    r#""password": "password", "salt": "73616c74", "iterationCount": 2, "keyLen": 160"#,
    r#""derivedKey": "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957""#,
];

/// Runs the set with `from` changed to `to` in both halves.
fn changed([algorithm, group, question, answer]: Set, from: &str, to: &str) -> Run {
    let half = |group: &str, test: &str| {
        let groups = format!(r#"[{{"tgId": 1, {group} "tests": [{{"tcId": 1, {test}}}]}}]"#);
        format!(r#"{{"vsId": 1, "algorithm": "{algorithm}", "testGroups": {groups}}}"#)
            .replace(from, to)
    };
    let group = format!(r#""testType": "AFT", {group}"#);
    vectors_of_pair(&half(&group, question), &half("", answer))
}

#[test]
fn a_sha_case_starts_at_its_length() {
    vectors(SHORT).assert_ends(true, "2 passed, 0 failed, 1 skipped");
    vectors(SHORT.replace("d89d", "d89e")).assert_fails_with("sample:14: sha1-generic");
    vectors(SHORT.replace("d89d", "d8")).assert_fails_with("the digest has 19 bytes");
    vectors(SHORT.replace("616263", "6162")).assert_fails_with("the message has 2 bytes");
    vectors(SHORT.replace("Len = 24", "")).assert_fails_with("sets `msg` twice");
    vectors(SHORT.replace("Len = 0", "")).assert_fails_with("before any `Len` line");
}

#[test]
fn a_sha_request_and_another_hash_are_passed_over() {
    let lines = SHORT.split_inclusive('\n');
    let request: String = lines.filter(|line| !line.starts_with("MD")).collect();
    let other = SHORT.replace("SHA-1", "SHA-512/224");
    let run = vectors_in(&[("request", request), ("other", other)], ".");
    run.assert_says("request: passed over: a CAVP request");
    run.assert_says("other: passed over: a CAVP file for an algorithm that kcrypt does not have");
}

#[test]
fn each_monte_carlo_row_seeds_the_next() {
    vectors(MONTE).assert_ends(true, "2 passed, 0 failed, 0 skipped");
    vectors(MONTE.replace("0001", "0002")).assert_ends(false, "1 passed, 1 failed, 0 skipped");
    vectors(MONTE.replace("2c8b17", "000000")).assert_ends(false, "0 passed, 2 failed, 0 skipped");
}

#[test]
fn every_byte_of_a_mac_or_a_derived_key_is_compared() {
    for (set, end) in [(HMAC, "552b"), (HKDF, "5865"), (PBKDF2, "8957")] {
        changed(set, end, end).assert_ends(true, ONE_PASS);
        changed(set, end, &format!("{}00", &end[..2])).assert_fails_with("differs from byte");
        changed(set, end, &end[..2]).assert_fails_with("but should have");
    }
}

#[test]
fn a_derivation_needs_a_known_hash_and_a_sane_count() {
    changed(HKDF, "SHA2", "SHA3").assert_says("skipped 1: a hash that kcrypt does not have");
    changed(HKDF, "hmacAlg", "other").assert_fails_with("the case has no `hmacAlg`");
    changed(PBKDF2, ": 2,", ": 10000001,").assert_fails_with("the limit of 10000000 iterations");
    changed(PBKDF2, ": 2,", ": 0,").assert_ends(false, "0 passed, 1 failed, 0 skipped");
}
