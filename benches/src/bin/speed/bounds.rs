//! Limits on what one way of using kcrypt may cost over another.

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use kcrypt::algorithms::{Gcm, Hctr2, Xts};
use kcrypt::registry::{Kind, Registry};
use kcrypt::{AesGcm, Buffers};
use kcrypt_bench::data::{self, AAD, IV, NONCE, Text};
use kcrypt_bench::table::{Table, figure, ratio, verdict};
use kcrypt_bench::timer::{self, Group, on_text};

use crate::Setting;

enum Limit {
    Times(f64),
    PlusNanoseconds(f64),
}

pub fn run(setting: &Setting) -> Result<String> {
    let missing = "that tier has no AES drivers";
    let key = &data::key(0, 64);
    let new_gcm = setting.constructor::<Gcm>().context(missing)?;
    let (gcm, second_gcm) = (&new_gcm(&key[..32]), &new_gcm(&key[32..]));
    let xts = &setting.constructor::<Xts>().context(missing)?(key);
    let hctr2 = &setting.constructor::<Hctr2>().context(missing)?(&key[..32]);
    let registry = Registry::builtin();
    let named_gcm = &registry
        .find(Kind::Aead, gcm.driver().name())?
        .aead(&key[..32])?;
    let named_xts = &registry
        .find(Kind::Skcipher, xts.driver().name())?
        .skcipher(key)?;

    let seal = |len| {
        on_text(len, |text| {
            black_box(&gcm.seal(black_box(&NONCE), black_box(AAD), text).unwrap());
        })
    };
    let seal_by_name = |len| {
        on_text(len, |text| {
            let (text, tag) = (Buffers::in_place(text), &mut [0; 16]);
            named_gcm
                .seal(black_box(&NONCE), &[black_box(AAD)], text, tag)
                .unwrap();
        })
    };
    let seal_segments = |first: usize, second: usize| {
        on_text(1420, move |text| {
            let (head, rest) = text.split_at_mut(black_box(first));
            let (middle, tail) = rest.split_at_mut(black_box(second));
            let segments = &mut [head, middle, tail];
            let text = Buffers::scattered(segments);
            black_box(
                &gcm.seal_buffers(black_box(&NONCE), &[black_box(AAD)], text)
                    .unwrap(),
            );
        })
    };
    let sector = |len| on_text(len, |text| xts.encrypt(black_box(&IV), text).unwrap());
    let sector_by_name = |len| {
        on_text(len, |text| {
            named_xts
                .encrypt(&mut { IV }, Buffers::in_place(text))
                .unwrap();
        })
    };
    let wide_block = on_text(4096, |text| hctr2.encrypt(black_box(&IV), text).unwrap());

    let pair = |this, other| Group::of(vec![this, other]);
    #[rustfmt::skip]
    let (rows, groups): (Vec<_>, _) = [
        (("AES-256-HCTR2, 4096 bytes", "XTS", Limit::Times(2.3)), pair(wide_block, sector(4096))),
        (("GCM found by name, 64 bytes", "typed key", Limit::PlusNanoseconds(3.0)), pair(seal_by_name(64), seal(64))),
        (("GCM found by name, 1420 bytes", "typed key", Limit::PlusNanoseconds(3.0)), pair(seal_by_name(1420), seal(1420))),
        (("XTS found by name, 16 bytes", "typed key", Limit::PlusNanoseconds(3.0)), pair(sector_by_name(16), sector(16))),
        (("XTS found by name, 512 bytes", "typed key", Limit::PlusNanoseconds(3.0)), pair(sector_by_name(512), sector(512))),
        (("GCM in segments of 512 + 512 + 396", "flat", Limit::Times(1.25)), pair(seal_segments(512, 512), seal(1420))),
        (("GCM in segments of 54 + 1000 + 366", "flat", Limit::Times(1.25)), pair(seal_segments(54, 1000), seal(1420))),
        // "As fast", give or take the noise of starting threads.
        (("Two threads sharing a GCM key, 1420 bytes", "a key each", Limit::Times(1.05)), two_threads(gcm, second_gcm)),
    ].into_iter().filter(|((label, ..), _)| setting.selects(label)).unzip();

    let mut table = Table::new(["Work", "ns", "Against", "ns", "Cost", "Limit", "Verdict"]);
    for ((label, against, limit), times) in
        rows.into_iter().zip(timer::run_all(groups, setting.rounds))
    {
        let (this, other) = (times[0], times[1]);
        let (cost, limit, show): (_, _, fn(f64) -> String) = match limit {
            Limit::Times(limit) => (this / other, limit, ratio),
            Limit::PlusNanoseconds(limit) => (this - other, limit, |ns| format!("{ns:+.1} ns")),
        };
        let (this, other) = (figure(this), figure(other));
        table.row([
            label.into(),
            this,
            against.into(),
            other,
            show(cost),
            show(limit),
            verdict(cost <= limit),
        ]);
    }
    let size = size_of::<AesGcm>();
    Ok(format!(
        "{table}\nA GCM key takes {size} bytes, of 1536 allowed: {}.",
        verdict(size <= 1536)
    ))
}

/// Two threads with `first` between them, and then with a key each.
fn two_threads<'a>(first: &'a AesGcm, second: &'a AesGcm) -> Group<'a> {
    let mut texts = [(); 2].map(|()| Text::new(1420));
    Group::new(2, Duration::from_millis(3), move |case, repetitions| {
        thread::scope(|scope| {
            for (key, text) in [first, [first, second][case]].into_iter().zip(&mut texts) {
                scope.spawn(move || {
                    for _ in 0..repetitions {
                        black_box(&key.seal(black_box(&NONCE), black_box(AAD), text).unwrap());
                    }
                });
            }
        });
    })
}
