//! Time and memory for very long requests.

use std::fs;
use std::hint::black_box;

use anyhow::{Context, Result};
use kcrypt::algorithms::{ChaChaPoly, Gcm, Xts};
use kcrypt_bench::data::{self, AAD, NONCE, Text};
use kcrypt_bench::table::{Table, figure, verdict};
use kcrypt_bench::timer::{Group, SAMPLE};

use crate::Setting;

const MIB: [usize; 5] = [1, 4, 16, 128, 256];
/// How much slower a byte of the longest may be than one of the next. Neither fits in a cache.
const LINEAR: f64 = 1.15;
/// Room for a few pages of stack and code, and for the kernel's loose counting.
const CONSTANT_KIB: u64 = 256;

pub fn run(setting: &Setting) -> Result<Table> {
    let key = &data::key(0, 64);
    let gcm = setting.constructor::<Gcm>().map(|new| new(&key[..32]));
    let xts = setting.constructor::<Xts>().map(|new| new(key));
    let chacha = setting
        .constructor::<ChaChaPoly>()
        .map(|new| new(&key[..32]));
    type Request<'a> = Box<dyn Fn(&mut [u8]) + 'a>;
    let requests: [(_, Option<Request>); 3] = [
        (
            "AES-256-GCM seal",
            gcm.map(|gcm| {
                Box::new(move |text: &mut [u8]| _ = black_box(gcm.seal(&NONCE, AAD, text).unwrap()))
                    as _
            }),
        ),
        (
            "AES-256-XTS, 4096-byte sectors",
            xts.map(|xts| {
                Box::new(move |text: &mut [u8]| xts.encrypt_sectors(0, 4096, text).unwrap()) as _
            }),
        ),
        (
            "ChaCha20-Poly1305 seal",
            chacha.map(|chacha| {
                Box::new(move |text: &mut [u8]| {
                    _ = black_box(chacha.seal(&NONCE, AAD, text).unwrap())
                }) as _
            }),
        ),
    ];

    let mut heading = vec!["One request, GB/s".to_owned()];
    heading.extend(MIB.map(|mib| format!("{mib} MiB")));
    heading.extend(["Extra memory, KiB".into(), "Verdict".into()]);
    let mut table = Table::new(heading);
    let mut text = Text::new(MIB[4] << 20);
    for (label, request) in requests {
        let Some(request) = request.filter(|_| setting.selects(label)) else {
            continue;
        };
        request(&mut text[..MIB[0] << 20]);
        let extra = peak_growth_kib(|| request(&mut text)).ok();
        let group = Group::new(MIB.len(), SAMPLE, |size, repetitions| {
            (0..repetitions).for_each(|_| request(&mut text[..MIB[size] << 20]));
        });
        let times = MIB.iter().zip(group.run(setting.rounds));
        let speeds: Vec<_> = times.map(|(mib, time)| (mib << 20) as f64 / time).collect();
        let is_met = speeds[3] / speeds[4] <= LINEAR && extra.is_none_or(|kib| kib <= CONSTANT_KIB);

        let mut cells = vec![label.to_owned()];
        cells.extend(speeds.into_iter().map(figure));
        cells.extend([
            extra.map_or("not measured".into(), |kib| kib.to_string()),
            verdict(is_met),
        ]);
        table.row(cells);
    }
    Ok(table)
}

/// How far `work` raises the resident memory at its peak. Only Linux can say.
fn peak_growth_kib(work: impl FnOnce()) -> Result<u64> {
    let peak = || -> Result<u64> {
        let status = fs::read_to_string("/proc/self/status")?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        Ok(line
            .context("no VmHWM")?
            .trim_end_matches("kB")
            .trim()
            .parse()?)
    };
    const RESET_PEAK: &str = "5";
    fs::write("/proc/self/clear_refs", RESET_PEAK)?;
    let before = peak()?;
    work();
    Ok(peak()?.saturating_sub(before))
}
