//! The table of targets: kcrypt beside every peer.

use anyhow::{Result, ensure};
use kcrypt_bench::machine;
use kcrypt_bench::table::{Table, ratio, verdict};

use crate::Setting;
use crate::comparison::{self, Times};
use crate::peers::cipher::Direction::{Decrypt, Encrypt};
use crate::peers::{self, AWS_LC, CRC32C, KCRYPT, OPENSSL, RING};
use crate::work::AeadKind::{ChaChaPoly, Gcm128, Gcm256, GcmSiv256};
use crate::work::Job::{Batch, Imix, ManyKeys, NewAndDrop, Open, Rekey, Seal};
use crate::work::Work;

/// The work, its bytes (0 if it has no one length), and the speed-up that is wanted on Zen 3 over
/// the fastest of the yardsticks.
#[derive(Clone, Copy)]
struct Row {
    work: Work,
    len: usize,
    yardsticks: [&'static str; 2],
    target: f64,
}

impl Row {
    fn label(&self) -> String {
        format!("{} {}", self.work.label(), self.len)
    }

    fn bytes(&self) -> String {
        if self.len > 0 {
            self.len.to_string()
        } else {
            String::new()
        }
    }
}

/// The rows that the filter lets through.
fn rows(setting: &Setting) -> Vec<Row> {
    let (ring, aws_lc, evp) = ([RING; 2], [AWS_LC; 2], [AWS_LC, OPENSSL]);
    let xts = [(16, 2.5), (512, 1.8), (4096, 1.85)];
    #[rustfmt::skip]
    let groups: &[(_, _, &[_])] = &[
        (Work::Aead(Gcm256, Seal), ring,
            &[(64, 2.6), (256, 2.15), (576, 1.7), (1420, 1.5), (4096, 1.19), (16384, 1.1)]),
        (Work::Aead(Gcm256, Open), ring, &[(64, 3.1), (1420, 1.43), (16384, 1.09)]),
        (Work::Aead(Gcm128, Seal), ring, &[(64, 3.0), (1420, 1.58), (16384, 1.15)]),
        (Work::Aead(Gcm256, Batch), ring, &[(64, 4.0), (1420, 1.58)]),
        (Work::Aead(Gcm256, Imix), ring, &[(0, 1.8)]),
        (Work::Aead(Gcm256, ManyKeys), ring, &[(1420, 1.2)]),
        (Work::Aead(Gcm256, Rekey), ring, &[(0, 1.5)]),
        (Work::Aead(Gcm256, NewAndDrop), ring, &[(0, 1.5)]),
        (Work::Xts(Encrypt), evp, &xts),
        (Work::Xts(Decrypt), evp, &xts),
        (Work::XtsSectors, aws_lc, &[(512, 2.2)]),
        (Work::Ctr, aws_lc, &[(4096, 2.0)]),
        (Work::Cbc(Decrypt), [peers::rustcrypto(); 2], &[(4096, 1.4)]),
        (Work::Cbc(Encrypt), aws_lc, &[(4096, 1.03)]),
        (Work::Aead(GcmSiv256, Seal), aws_lc, &[(1420, 1.6), (4096, 1.9)]),
        (Work::Aead(ChaChaPoly, Seal), ring, &[(64, 1.05), (1420, 1.05), (16384, 1.05)]),
        (Work::Crc32c, [CRC32C; 2], &[(4096, 1.4), (65536, 1.4)]),
    ];
    let rows = groups.iter().flat_map(|&(work, yardsticks, targets)| {
        targets.iter().map(move |&(len, target)| Row {
            work,
            len,
            yardsticks,
            target,
        })
    });
    rows.filter(|row| setting.selects(&row.label())).collect()
}

pub fn run(setting: &Setting) -> Result<String> {
    let with_comparison = |row: Row| Some((row, row.work.comparison(row.len, setting)?));
    let (rows, mut comparisons): (Vec<_>, Vec<_>) = rows(setting)
        .into_iter()
        .filter_map(with_comparison)
        .unzip();
    let times = comparison::run_all(&mut comparisons, setting.rounds)?;
    let results: Vec<_> = rows.into_iter().zip(times).collect();
    ensure!(
        !results.is_empty(),
        "no row has those words and a driver of that tier on this CPU; `kcrypt list` names the drivers"
    );
    Ok(tabulate(&results, setting))
}

fn tabulate(results: &[(Row, Times)], setting: &Setting) -> String {
    // The targets suppose that everyone runs at their best.
    let with_targets = !setting.aesni_peers;
    let by_target = with_targets && machine::is_zen3();
    let ran = |name: &&str| results.iter().any(|(_, times)| times.of(name).is_some());
    let names: Vec<_> = [KCRYPT]
        .into_iter()
        .chain(peers::all())
        .filter(ran)
        .collect();

    let mut heading = vec!["Work, ns", "Bytes"];
    heading.extend(&names);
    if with_targets {
        heading.extend(["Over yardstick", "Zen 3 target"]);
    }
    heading.extend(["Over fastest", "Verdict"]);
    let mut table = Table::new(heading);
    let mut met = 0;
    for (row, times) in results {
        let over_yardstick = times.lead_over(&row.yardsticks);
        let over_fastest = times.lead_over(&peers::all());
        let is_met = match by_target {
            true => over_yardstick >= Some(row.target),
            false => over_fastest > Some(1.0),
        };
        met += usize::from(is_met);

        let mut cells = vec![row.work.label(), row.bytes()];
        cells.extend(times.cells(&names));
        if with_targets {
            cells.extend([
                over_yardstick.map(ratio).unwrap_or_default(),
                ratio(row.target),
            ]);
        }
        cells.extend([over_fastest.map(ratio).unwrap_or_default(), verdict(is_met)]);
        table.row(cells);
    }
    let rule = match by_target {
        true => "reach the Zen 3 target",
        false => "are ahead of the fastest peer",
    };
    format!("{table}\n{met} of {} rows {rule}.", results.len())
}
