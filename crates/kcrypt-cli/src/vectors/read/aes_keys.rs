//! NIST's cases for CMAC, key wrap and CTR_DRBG.

use super::record::{Algorithm, NOT_WHOLE_BYTES, Record};
use super::text::excerpt;
use super::{Case, Check, Generation, GeneratorStep, Malformed, Message};

/// A length that the case must state in bytes, in bits.
fn stated_bits(record: &Record, name: &str) -> Result<Option<u128>, Malformed> {
    Ok(Some(record.required_number(name)?.saturating_mul(8)))
}

pub fn cmac(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    let message = Message {
        key: record.bytes("key", &["key"], stated_bits(record, "Klen")?)?,
        plaintext: record.bytes("message", &["msg"], stated_bits(record, "Mlen")?)?,
        tag: record.bytes("MAC", &["mac"], stated_bits(record, "Tlen")?)?,
        ..Message::default()
    };
    let is_forged = record.must_be_rejected()?;
    Ok(record.case_with(algorithm, Check::Cmac { message, is_forged }))
}

pub fn key_wrap(record: &Record, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
    let (bits, is_forged) = (
        record.number(&["plaintext length"])?,
        record.must_be_rejected()?,
    );
    let wrapped_bits = bits.map(|bits| bits.div_ceil(64).saturating_add(1).saturating_mul(64));
    let mut message = Message {
        key: record.bytes("key", &["k"], None)?,
        ciphertext: record.bytes("wrapped key", &["c"], wrapped_bits)?,
        ..Message::default()
    };
    if !is_forged {
        message.plaintext = record.bytes("plaintext", &["p"], bits)?;
    }
    Ok(record.case_with(algorithm, Check::KeyWrap { message, is_forged }))
}

fn flag(record: &Record, name: &str) -> Result<bool, Malformed> {
    let value = record.text(&name.to_ascii_lowercase());
    let missing = || Malformed::at(record.line, format!("`{name}` must be true or false"));
    value.and_then(|it| it.parse().ok()).ok_or_else(missing)
}

/// `other_input` is the list of that name.
pub fn drbg(
    record: &Record,
    other_input: &[Record],
    algorithm: Algorithm<'_>,
) -> Result<Case, Malformed> {
    let (bits, resists_prediction) = (
        record.required_number("returnedBitsLen")?,
        flag(record, "predResistance")?,
    );
    let mut steps = Vec::new();
    for step in other_input {
        let additional_input = step.bytes("additional input", &["additionalinput"], None)?;
        let reseed = |additional_input| {
            let entropy = step.bytes("entropy", &["entropyinput"], None)?;
            Ok(GeneratorStep::Reseed {
                entropy,
                additional_input,
            })
        };
        let generate = |additional_input| GeneratorStep::Generate { additional_input };
        match step.text("intendeduse").unwrap_or("") {
            "reSeed" => steps.push(reseed(additional_input)?),
            "generate" if resists_prediction => {
                steps.extend([reseed(additional_input)?, generate(Vec::new())]);
            }
            "generate" => steps.push(generate(additional_input)),
            other => {
                let cause = format!("{} is neither reSeed nor generate", excerpt(other));
                return Err(Malformed::at(step.line, cause));
            }
        }
    }
    if !matches!(steps.last(), Some(GeneratorStep::Generate { .. })) {
        let cause = "the case's `otherInput` does not end by generating";
        return Err(Malformed::at(record.line, cause));
    }
    let generation = Generation {
        derives: flag(record, "derFunc")?,
        entropy: record.bytes("entropy", &["entropyinput"], None)?,
        nonce: record.bytes("nonce", &["nonce"], None)?,
        personalization: record.bytes("personalization", &["persostring"], None)?,
        steps,
        output: record.bytes("output", &["returnedbits"], Some(bits))?,
    };
    let mut is_whole_bytes = bits % 8 == 0;
    for name in [
        "entropyinputlen",
        "noncelen",
        "persostringlen",
        "additionalinputlen",
    ] {
        is_whole_bytes &= record.number(&[name])?.is_none_or(|bits| bits % 8 == 0);
    }
    let check = match (record.stated("mode"), record.number(&["counterfieldlen"])?) {
        (None, _) => return Err(Malformed::at(record.line, "the case has no `mode`")),
        _ if !is_whole_bytes => Check::Skipped(NOT_WHOLE_BYTES),
        (Some("AES-256"), None | Some(128)) => Check::Generates(generation),
        (Some("AES-256"), _) => Check::Skipped("CTR_DRBG with a counter of less than a block"),
        _ => Check::Skipped("CTR_DRBG on a cipher other than AES-256"),
    };
    Ok(record.case_with(algorithm, check))
}
