//! Charts of speed against size.

use anyhow::Result;
use kcrypt_bench::chart::{self, Scale};
use kcrypt_bench::report::Report;
use kcrypt_bench::table::{Table, ratio, verdict};

use crate::peers::cipher::Direction::Encrypt;
use crate::peers::{self, KCRYPT};
use crate::work::AeadKind::{ChaChaPoly, Gcm256, GcmSiv256};
use crate::work::Job::Seal;
use crate::work::Work;
use crate::{Setting, comparison};

const CHARTS: [(&str, Work); 4] = [
    ("gcm", Work::Aead(Gcm256, Seal)),
    ("xts", Work::Xts(Encrypt)),
    ("gcm-siv", Work::Aead(GcmSiv256, Seal)),
    ("chacha20-poly1305", Work::Aead(ChaChaPoly, Seal)),
];

/// Draws the charts, and tabulates where kcrypt's lead is narrowest and widest in each.
pub fn run(setting: &Setting, report: &Report) -> Result<Table> {
    let lengths = || (4..=20).map(|power| 1usize << power);
    let mut table = Table::new([
        "Over the fastest peer, 16 bytes to 1 MiB",
        "Least",
        "At bytes",
        "Most",
        "At bytes",
        "Verdict",
    ]);
    for (file, work) in CHARTS {
        let comparisons = lengths().map(|len| work.comparison(len, setting));
        let Some(mut comparisons) = comparisons
            .collect::<Option<Vec<_>>>()
            .filter(|_| setting.selects(&work.label()))
        else {
            continue;
        };
        let times = comparison::run_all(&mut comparisons, setting.rounds.div_ceil(3))?;
        let points = || lengths().zip(&times);

        let line = |name: &str| {
            let speeds = points()
                .filter_map(|(len, times)| Some((len as f64, len as f64 / times.of(name)?)));
            (name.to_owned(), speeds.collect())
        };
        let lines: Vec<_> = [KCRYPT].into_iter().chain(peers::all()).map(line).collect();
        report.chart(
            file,
            chart::lines(&work.label(), "GB/s", Scale::Logarithmic, &lines)?,
        )?;

        let leads =
            points().filter_map(|(len, times)| Some((times.lead_over(&peers::all())?, len)));
        let mut leads: Vec<_> = leads.collect();
        leads.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (least, most) = (leads[0], leads[leads.len() - 1]);
        table.row([
            work.label(),
            ratio(least.0),
            least.1.to_string(),
            ratio(most.0),
            most.1.to_string(),
            verdict(least.0 >= 1.0),
        ]);
    }
    Ok(table)
}
