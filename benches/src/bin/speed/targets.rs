//! The tables of targets: kcrypt beside every peer.

use anyhow::Result;
use kcrypt_bench::table::{Table, percent, ratio, verdict};

use crate::Setting;
use crate::comparison::{self, CEILING, Times};
use crate::peers::cipher::Direction::{Decrypt, Encrypt};
use crate::peers::{self, IPSEC_MB, KCRYPT};
use crate::work::AeadKind::{ChaChaPoly, Gcm128, Gcm256, GcmSiv256};
use crate::work::Job::{Imix, ManyKeys, NewAndDrop, Open, Rekey, Seal};
use crate::work::Work;

/// The least speed-up that is more than a tie.
pub const LEAD: f64 = 1.03;
/// A row that is level with its peer and this near the ceiling can gain no more.
const LEVEL: f64 = 0.99;
const AT_THE_CEILING: f64 = 0.97;
const MIB: usize = 1 << 20;

/// The work, its bytes (0 if it has no one length), and the speed-up that is wanted.
#[derive(Clone, Copy)]
pub struct Row {
    work: Work,
    len: usize,
    cold: bool,
    target: f64,
}

impl Row {
    fn label(&self) -> String {
        self.work.label() + if self.cold { ", cold" } else { "" }
    }

    /// Cold GCM is set against ipsec-mb alone, which stands in for Linux's assembly.
    fn peers(&self, times: &Times) -> Vec<&'static str> {
        let is_gcm = matches!(self.work, Work::Aead(Gcm256, _));
        match self.cold && is_gcm && times.of(IPSEC_MB).is_some() {
            true => vec![IPSEC_MB],
            false => peers::all().into(),
        }
    }

    fn verdict(&self, lead: f64, share: Option<f64>) -> String {
        verdict_on(lead, self.target, share)
    }
}

/// What a `lead` over the peers comes to, with this `share` of the ceiling.
pub fn verdict_on(lead: f64, target: f64, share: Option<f64>) -> String {
    match lead < target && lead >= LEVEL && share >= Some(AT_THE_CEILING) {
        true => "at the ceiling".into(),
        false => verdict(lead >= target),
    }
}

fn rows(groups: &[(Work, &[(usize, f64)])], cold: bool) -> Vec<Row> {
    let rows = groups.iter().flat_map(|&(work, targets)| {
        targets.iter().map(move |&(len, target)| Row {
            work,
            len,
            cold,
            target,
        })
    });
    rows.collect()
}

/// The rows for one message at a time.
pub fn one_message(setting: &Setting) -> Vec<Row> {
    let on_zmm = |zmm, narrower| {
        if setting.tier_in_use().width == 64 {
            zmm
        } else {
            narrower
        }
    };
    let gcm = |bulk| {
        [
            (64, on_zmm(1.6, 1.3)),
            (256, 1.15),
            (576, 1.15),
            (1420, 1.06),
            (4096, bulk),
            (16384, bulk),
        ]
    };
    let (gcm_256, gcm_128) = (&gcm(1.04), &gcm(on_zmm(1.1, 1.04)));
    let chacha = &[(64, 1.3), (576, 1.05), (1420, 1.05), (16384, 1.03)];
    let sectors = &[(512, 1.03), (4096, 1.03)];
    let siv = &[16, 32, 64, 256, 1420, 4096, 16384].map(|len| (len, 1.0));
    let hot = &[
        (Work::Aead(Gcm256, Seal), &gcm_256[..]),
        (Work::Aead(Gcm256, Seal), &[(MIB, 1.0)]),
        (Work::Aead(Gcm256, Open), gcm_256),
        (Work::Aead(Gcm128, Seal), gcm_128),
        (Work::Aead(Gcm128, Open), gcm_128),
        (Work::Aead(ChaChaPoly, Seal), chacha),
        (Work::Aead(ChaChaPoly, Seal), &[(MIB, 1.0)]),
        (Work::Aead(ChaChaPoly, Open), chacha),
        (Work::Xts(Encrypt), sectors),
        (Work::Xts(Decrypt), sectors),
        (Work::Ctr, sectors),
        (Work::Cbc(Decrypt), sectors),
        (Work::Aead(GcmSiv256, Seal), siv),
    ];
    let cold = &[
        (Work::Aead(Gcm256, Seal), &[(64, 1.5), (1420, 1.15)][..]),
        (Work::Xts(Encrypt), &[(512, 1.05), (1420, 1.05)]),
        (Work::Aead(ChaChaPoly, Seal), &[(512, 1.05), (1420, 1.05)]),
    ];
    let mut all = rows(hot, false);
    if cfg!(target_arch = "x86_64") {
        all.extend(rows(cold, true));
    }
    all
}

