//! kcrypt's tiers beside each other.

use anyhow::Result;
use kcrypt_bench::machine;
use kcrypt_bench::table::Table;

use crate::Setting;
use crate::comparison::{self, Candidate, Comparison};
use crate::peers::cipher::Direction::{Decrypt, Encrypt};
use crate::tier::Tier;
use crate::work::AeadKind::{ChaChaPoly, Gcm256, GcmSiv256};
use crate::work::Job::Seal;
use crate::work::Work;

const ROWS: &[(Work, usize)] = &[
    (Work::Aead(Gcm256, Seal), 64),
    (Work::Aead(Gcm256, Seal), 1420),
    (Work::Aead(Gcm256, Seal), 16384),
    (Work::Xts(Encrypt), 512),
    (Work::Xts(Encrypt), 4096),
    (Work::Ctr, 4096),
    (Work::Cbc(Decrypt), 4096),
    (Work::Aead(GcmSiv256, Seal), 1420),
    (Work::Aead(ChaChaPoly, Seal), 64),
    (Work::Aead(ChaChaPoly, Seal), 1420),
    (Work::Aead(ChaChaPoly, Seal), 16384),
    (Work::Crc32c, 4096),
];

pub fn run(setting: &Setting) -> Result<String> {
    let selected = |&&(work, len): &&(Work, _)| setting.selects(&format!("{} {len}", work.label()));
    let rows: Vec<_> = ROWS.iter().filter(selected).collect();
    let comparisons = rows.iter().map(|&&(work, len)| {
        let candidates = Tier::all().filter_map(|tier| candidate(work, len, tier, setting));
        Comparison::new(work.label(), candidates.collect(), len)
    });
    let times = comparison::run_all(&mut comparisons.collect::<Vec<_>>(), setting.rounds)?;

    let names: Vec<_> = Tier::all().rev().map(|tier| tier.name).collect();
    let mut table = Table::new([&["Work, ns", "Bytes"], &names[..]].concat());
    for ((work, len), times) in rows.into_iter().zip(times) {
        table.row([vec![work.label(), len.to_string()], times.cells(&names)].concat());
    }
    let generic = match machine::rustcrypto_uses_hardware() {
        true => "uses the CPU's AES instructions, through the `aes` crate",
        false => "is scalar",
    };
    Ok(format!(
        "{table}\nIn this build the `generic` AES driver {generic}."
    ))
}

fn candidate(work: Work, len: usize, tier: &'static Tier, setting: &Setting) -> Option<Candidate> {
    let forced = Setting {
        tier: Some(tier),
        ..*setting
    };
    let mut kcrypt = work.kcrypt(len, &forced)?;
    kcrypt.name = tier.name;
    Some(kcrypt)
}
