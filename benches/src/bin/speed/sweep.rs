//! Every length up to 2 KiB, in three placements, in search of cliffs.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use kcrypt::algorithms::{self as a, AeadAlgorithm, CipherAlgorithm};
use kcrypt_bench::chart::{self, Scale};
use kcrypt_bench::data::{self, AAD, IV, NONCE, Text};
use kcrypt_bench::report::Report;
use kcrypt_bench::table::{Table, ratio, verdict};
use kcrypt_bench::timer::Group;

use crate::Setting;
use crate::peers::aead::{Nonce, Tag};

const LONGEST: usize = 2048;
/// Messages take turns in this many frames, so that none waits for the stores of the one before.
const FRAMES: usize = 4;
const FRAME: usize = 2560;
const PLACEMENTS: [&str; 3] = ["aligned", "odd address", "out of place"];
/// A cliff is a time above both this multiple of what it should be, and that plus the slack.
const CLIFF: f64 = 1.3;
const SLACK_NS: f64 = 10.0;
const SAMPLE: Duration = Duration::from_micros(4);
/// The worst few of each placement are timed again even if they are not cliffs.
const ALWAYS_SUSPECTS: usize = 16;

/// Cases are numbered by length from `shortest`, and then by placement.
struct Sweep {
    shortest: usize,
    /// Nanoseconds for a message, by case.
    times: Vec<f64>,
    /// The suspects, timed again head to head: among thousands of cases some are merely unlucky.
    suspects: Vec<Comparison>,
}

/// A case, and another that should be no quicker.
#[derive(Clone, Copy)]
struct Comparison {
    cases: [usize; 2],
    times: [f64; 2],
}

impl Comparison {
    fn placement(&self) -> usize {
        self.cases[0] % 3
    }

    fn ratio(&self) -> f64 {
        self.times[0] / self.times[1]
    }

    fn is_cliff(&self) -> bool {
        self.ratio() > CLIFF && self.times[0] > self.times[1] + SLACK_NS
    }
}

/// Sets each aligned case against the quickest longer one, and the others against their aligned one.
fn suspects(times: &[f64]) -> Vec<Comparison> {
    let mut by_placement: [Vec<Comparison>; 3] = Default::default();
    let mut quickest = times.len() - 3;
    for aligned in (0..times.len()).step_by(3).rev() {
        let pairs = [
            [aligned, quickest],
            [aligned + 1, aligned],
            [aligned + 2, aligned],
        ];
        for (list, cases) in by_placement.iter_mut().zip(pairs) {
            let times = cases.map(|case| times[case]);
            list.push(Comparison { cases, times });
        }
        if times[aligned] < times[quickest] {
            quickest = aligned;
        }
    }
    let worst = by_placement.into_iter().flat_map(|mut list| {
        list.sort_by(|a, b| b.ratio().total_cmp(&a.ratio()));
        let ranked = list.into_iter().enumerate();
        ranked.filter_map(|(rank, one)| (rank < ALWAYS_SUSPECTS || one.is_cliff()).then_some(one))
    });
    worst.collect()
}

pub fn run(setting: &Setting, report: &Report) -> Result<Table> {
    type Sweeper<'a> = &'a dyn Fn() -> Option<Sweep>;
    let sweeps: [(&str, Sweeper); 6] = [
        ("AES-256-GCM", &|| aead::<a::Gcm>(setting)),
        ("AES-256-XTS", &|| cipher::<a::Xts>(64, &IV, 16, setting)),
        ("AES-256-CTR", &|| cipher::<a::Ctr>(32, &IV, 1, setting)),
        ("AES-256-GCM-SIV", &|| aead::<a::GcmSiv>(setting)),
        ("AES-256-HCTR2", &|| {
            cipher::<a::Hctr2>(32, &IV, 16, setting)
        }),
        ("ChaCha20-Poly1305", &|| aead::<a::ChaChaPoly>(setting)),
    ];
    let mut table = Table::new([
        "Worst ratio (at bytes)",
        "To a longer text",
        "Odd address",
        "Out of place",
        "Lengths with a cliff",
        "Verdict",
    ]);
    for (name, sweep) in sweeps.into_iter().filter(|(name, _)| setting.selects(name)) {
        let Some(sweep) = sweep() else { continue };
        table.row([vec![name.to_owned()], sweep.cliff_report()].concat());
        if name == "AES-256-GCM" {
            report.chart("every-length", sweep.chart(name)?)?;
        }
    }
    Ok(table)
}

fn aead<A: AeadAlgorithm<Nonce = Nonce>>(setting: &Setting) -> Option<Sweep> {
    let key = setting.constructor::<A>()?(&data::key(0, 32));
    let seal = |src: Option<&[u8]>, text: &mut [u8]| match src {
        None => key.seal(&NONCE, black_box(AAD), text).unwrap(),
        Some(src) => key.seal_to(&NONCE, black_box(AAD), src, text).unwrap(),
    };
    let open = |src: Option<&[u8]>, text: &mut [u8], tag: &Tag| match src {
        None => key.open(&NONCE, black_box(AAD), text, tag).unwrap(),
        Some(src) => key.open_to(&NONCE, black_box(AAD), src, text, tag).unwrap(),
    };
    Some(Sweep::measure(1, setting, seal, open))
}

