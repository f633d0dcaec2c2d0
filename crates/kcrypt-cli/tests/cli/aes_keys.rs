//! NIST's formats for CMAC, key wrap and CTR_DRBG.

use crate::{ONE_PASS, Run, vectors, vectors_in, vectors_of_pair};

/// RFC 4493's first example, and then with another tag.
const CMAC: &str = "\
#  CAVS 21.1
#  CMACVer information for \"test\"
#  Algorithms tested:Alg = AES KeySize = 128 Mode = Verify

Count = 0
Klen = 16
Mlen = 0
Tlen = 8
Key = 2b7e151628aed2a6abf7158809cf4f3c
Msg = 00
Mac = bb1d6929e9593728
Result = P

Count = 1
Klen = 16
Mlen = 0
Tlen = 8
Key = 2b7e151628aed2a6abf7158809cf4f3c
Msg = 00
Mac = bb1d6929e9593729
Result = F (1 - MAC changed)
";

/// RFC 5649's second example, and then damaged.
const KWP: &str = "\
# CAVS 21.4
# 'NIST SP 800-38F KWP-AD with AES-192 cipher function' information for test

[PLAINTEXT LENGTH = 56]

COUNT = 0
K = 5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8
C = afbeb0f07dfbf5419200f2ccb50bb24f
P = 466f7250617369

COUNT = 1
K = 5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8
C = afbeb0f07dfbf5419200f2ccb50bb240
FAIL
";

#[test]
fn cmac_accepts_and_rejects_as_the_file_says() {
    vectors(CMAC).assert_ends(true, "2 passed, 0 failed, 0 skipped");
    vectors(CMAC.replace("3728", "3727")).assert_fails_with("cmac-aes-generic: the MAC differs");
    vectors(CMAC.replace("3729", "3728")).assert_fails_with("a forgery was accepted");
    vectors(CMAC.replace("3729", "37")).assert_fails_with("the MAC has 7 bytes");
}

#[test]
fn key_wrap_accepts_and_rejects_as_the_file_says() {
    vectors(KWP).assert_ends(true, "2 passed, 0 failed, 0 skipped");
    vectors(KWP.replace("7369", "7368"))
        .assert_fails_with("kwp-aes-generic: the wrapped key differs");
    vectors(KWP.replace("b240", "b24f")).assert_fails_with("a forgery was accepted");
    vectors(KWP.replace("b240", "b2")).assert_fails_with("the wrapped key has 15 bytes");
    vectors(KWP.replace("FAIL", "")).assert_fails_with("the case has no plaintext");
}

#[test]
fn triple_des_and_the_inverse_cipher_are_passed_over() {
    let files = [
        ("des", CMAC.replace("Alg = AES", "Alg = TDES")),
        ("inverse", KWP.replace("cipher", "inverse cipher")),
    ];
    let run = vectors_in(&files, ".");
    for (name, _) in files {
        run.assert_says(&format!(
            "{name}: passed over: a CAVP file for an algorithm"
        ));
    }
}

/// A case with prediction resistance, computed from the standard over OpenSSL's AES, with `from`
/// changed to `to`.
fn drbg(from: &str, to: &str) -> Run {
    let half = |group: &str, test: &str| {
        let groups = format!(r#"[{{"tgId": 1, {group} "tests": [{{"tcId": 1, {test}}}]}}]"#);
        format!(r#"{{"vsId": 1, "algorithm": "ctrDRBG", "testGroups": {groups}}}"#)
            .replace(from, to)
    };
    let group = r#""testType": "AFT", "mode": "AES-256", "derFunc": true, "predResistance": true,
        "returnedBitsLen": 128,"#;
    let [entropy, nonce, fresh] = ["01".repeat(32), "02".repeat(16), "04".repeat(32)];
    let question = format!(
        r#""entropyInput": "{entropy}", "nonce": "{nonce}", "persoString": "03", "otherInput":
        [{{"intendedUse": "generate", "additionalInput": "05", "entropyInput": "{fresh}"}}]"#
    );
    let answer = r#""returnedBits": "2bff85d3327b30db1e126bbf8518a507""#;
    vectors_of_pair(&half(group, &question), &half("", answer))
}

#[test]
fn a_generator_follows_its_steps() {
    drbg("", "").assert_ends(true, ONE_PASS);
    drbg(r#"Resistance": true"#, r#"Resistance": false"#)
        .assert_fails_with("the last output differs");
    drbg(r#"Func": true"#, r#"Func": false"#).assert_fails_with("the entropy has 32 bytes");
    drbg("generate", "reSeed").assert_fails_with("does not end by generating");
    drbg("generate", "other").assert_fails_with("neither reSeed nor generate");
    drbg("AES-256", "TDES").assert_ends(false, "0 passed, 0 failed, 1 skipped");
}
