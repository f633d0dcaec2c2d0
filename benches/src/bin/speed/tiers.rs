//! kcrypt's tiers beside each other.

use anyhow::Result;
use kcrypt_bench::machine;
use kcrypt_bench::table::Table;

use crate::Setting;
use crate::comparison::{self, Candidate, Comparison};
use crate::peers::cipher::Direction::{Decrypt, Encrypt};
use crate::work::AeadKind::{ChaChaPoly, Gcm256, GcmSiv256};
use crate::work::Job::Seal;
use crate::work::Work;

/// A column, and how its drivers' names end.
const TIERS: &[(&str, &[&str])] = if cfg!(target_arch = "x86_64") {
    &[
        ("generic", &["generic"]),
        ("aesni, ssse3, sse42", &["aesni", "ssse3", "sse42"]),
        ("avx2", &["avx2"]),
        ("avx512", &["avx512"]),
    ]
} else {
    &[
        ("generic", &["generic"]),
        ("ce, neon", &["-ce", "neon", "crc"]),
    ]
};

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
    let comparisons = rows.iter().map(|&&(work, len)| Comparison {
        label: work.label(),
        candidates: TIERS
            .iter()
            .filter_map(|&tier| candidate(work, len, tier, setting))
            .collect(),
        text_len: len,
        items: 1,
    });
    let times = comparison::run_all(&mut comparisons.collect::<Vec<_>>(), setting.rounds)?;

    let names: Vec<_> = TIERS.iter().map(|&(name, _)| name).collect();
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

fn candidate(
    work: Work,
    len: usize,
    (name, endings): (&'static str, &[&'static str]),
    setting: &Setting,
) -> Option<Candidate> {
    let in_tier = |&ending| {
        work.comparison(
            len,
            &Setting {
                tier: Some(ending),
                ..*setting
            },
        )
    };
    let mut kcrypt = endings.iter().find_map(in_tier)?.candidates.remove(0);
    kcrypt.name = name;
    Some(kcrypt)
}
