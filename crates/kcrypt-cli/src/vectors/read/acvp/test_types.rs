//! Makes a case of a question and its answer, by the group's `testType`.

use super::super::record::{Algorithm, NOT_WHOLE_BYTES, Record};
use super::super::{Case, Check, Malformed, Step, aes_keys, layouts};
use super::groups::Test;

const MONTE_CARLO_ROWS: usize = 100;
const BLOCK_BITS: u128 = 128;

pub fn case(algorithm: Algorithm<'_>, question: &Test, answer: &Test) -> Result<Case, Malformed> {
    let prompt = &question.record;
    let Some(test_type) = prompt.text("testtype").filter(|name| !name.is_empty()) else {
        let cause = "the test group has no `testType`";
        return Err(Malformed::at(question.group_line, cause));
    };
    if !prompt.agrees_with(&answer.record) {
        let cause = "the case and its results give different values for one name";
        return Err(Malformed::at(prompt.line, cause));
    }
    let record = prompt.filled_from(&answer.record);
    match (test_type.to_ascii_uppercase().as_str(), algorithm.0) {
        ("AFT", "xts(aes)") => data_units(algorithm, record),
        ("AFT", "ctr-drbg(aes)") => aes_keys::drbg(&record, &question.other_input, algorithm),
        ("AFT", _) => layouts::case(&record, algorithm),
        // The specification has the second name, and NIST's server the first.
        ("CTR" | "COUNTER", "ctr(aes)") => match record.text("incremental") {
            Some("false") => in_pieces(record.case(algorithm)?, Step::CounterDown),
            _ => record.case(algorithm),
        },
        ("MCT", _) => monte_carlo(algorithm, prompt, answer),
        _ => Ok(record.case_with(algorithm, Check::Skipped("an unknown ACVP test type"))),
    }
}

/// Revision 2.0 of XTS cuts a payload into data units, of which the last may be shorter.
fn data_units(algorithm: Algorithm<'_>, mut record: Record) -> Result<Case, Malformed> {
    let unit_bits = record.number(&["dataunitlen"])?;
    // Unlike CAVP's, it is not the length of the text.
    record.remove("dataunitlen");
    let case = record.case(algorithm)?;
    let (Some(unit_bits), Check::Holds(message)) = (unit_bits, &case.check) else {
        return Ok(case);
    };
    let text_bits = 8 * message.plaintext.len() as u128;
    if unit_bits >= text_bits {
        return Ok(case);
    }
    let too_short = |bits| {
        let cause = format!("a data unit has {bits} bits, but XTS needs at least {BLOCK_BITS}");
        Err(Malformed::at(record.line, cause))
    };
    if unit_bits < BLOCK_BITS {
        return too_short(unit_bits);
    }
    if unit_bits % 8 != 0 {
        return Ok(record.case_with(algorithm, Check::Skipped(NOT_WHOLE_BYTES)));
    }
    match text_bits % unit_bits {
        last_bits @ 1..BLOCK_BITS => too_short(last_bits),
        _ => in_pieces(case, Step::DataUnit((unit_bits / 8) as usize)),
    }
}

fn in_pieces(case: Case, step: Step) -> Result<Case, Malformed> {
    let Check::Holds(message) = case.check else {
        return Ok(case);
    };
    let Ok(first_iv) = message.iv[..].try_into() else {
        let cause = format!("the IV has {} bytes, but should have 16", message.iv.len());
        return Err(Malformed::at(case.line, cause));
    };
    let check = Check::HoldsInPieces {
        message,
        first_iv,
        step,
    };
    Ok(Case { check, ..case })
}

fn monte_carlo(
    algorithm: Algorithm<'_>,
    prompt: &Record,
    answer: &Test,
) -> Result<Case, Malformed> {
    let rows = &answer.monte_carlo_rows;
    if rows.len() != MONTE_CARLO_ROWS {
        let cause = format!(
            "the Monte Carlo case's `resultsArray` has {} rows, but should have {MONTE_CARLO_ROWS}",
            rows.len()
        );
        return Err(Malformed::at(prompt.line, cause));
    }
    if !prompt.agrees_with(&rows[0]) {
        return Err(Malformed::at(
            prompt.line,
            "the first Monte Carlo row does not start from this case",
        ));
    }
    let unseeded = Record::at(prompt.line);
    let rows = rows
        .iter()
        .map(|row| unseeded.filled_from(row).message(algorithm.1));
    prompt.monte_carlo(algorithm, rows.collect::<Result<_, _>>()?)
}
