//! Every length up to 2 KiB, in three placements, in search of cliffs.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use kcrypt::algorithms::{self as a, AeadAlgorithm, CipherAlgorithm};
use kcrypt_bench::chart::{self, Scale};
use kcrypt_bench::data::{self, AAD, IV, NONCE, Text};
use kcrypt_bench::report::Report;
use kcrypt_bench::table::{Table, ratio, verdict};
use kcrypt_bench::timer::Contest;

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

/// Nanoseconds for a message, by length from `shortest` and then by placement.
struct Sweep {
    shortest: usize,
    times: Vec<[f64; 3]>,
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
            report.chart("every-length", sweep.chart(name))?;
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
        let run = |case: usize, repetitions| {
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
        let cases = 3 * (LONGEST + 1 - shortest);
        let contest = Contest::new(cases, Duration::from_micros(4), run);
        let times = contest.run(setting.rounds.div_ceil(10));
        let each = |times: &[f64; 3]| times.map(|time| time / (2 * FRAMES) as f64);
        Self {
            shortest,
            times: times.as_chunks().0.iter().map(each).collect(),
        }
    }

    /// A text should take no longer than any longer one, and no placement longer than the aligned.
    fn cliff_report(&self) -> Vec<String> {
        let (mut worst, mut cliffs) = ([(0.0, 0); 3], 0);
        let mut quickest_longer = f64::INFINITY;
        for (index, &times) in self.times.iter().enumerate().rev() {
            let expected = [quickest_longer, times[0], times[0]];
            let mut is_cliff = false;
            for ((time, expected), worst) in times.into_iter().zip(expected).zip(&mut worst) {
                is_cliff |= time > (expected * CLIFF).max(expected + SLACK_NS);
                if time / expected > worst.0 {
                    *worst = (time / expected, self.shortest + index);
                }
            }
            cliffs += usize::from(is_cliff);
            quickest_longer = quickest_longer.min(times[0]);
        }
        let worst = worst.map(|(value, len)| format!("{} ({len})", ratio(value)));
        [&worst[..], &[cliffs.to_string(), verdict(cliffs == 0)]].concat()
    }

    fn chart(&self, name: &str) -> String {
        let lines = [0, 1, 2].map(|placement| {
            let lengths = (self.shortest..).map(|len| len as f64);
            let times = self.times.iter().map(|times| times[placement]);
            (
                PLACEMENTS[placement].to_owned(),
                lengths.zip(times).collect(),
            )
        });
        let title = format!("{name} at every length");
        chart::lines(&title, "ns, mean of seal and open", Scale::Linear, &lines)
    }
}
