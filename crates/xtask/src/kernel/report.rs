//! What the kernel prints: lines of `name=value`, and then `end`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

#[derive(Debug)]
pub struct Report(BTreeMap<String, String>);

impl Report {
    pub fn parse(serial: &str) -> Result<Self> {
        let lines: Vec<_> = serial.lines().collect();
        let last_lines = lines[lines.len().saturating_sub(5)..].join("\n");
        ensure!(
            lines.last() == Some(&"end"),
            "the kernel stopped early:\n{last_lines}"
        );
        let pairs = lines.iter().filter_map(|line| line.split_once('='));
        Ok(Self(
            pairs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        ))
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        let value = self.0.get(name).map(String::as_str);
        value.with_context(|| format!("the kernel did not report {name}"))
    }

    pub fn number(&self, name: &str) -> Result<u64> {
        self.text(name)?
            .parse()
            .with_context(|| format!("{name} is not a number"))
    }

    /// Every entry whose name starts with `prefix`, without it.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0
            .iter()
            .filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.as_str())))
    }

    /// Names the drivers whose results the kernel could not compare.
    pub fn note_miscomputed(&self) {
        for (driver, _) in self.under("miscomputed.") {
            println!("NOT COMPARED: {driver}; this emulator's sha1rnds4 is wrong");
        }
    }

    pub fn expect(&self, name: &str, expected: impl ToString) -> Result<()> {
        let (found, expected) = (self.text(name)?, expected.to_string());
        ensure!(
            found == expected,
            "{name} is {found}, but should be {expected}"
        );
        Ok(())
    }

    pub fn expect_at_least(&self, name: &str, least: u64) -> Result<u64> {
        let found = self.number(name)?;
        ensure!(
            found >= least,
            "{name} is {found}, but should be at least {least}"
        );
        Ok(found)
    }

    pub fn expect_mention(&self, name: &str, words: &str) -> Result<&str> {
        let found = self.text(name)?;
        ensure!(
            found.contains(words),
            "{name} is \"{found}\", but should mention {words}"
        );
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::Report;

    #[test]
    fn a_kernel_that_stops_early_fails_with_its_last_words() {
        let error = Report::parse("saves=1\npanicked: oops\n").unwrap_err();
        assert!(error.to_string().ends_with("panicked: oops"));
        assert!(Report::parse("").is_err());
    }

    #[test]
    fn a_missing_or_wrong_value_fails() {
        let report = Report::parse("saves=1\nend\n").unwrap();
        assert!(report.expect("saves", 1).is_ok());
        assert!(report.expect("saves", 0).is_err());
        assert!(report.expect("reloads", 0).is_err());
        assert!(report.expect_at_least("saves", 2).is_err());
    }
}
