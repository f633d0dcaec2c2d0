//! kcrypt's share of what the CPU's execution ports allow.

use std::hint::black_box;

use kcrypt::algorithms::PolyvalHash;
use kcrypt_bench::data;
use kcrypt_bench::machine;
use kcrypt_bench::table::{Table, figure, percent, verdict};
use kcrypt_bench::timer::{self, Case, Group, on_text};

use crate::Setting;
use crate::peers::cipher::Direction::{Decrypt, Encrypt};
use crate::ports::{LEN, chain, crc_steps, independent};
use crate::work::AeadKind::{Gcm128, Gcm256};
use crate::work::Job::{Open, Seal};
use crate::work::Work;

/// The loop that bounds `work`, where one alone does.
pub fn of(work: Work, setting: &Setting) -> Option<Case<'static>> {
    let width = setting.tier_in_use().width;
    match work {
        Work::Aead(Gcm128, Seal | Open) => independent::<10, 3>(width),
        Work::Aead(Gcm256, Seal | Open) => independent::<14, 3>(width),
        Work::Xts(_) | Work::XtsSectors | Work::Ctr | Work::Cbc(Decrypt) => {
            independent::<14, 0>(width)
        }
        Work::Cbc(Encrypt) => chain(),
        _ => None,
    }
}

struct Row {
    label: String,
    instructions: &'static str,
    target: Option<f64>,
    /// kcrypt, and then loops that use separate units, so that their speeds add up.
    cases: Vec<Option<Case<'static>>>,
}

pub fn run(setting: &Setting) -> Option<Table> {
    let width = setting.tier_in_use().width;
    let kcrypt = |work: Work| Some(work.kcrypt(LEN, setting)?.into_case(LEN));
    let row = |work: Work, instructions, target| Row {
        label: work.label(),
        instructions,
        target,
        cases: vec![kcrypt(work), of(work, setting)],
    };
    let polyval = setting.constructor::<PolyvalHash>().map(|new| {
        let key = new(&data::key(0, 16));
        on_text(LEN, move |text| _ = black_box(key.hash(text).unwrap()))
    });
    let gcm_target = if machine::is_amd() { 0.85 } else { 0.97 };
    let mut crc = row(Work::Crc32c, "CRC32", Some(0.75));
    crc.cases[1] = crc_steps();
    if width > 16 {
        crc.instructions = "2 CLMUL, and CRC32 beside them";
        crc.cases.push(independent::<0, 2>(width));
    }
    let rows = [
        row(
            Work::Aead(Gcm256, Seal),
            "14 AESENC, 3 CLMUL",
            Some(gcm_target),
        ),
        row(Work::Aead(Gcm128, Seal), "10 AESENC, 3 CLMUL", None),
        row(Work::Xts(Encrypt), "14 AESENC", None),
        row(Work::Ctr, "14 AESENC", None),
        row(Work::Cbc(Decrypt), "14 AESENC", None),
        row(Work::Cbc(Encrypt), "14 AESENC a block, chained", None),
        Row {
            label: "POLYVAL".into(),
            instructions: "3 CLMUL",
            target: Some(0.75),
            cases: vec![polyval, independent::<0, 3>(width)],
        },
        crc,
    ];
    let (rows, groups): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .filter(|row| setting.selects(&format!("{} {LEN} ceiling", row.label)))
        .filter_map(|mut row| {
            let cases = row.cases.drain(..).collect::<Option<_>>()?;
            Some((row, Group::of(cases)))
        })
        .unzip();

    let vector = format!("For each {width} bytes");
    let mut table = Table::new([
        "16 KiB, GB/s",
        &vector,
        "Ceiling",
        "kcrypt",
        "Share",
        "Target",
        "Verdict",
    ]);
    for (row, times) in rows.iter().zip(timer::run_all(groups, setting.rounds)) {
        let speed = |time: &f64| LEN as f64 / time;
        let (kcrypt, ceiling) = (speed(&times[0]), times[1..].iter().map(speed).sum());
        let share = kcrypt / ceiling;
        table.row([
            row.label.clone(),
            row.instructions.into(),
            figure(ceiling),
            figure(kcrypt),
            percent(share),
            row.target.map(percent).unwrap_or_default(),
            row.target
                .map(|target| verdict(share >= target))
                .unwrap_or_default(),
        ]);
    }
    (!rows.is_empty()).then_some(table)
}