fn cipher<A: CipherAlgorithm>(
    key_len: usize,
    iv: &A::Iv,
    shortest: usize,
    setting: &Setting,
) -> Option<Sweep> {
    let key = setting.constructor::<A>()?(&data::key(0, key_len));
    let encrypt = |src: Option<&[u8]>, text: &mut [u8]| {
        match src {
            None => key.encrypt(iv, text).unwrap(),
            Some(src) => key.encrypt_to(iv, src, text).unwrap(),
        }
        Tag::default()
    };
    let decrypt = |src: Option<&[u8]>, text: &mut [u8], _: &Tag| match src {
        None => key.decrypt(iv, text).unwrap(),
        Some(src) => key.decrypt_to(iv, src, text).unwrap(),
    };
    Some(Sweep::measure(shortest, setting, encrypt, decrypt))
}

impl Sweep {
    /// Times the mean of the two directions. Each takes a source, if there is a separate one.
    fn measure(
        shortest: usize,
        setting: &Setting,
        forward: impl Fn(Option<&[u8]>, &mut [u8]) -> Tag,
        back: impl Fn(Option<&[u8]>, &mut [u8], &Tag),
    ) -> Self {
        let mut memory = Text::new(2 * FRAMES * FRAME);
        let (plain, other) = memory.split_at_mut(FRAMES * FRAME);
        let mut run = |case: usize, repetitions| {
            let (len, odd, apart) = (shortest + case / 3, case % 3 == 1, case % 3 == 2);
            let offset = |frame| frame * FRAME + usize::from(odd) * (1 + 14 * frame);
            let place = |frame| offset(frame)..offset(frame) + len;
            for _ in 0..repetitions {
                let tags: [_; FRAMES] = std::array::from_fn(|frame| match apart {
                    true => forward(Some(&plain[place(frame)]), &mut other[place(frame)]),
                    false => forward(None, &mut plain[place(frame)]),
                });
                for (frame, tag) in tags.iter().enumerate() {
                    back(
                        apart.then(|| &other[place(frame)]),
                        &mut plain[place(frame)],
                        tag,
                    );
                }
            }
        };
        let mut time = |cases: &[usize], rounds| -> Vec<f64> {
            let group = Group::new(cases.len(), SAMPLE, |index, count| run(cases[index], count));
            group
                .run(rounds)
                .iter()
                .map(|time| time / (2 * FRAMES) as f64)
                .collect()
        };
        let cases: Vec<_> = (0..3 * (LONGEST + 1 - shortest)).collect();
        let times = time(&cases, setting.rounds.div_ceil(15));
        let mut suspects = suspects(&times);
        for suspect in &mut suspects {
            let again = time(&suspect.cases, setting.rounds.div_ceil(3));
            suspect.times.copy_from_slice(&again);
        }
        Self {
            shortest,
            times,
            suspects,
        }
    }

    fn cliff_report(&self) -> Vec<String> {
        let len = |suspect: &Comparison| self.shortest + suspect.cases[0] / 3;
        let worst = [0, 1, 2].map(|placement| {
            let suspects = self
                .suspects
                .iter()
                .filter(|one| one.placement() == placement);
            let worst = suspects
                .max_by(|a, b| a.ratio().total_cmp(&b.ratio()))
                .unwrap();
            format!("{} ({})", ratio(worst.ratio()), len(worst))
        });
        let cliffs: BTreeSet<_> = self
            .suspects
            .iter()
            .filter(|one| one.is_cliff())
            .map(len)
            .collect();
        [
            &worst[..],
            &[cliffs.len().to_string(), verdict(cliffs.is_empty())],
        ]
        .concat()
    }

    fn chart(&self, name: &str) -> Result<String> {
        let lines = [0, 1, 2].map(|placement| {
            let lengths = (self.shortest..).map(|len| len as f64);
            let times = self.times.iter().skip(placement).step_by(3).copied();
            (
                PLACEMENTS[placement].to_owned(),
                lengths.zip(times).collect(),
            )
        });
        let title = format!("{name} at every length");
        chart::lines(&title, "ns, mean of seal and open", Scale::Linear, &lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slow_length_or_placement_is_a_cliff() {
        let mut times: Vec<_> = (0..300).map(|case| 100.0 + f64::from(case / 3)).collect();
        let cliffs = |times: &[f64]| -> Vec<_> {
            let cliffs = suspects(times).into_iter().filter(Comparison::is_cliff);
            cliffs.map(|cliff| cliff.cases).collect()
        };
        assert!(cliffs(&times).is_empty());
        times[30] *= 2.0;
        times[62] *= 2.0;
        assert_eq!(cliffs(&times), [[30, 33], [62, 60]]);
    }
}
