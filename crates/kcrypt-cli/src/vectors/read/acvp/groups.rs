//! The test groups of a prompt or of its results.

use std::collections::BTreeMap;

use super::super::Malformed;
use super::super::json::Object;
use super::super::record::Record;

/// By `tgId` and `tcId`.
pub type Tests = BTreeMap<[String; 2], Test>;

pub struct Test {
    /// Its own values, over its group's.
    pub record: Record,
    pub group_line: usize,
    pub monte_carlo_rows: Vec<Record>,
    /// A generator's steps.
    pub other_input: Vec<Record>,
}

/// The names under which a question has its secret input.
const SECRETS: [&str; 4] = ["key", "inputkeyingmaterial", "password", "entropyinput"];
/// The answers that are not texts or verdicts.
const OUTPUTS: [&str; 3] = ["mac", "derivedkey", "returnedbits"];

impl Test {
    /// Its key, or whatever stands for one.
    pub fn secret(&self) -> Option<&str> {
        SECRETS.iter().find_map(|name| self.record.text(name))
    }

    /// Whether it belongs to a prompt. Results may repeat a group's values, or a case's beside the
    /// answer.
    pub fn is_question(&self) -> bool {
        let has = |name| self.record.text(name).is_some();
        let is_answered = self.record.is_answered()
            || OUTPUTS.into_iter().any(has)
            || !self.monte_carlo_rows.is_empty();
        self.secret().is_some() && (has("testtype") || !is_answered)
    }
}

pub fn read(set: &Object<'_>) -> Result<Tests, Malformed> {
    let mut tests = Tests::new();
    for group in set.get("testGroups")?.objects()? {
        let shared = group.over(&Record::default())?;
        shared.check_shared()?;
        for object in group.get("tests")?.objects()? {
            let (id, test) = read_test(&object, &shared)?;
            if tests.insert(id, test).is_some() {
                let cause = "an earlier case has the same `tgId` and `tcId`";
                return Err(Malformed::at(object.line, cause));
            }
        }
    }
    if tests.is_empty() {
        return Err(Malformed::at(set.line, "the vector set has no cases"));
    }
    Ok(tests)
}

fn read_test(object: &Object<'_>, shared: &Record) -> Result<([String; 2], Test), Malformed> {
    let record = object.over(shared)?;
    let (Some(group), Some(case)) = (record.text("tgid"), record.text("tcid")) else {
        let cause = "the case needs a `tgId` and a `tcId`";
        return Err(Malformed::at(object.line, cause));
    };
    let id = [group, case].map(str::to_owned);
    let list = |name| -> Result<Vec<Record>, Malformed> {
        let rows = object
            .find(name)
            .map_or(Ok(Vec::new()), |rows| rows.objects())?;
        rows.iter()
            .map(|row| row.over(&Record::default()))
            .collect()
    };
    let test = Test {
        monte_carlo_rows: list("resultsArray")?,
        other_input: list("otherInput")?,
        group_line: shared.line,
        record,
    };
    Ok((id, test))
}

/// Whether any group has a `testType`, which is the only sign of a prompt in every algorithm's files.
pub fn have_a_test_type(set: &Object<'_>) -> bool {
    let groups = set.get("testGroups").and_then(|groups| groups.objects());
    groups.is_ok_and(|groups| groups.iter().any(|group| group.find("testType").is_some()))
}
