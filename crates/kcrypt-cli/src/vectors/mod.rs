//! `kcrypt vectors`: runs files on every available driver, and reports.

mod aes_keys;
mod check;
mod drivers;
mod engine;
mod failure;
mod files;
mod hashes;
mod loaded;
mod pairing;
mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use loaded::{Loaded, Outcome, Source};
use read::{Case, Check, printable};

/// Failures past this many in one file are only counted.
const SHOWN_FAILURES: usize = 10;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: BTreeMap<&'static str, usize>,
    drivers: BTreeSet<&'static str>,
}

impl Tally {
    fn counts(&self) -> [usize; 3] {
        [self.passed, self.failed, self.skipped.values().sum()]
    }
}

/// Returns whether some cases passed and none failed. A file that cannot be read is one failure.
pub fn run(out: &mut impl Write, paths: &[PathBuf]) -> io::Result<bool> {
    let loaded = files::load(paths);
    let total = loaded.iter().map(|file| {
        if let Outcome::Cases(cases) = &file.outcome {
            cases.len()
        } else {
            0
        }
    });
    // It draws on standard error, and only if that is a terminal.
    let progress = ProgressBar::new(total.sum::<usize>() as u64);
    progress.set_style(
        ProgressStyle::with_template("{wide_bar} {pos}/{len} cases").map_err(io::Error::other)?,
    );

    let mut tally = Tally::default();
    for Loaded { source, outcome } in &loaded {
        let name = printable(&source.path.to_string_lossy());
        let report = match outcome {
            Outcome::Cases(cases) => run_file(source, cases, &mut tally, &progress),
            Outcome::PassedOver(cause) => {
                printable(&format!("{}: passed over: {cause}", source.place()))
            }
            Outcome::Malformed(error) => {
                format!("FAILED {name}:{}: {}", error.line, printable(&error.cause))
            }
            Outcome::Unreadable(cause) => format!("FAILED {name}: {}", printable(cause)),
        };
        tally.failed += usize::from(matches!(
            outcome,
            Outcome::Malformed(_) | Outcome::Unreadable(_)
        ));
        progress.suspend(|| writeln!(out, "{report}"))?;
    }
    progress.finish_and_clear();

    let [passed, failed, skipped] = tally.counts();
    match Vec::from_iter(tally.drivers).join(" ").as_str() {
        "" => writeln!(out, "no case was run")?,
        drivers => writeln!(out, "drivers: {drivers}")?,
    }
    for (reason, count) in tally.skipped {
        writeln!(out, "skipped {count}: {reason}")?;
    }
    writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped")?;
    Ok(passed > 0 && failed == 0)
}

/// Returns the file's failures and its summary line.
fn run_file(source: &Source, cases: &[Case], tally: &mut Tally, progress: &ProgressBar) -> String {
    let name = printable(&source.path.to_string_lossy());
    let (before, mut failures) = (tally.counts(), Vec::new());
    let mut available = BTreeMap::new();
    for Case {
        line,
        algorithm,
        check,
    } in cases
    {
        progress.inc(1);
        if let Check::Skipped(reason) = check {
            *tally.skipped.entry(reason).or_default() += 1;
            continue;
        }
        let earlier_failures = failures.len();
        let drivers = &*available
            .entry(algorithm)
            .or_insert_with(|| drivers::available(algorithm));
        for driver in drivers {
            tally.drivers.insert(driver.name());
            if let Err(failure) = check::run(driver, check) {
                let driver = driver.name();
                failures.push(format!("FAILED {name}:{line}: {driver}: {failure}\n"));
            }
        }
        if drivers.is_empty() {
            failures.push(format!(
                "FAILED {name}:{line}: kcrypt has no algorithm `{}`\n",
                printable(algorithm)
            ));
        }
        *(if failures.len() == earlier_failures {
            &mut tally.passed
        } else {
            &mut tally.failed
        }) += 1;
    }
    let [passed, failed, skipped] =
        std::array::from_fn(|index| tally.counts()[index] - before[index]);
    let shown = failures[..failures.len().min(SHOWN_FAILURES)].concat();
    let place = printable(&source.place());
    format!("{shown}{place}: {passed} passed, {failed} failed, {skipped} skipped")
}
