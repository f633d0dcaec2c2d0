//! ACVP's counter tests and XTS data units. The plaintexts are zeros, and the ciphertexts were
//! computed with OpenSSL, a block or a data unit at a time.

use crate::samples::{ACVP_PROMPT, ACVP_RESULTS};
use crate::{ONE_PASS, Run, vectors_of_pair};

const KEY: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

/// Runs a vector set of one encryption. `group` and `case` are further members of its objects.
fn encrypt_zeros(algorithm: &str, group: &str, case: &str, ciphertext: &str) -> Run {
    let zeros = "0".repeat(ciphertext.len());
    let prompt = format!(
        r#"{{"vsId": 1, "algorithm": "{algorithm}", "testGroups": [
            {{"tgId": 1, "direction": "encrypt", {group}, "tests": [
                {{"tcId": 1, "pt": "{zeros}", {case}}}]}}]}}"#
    );
    let results = format!(
        r#"{{"vsId": 1, "algorithm": "{algorithm}", "testGroups": [
            {{"tgId": 1, "tests": [{{"tcId": 1, "ct": "{ciphertext}"}}]}}]}}"#
    );
    vectors_of_pair(&prompt, &results)
}

fn with_last_digit_changed(hex: &str) -> String {
    let (rest, last) = hex.split_at(hex.len() - 1);
    format!("{rest}{}", if last == "0" { 1 } else { 0 })
}

fn counter_test(incremental: bool, iv: u128, ciphertext: &str) -> Run {
    let group = format!(r#""testType": "CTR", "incremental": {incremental}, "overflow": true"#);
    let case = format!(r#""key": "{}", "iv": "{iv:032x}""#, &KEY[..32]);
    encrypt_zeros("ACVP-AES-CTR", &group, &case, ciphertext)
}

#[test]
fn a_counter_runs_up_or_down_through_its_overflow() {
    let up = "b6b5c2d82d8bd40fcf4ed8f4ae6e97ee3c441f32ce07822364d7a2990e50bb13c6a13b37878f5b826f4f8162a1c8d879";
    let down = "7346139595c0b41e497bbde365f42d0ac6a13b37878f5b826f4f8162a1c8d8793c441f32ce07822364d7a2990e50bb13";
    for (incremental, iv, ciphertext) in [(true, u128::MAX - 1, up), (false, 1, down)] {
        counter_test(incremental, iv, ciphertext).assert_ends(true, ONE_PASS);
        counter_test(incremental, iv, &ciphertext[..70]).assert_ends(true, ONE_PASS);
        counter_test(incremental, iv, &with_last_digit_changed(ciphertext))
            .assert_fails_with("the ciphertext differs from byte 47");
        counter_test(!incremental, iv, ciphertext)
            .assert_fails_with("the ciphertext differs from byte 16");
    }
}

fn xts_test(tweak: &str, unit_bits: usize, ciphertext: &str) -> Run {
    let payload_bits = ciphertext.len() * 4;
    let case = format!(
        r#""key": "{KEY}", {tweak}, "dataUnitLen": {unit_bits}, "payloadLen": {payload_bits}"#
    );
    encrypt_zeros("ACVP-AES-XTS", r#""testType": "AFT""#, &case, ciphertext)
}

const SECTOR_255: &str = r#""sequenceNumber": 255"#;

/// Sectors 255, 256 and 257, of 16 bytes each.
const THREE_BLOCKS: &str = "ad5f0276ee082cf5703fd28665a23616fc9e4bee70a8bba9766fa6a02c59c86e0d1ab4f9154183f8aa40bf8a2ce98c30";

/// Sectors 255, 256 and 257, of 17, 17 and 16 bytes.
const RAGGED_UNITS: &str = "812f9ccfacab8c9b442405956afbb0eaadd3b2d773cfa831b9c8eb7bab3e13a496fc0d1ab4f9154183f8aa40bf8a2ce98c30";

#[test]
fn each_data_unit_takes_the_next_tweak() {
    let as_hex = r#""tweakValue": "FF000000000000000000000000000000""#;
    for tweak in [SECTOR_255, as_hex] {
        xts_test(tweak, 128, THREE_BLOCKS).assert_ends(true, ONE_PASS);
        xts_test(tweak, 136, RAGGED_UNITS).assert_ends(true, ONE_PASS);
        xts_test(tweak, 136, &with_last_digit_changed(RAGGED_UNITS))
            .assert_fails_with("the ciphertext differs from byte 49");
    }
    let last_tweak = format!(r#""tweakValue": "{:x}""#, u128::MAX);
    let wrapped = "6bbb9ab855ad4103ae5fbc64dab7466df071a2b402c105ea37024133e24d6ef6";
    xts_test(&last_tweak, 128, wrapped).assert_ends(true, ONE_PASS);
}

#[test]
fn a_payload_may_fill_one_data_unit_or_less() {
    for unit_bits in [136, 137, 4096] {
        xts_test(SECTOR_255, unit_bits, &RAGGED_UNITS[..34]).assert_ends(true, ONE_PASS);
    }
}

#[test]
fn a_data_unit_has_whole_bytes_and_at_least_a_block() {
    xts_test(SECTOR_255, 129, THREE_BLOCKS).assert_fails_with("skipped 1: not whole bytes");
    for unit_bits in [0, 127] {
        xts_test(SECTOR_255, unit_bits, THREE_BLOCKS)
            .assert_fails_with(&format!("prompt:3: a data unit has {unit_bits} bits"));
    }
    xts_test(SECTOR_255, 136, &RAGGED_UNITS[..98])
        .assert_fails_with("prompt:3: a data unit has 120 bits, but XTS needs at least 128");
}

#[test]
fn a_tweak_that_is_stepped_has_16_bytes() {
    for len in [15, 17] {
        let tweak = format!(r#""tweakValue": "{}""#, "00".repeat(len));
        xts_test(&tweak, 128, THREE_BLOCKS).assert_fails_with(&format!(
            "prompt:3: the IV has {len} bytes, but should have 16"
        ));
    }
}

#[test]
fn a_group_needs_a_test_type() {
    let with_second_group = |text: &str, members: &str| {
        let (start, end) = (text.find("[{").unwrap() + 1, text.rfind(']').unwrap());
        let second = text[start..end]
            .replace(r#""tgId": 1"#, r#""tgId": 2"#)
            .replace(r#""testType": "AFT","#, members);
        format!("{}, {second}{}", &text[..end], &text[end..])
    };
    let results = with_second_group(ACVP_RESULTS, "");
    let run = |members| vectors_of_pair(&with_second_group(ACVP_PROMPT, members), &results);
    for members in ["", r#""testType": null,"#, r#""testType": "","#] {
        run(members).assert_fails_with("prompt:8: the test group has no `testType`");
    }
    run(r#""testType": "aft","#).assert_ends(true, "2 passed, 0 failed, 0 skipped");
    run(r#""testType": "LDT","#).assert_ends(true, "1 passed, 0 failed, 1 skipped");

    let only_group = ACVP_PROMPT.replace(r#""testType": "AFT","#, "");
    vectors_of_pair(&only_group, ACVP_RESULTS)
        .assert_fails_with("prompt:3: the test group has no `testType`");
}
