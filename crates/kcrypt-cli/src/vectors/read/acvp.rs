//! ACVP JSON: a prompt and its expected results, bare or wrapped as a server sends them.

use std::collections::BTreeMap;

use super::json::{Document, Object};
use super::record::{Algorithm, Layout, Record};
use super::text::excerpt;
use super::{Case, Check, Content, Malformed};

const ALGORITHMS: [(&str, Algorithm<'_>); 9] = [
    ("AES-ECB", Algorithm("ecb(aes)", Layout::BlockCipher)),
    ("AES-CBC", Algorithm("cbc(aes)", Layout::Cipher)),
    ("AES-CBC-CS3", Algorithm("cts(cbc(aes))", Layout::Cipher)),
    ("AES-CTR", Algorithm("ctr(aes)", Layout::Cipher)),
    ("AES-XTS", Algorithm("xts(aes)", Layout::Cipher)),
    ("AES-GCM", Algorithm("gcm(aes)", Layout::Aead)),
    ("AES-GMAC", Algorithm("gcm(aes)", Layout::Mac)),
    (
        "AES-CCM",
        Algorithm("ccm(aes)", Layout::AeadWithAppendedTag),
    ),
    (
        "AES-GCM-SIV",
        Algorithm("gcm-siv(aes)", Layout::AeadWithAppendedTag),
    ),
];

const MONTE_CARLO_ROWS: usize = 100;

/// One of the two files of a vector set.
pub struct AcvpHalf {
    algorithm: Algorithm<'static>,
    /// The algorithm, revision and number of the vector set.
    identity: [Option<String>; 3],
    is_prompt: bool,
    /// By `tgId` and `tcId`.
    tests: BTreeMap<[String; 2], Test>,
}

struct Test {
    record: Record,
    monte_carlo_rows: Vec<Record>,
}

pub fn recognises(text: &str) -> bool {
    ["\"vsId\"", "\"acvVersion\"", "\"testGroups\""]
        .iter()
        .any(|mark| text.contains(mark))
}

pub fn parse(text: &str) -> Result<Content, Malformed> {
    let document = Document::new(text);
    let root = document.root()?;
    let objects = if root.is_array() {
        root.objects()?
    } else {
        vec![root.object()?]
    };
    let mut sets = objects
        .iter()
        .filter(|object| object.find("testGroups").is_some());
    let Some(set) = sets.next() else {
        return Ok(Content::Other("an ACVP file with no test groups".into()));
    };
    if let Some(second) = sets.next() {
        return Err(Malformed::at(
            second.line,
            "a second vector set starts here; put each in a file of its own",
        ));
    }
    let top = set.over(&Record::default())?;
    let name = top
        .text("algorithm")
        .ok_or_else(|| Malformed::at(set.line, "the vector set names no algorithm"))?;
    let Some((_, algorithm)) = ALGORITHMS
        .into_iter()
        .find(|(known, _)| *known == name.trim_start_matches("ACVP-"))
    else {
        return Ok(Content::Other(format!(
            "ACVP vectors for {}, which kcrypt does not have",
            excerpt(name)
        )));
    };
    let identity = ["algorithm", "revision", "vsid"].map(|name| top.text(name).map(str::to_owned));
    let mut half = AcvpHalf {
        algorithm,
        identity,
        is_prompt: false,
        tests: BTreeMap::new(),
    };
    for group in set.get("testGroups")?.objects()? {
        half.add_group(&group)?;
    }
    if half.tests.is_empty() {
        return Err(Malformed::at(set.line, "the vector set has no cases"));
    }
    Ok(Content::Acvp(half))
}

impl AcvpHalf {
    fn add_group(&mut self, group: &Object<'_>) -> Result<(), Malformed> {
        let shared = group.over(&Record::default())?;
        shared.check_shared()?;
        self.is_prompt |= shared.text("testtype").is_some();
        for test in group.get("tests")?.objects()? {
            let record = test.over(&shared)?;
            let (Some(group), Some(case)) = (record.text("tgid"), record.text("tcid")) else {
                return Err(Malformed::at(
                    test.line,
                    "the case needs a `tgId` and a `tcId`",
                ));
            };
            let id = [group, case].map(str::to_owned);
            let rows = test
                .find("resultsArray")
                .map_or(Ok(Vec::new()), |rows| rows.objects())?;
            let monte_carlo_rows = rows
                .iter()
                .map(|row| row.over(&Record::default()))
                .collect::<Result<_, _>>()?;
            if self
                .tests
                .insert(
                    id,
                    Test {
                        record,
                        monte_carlo_rows,
                    },
                )
                .is_some()
            {
                return Err(Malformed::at(
                    test.line,
                    "an earlier case has the same `tgId` and `tcId`",
                ));
            }
        }
        Ok(())
    }

    /// Whether it holds the inputs, and not just the results.
    pub fn is_prompt(&self) -> bool {
        self.is_prompt
    }

    /// How many values its cases have in all.
    pub fn value_count(&self) -> usize {
        self.tests.values().map(|test| test.record.len()).sum()
    }

    pub fn is_answered_by(&self, results: &Self) -> bool {
        self.is_prompt && !results.is_prompt && self.identity == results.identity
    }

    /// Joins this prompt to its results. Lines are the prompt's.
    pub fn join(&self, results: &Self) -> Result<Vec<Case>, Malformed> {
        let mut cases = Vec::new();
        for (id @ [group, case], Test { record, .. }) in &self.tests {
            let missing = || {
                Malformed::at(
                    record.line,
                    format!("the results have no tgId {group}, tcId {case}"),
                )
            };
            cases.push(self.case(record, results.tests.get(id).ok_or_else(missing)?)?);
        }
        if results.tests.len() > cases.len() {
            let cause = format!(
                "the prompt has {} cases, but its results have {}",
                cases.len(),
                results.tests.len()
            );
            return Err(Malformed::at(1, cause));
        }
        cases.sort_by_key(|case| case.line);
        Ok(cases)
    }

    fn case(&self, prompt: &Record, answer: &Test) -> Result<Case, Malformed> {
        if !prompt.agrees_with(&answer.record) {
            let cause = "the case and its results give different values for one name";
            return Err(Malformed::at(prompt.line, cause));
        }
        let record = prompt.filled_from(&answer.record);
        match record.text("testtype") {
            // Revision 2.0 of XTS may cut a payload into several data units.
            Some("AFT")
                if record
                    .text("dataunitlen")
                    .is_some_and(|unit| Some(unit) != record.text("payloadlen")) =>
            {
                Ok(record.case_with(
                    self.algorithm,
                    Check::Skipped("several XTS data units in one case"),
                ))
            }
            Some("AFT") => record.case(self.algorithm),
            Some("MCT") => {
                let rows = &answer.monte_carlo_rows;
                if rows.len() != MONTE_CARLO_ROWS {
                    let cause = format!(
                        "the Monte Carlo case's `resultsArray` has {} rows, but should have {MONTE_CARLO_ROWS}",
                        rows.len()
                    );
                    return Err(Malformed::at(record.line, cause));
                }
                if !prompt.agrees_with(&rows[0]) {
                    return Err(Malformed::at(
                        record.line,
                        "the first Monte Carlo row does not start from this case",
                    ));
                }
                let unseeded = Record::at(record.line);
                let rows = rows
                    .iter()
                    .map(|row| unseeded.filled_from(row).message(self.algorithm.1));
                record.monte_carlo(self.algorithm, rows.collect::<Result<_, _>>()?)
            }
            _ => Ok(record.case_with(
                self.algorithm,
                Check::Skipped("an ACVP test type other than AFT or MCT"),
            )),
        }
    }
}