/// The rows that have only to lead.
pub fn other_work() -> Vec<Row> {
    let groups = &[
        (Work::Aead(Gcm256, Imix), &[(0, LEAD)][..]),
        (Work::Aead(Gcm256, ManyKeys), &[(1420, LEAD)]),
        (Work::Aead(Gcm256, Rekey), &[(0, LEAD)]),
        (Work::Aead(Gcm256, NewAndDrop), &[(0, LEAD)]),
        (Work::Xts(Encrypt), &[(16, LEAD)]),
        (Work::Xts(Decrypt), &[(16, LEAD)]),
        (Work::XtsSectors, &[(512, LEAD)]),
        (Work::Cbc(Encrypt), &[(4096, LEAD)]),
        (Work::Crc32c, &[(4096, LEAD), (65536, LEAD)]),
    ];
    rows(groups, false)
}

/// Times the rows that the filter lets through and that the tier has a driver for, if any.
pub fn run(rows: Vec<Row>, setting: &Setting) -> Result<Option<Table>> {
    let with_comparison = |row: Row| {
        let mut comparison = row.work.comparison(row.len, setting)?;
        comparison.cold = row.cold;
        #[cfg(target_arch = "x86_64")]
        if row.len >= 512 && !row.cold {
            let share = (row.len * comparison.items) as f64 / crate::ports::LEN as f64;
            comparison.ceiling = crate::ceilings::of(row.work, setting).map(|case| (case, share));
        }
        Some((row, comparison))
    };
    let (rows, mut comparisons): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .filter(|row| setting.selects(&format!("{} {}", row.label(), row.len)))
        .filter_map(with_comparison)
        .unzip();
    let times = comparison::run_all(&mut comparisons, setting.rounds)?;
    Ok((!rows.is_empty()).then(|| tabulate(&rows, &times)))
}

fn tabulate(rows: &[Row], times: &[Times]) -> Table {
    let ran = |name: &&str| times.iter().any(|times| times.of(name).is_some());
    let names: Vec<_> = [KCRYPT]
        .into_iter()
        .chain(peers::all())
        .filter(ran)
        .collect();
    let results = ["Of ceiling", "Speed-up", "Target", "Verdict"];
    let mut table = Table::new([&["Work, ns", "Bytes"], &names[..], &results].concat());
    for (row, times) in rows.iter().zip(times) {
        let lead = times
            .lead_over(&row.peers(times))
            .expect("a row has a peer");
        let share = times.lead_over(&[CEILING]);
        let bytes = (row.len > 0).then(|| row.len.to_string());
        let mut cells = vec![row.label(), bytes.unwrap_or_default()];
        cells.extend(times.cells(&names));
        cells.extend([
            share.map(percent).unwrap_or_default(),
            ratio(lead),
            ratio(row.target),
            row.verdict(lead, share),
        ]);
        table.row(cells);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_short_of_the_target_is_missed_unless_it_is_at_the_ceiling() {
        let row = rows(&[(Work::Ctr, &[(4096, 1.03)])], false)[0];
        assert_eq!(row.verdict(1.03, None), "met");
        assert_eq!(row.verdict(1.02, None), "MISSED");
        assert_eq!(row.verdict(1.02, Some(0.96)), "MISSED");
        assert_eq!(row.verdict(1.0, Some(0.98)), "at the ceiling");
        assert_eq!(row.verdict(0.98, Some(0.98)), "MISSED");
    }
}
