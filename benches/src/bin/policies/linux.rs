//! The experiment behind Linux's change: AES-256-XTS with each way of guarding the registers.

use std::hint::black_box;
use std::iter;

use anyhow::Result;
use kcrypt::kcrypt_core::fpu::{FloatInit, Policy, with_float_section, with_section};
use kcrypt::registry::{Descriptor, Kind, Registry};
use kcrypt::{AesXts, Buffers};
use kcrypt_bench::chart;
use kcrypt_bench::data::{self, IV};
use kcrypt_bench::report::Report;
use kcrypt_bench::table::{Table, percent, verdict};
use kcrypt_bench::timer::{self, Case, Group};
use kcrypt_legacy::{Cryptd, Request, SimdHelper, Submitted, Waiter};

use crate::{DISTINCT_POLICIES, under};

/// A heading, the bytes in a request, and how many buffers the requests take turns in.
///
/// In one buffer each request waits for the one before, and a section can hide in that wait.
const LOADS: [(&str, usize, usize); 4] = [
    ("16 bytes", 16, 1),
    ("16, independent", 16, 16),
    ("512", 512, 1),
    ("4096", 4096, 1),
];
const KEPT_BY_MASKING: f64 = 0.96;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Held,
    Section(Policy),
    WithMxcsr(Policy),
    ByName,
    Helper,
}

impl Way {
    fn all() -> Vec<Self> {
        let policies = DISTINCT_POLICIES.iter();
        let policies =
            policies.flat_map(|&policy| [Self::Section(policy), Self::WithMxcsr(policy)]);
        iter::once(Self::Held)
            .chain(policies)
            .chain([Self::ByName, Self::Helper])
            .collect()
    }

    fn label(self) -> String {
        match self {
            Self::Held => "Inside one held section".into(),
            Self::Section(policy) => format!("`{policy:?}`"),
            Self::WithMxcsr(policy) => format!("`{policy:?}` with MXCSR"),
            Self::ByName => "`MaskSoftirqs`, by name".into(),
            Self::Helper => "`PreemptOnly`, by name, through the helper".into(),
        }
    }

    fn case<'a>(
        self,
        xts: &'a AesXts,
        cryptd: &Cryptd,
        len: usize,
        buffers: usize,
    ) -> Result<Case<'a>> {
        let key = &data::key(0, 64);
        let descriptor: &Descriptor = Registry::builtin().find(Kind::Skcipher, "xts(aes)")?;
        let mut requests: Vec<_> = (0..buffers).map(|_| Some(request(len))).collect();
        let case = match self {
            Self::Held => Box::new(move |repetitions| {
                let held = with_section(|section| {
                    in_turn(&mut requests, repetitions, |mut request| {
                        xts.within(&section)
                            .encrypt(black_box(&IV), &mut request.text)
                            .unwrap();
                        request
                    });
                });
                held.unwrap();
            }),
            Self::Section(_) => {
                on_texts(requests, |text| xts.encrypt(black_box(&IV), text).unwrap())
            }
            Self::WithMxcsr(_) => on_texts(requests, |text| {
                let encrypted = with_float_section(FloatInit::Mxcsr, |section| {
                    xts.within(&section).encrypt(black_box(&IV), text).unwrap();
                });
                encrypted.unwrap();
            }),
            Self::ByName => {
                let (xts, mut iv) = (descriptor.skcipher(key)?, IV);
                on_texts(requests, move |text| {
                    xts.encrypt(&mut iv, Buffers::in_place(text)).unwrap()
                })
            }
            Self::Helper => {
                let (helper, waiter) = (SimdHelper::new(descriptor, key, cryptd)?, Waiter::new());
                Box::new(move |repetitions| {
                    in_turn(&mut requests, repetitions, |request| {
                        match helper.submit(request, waiter.completion()) {
                            Submitted::Done(request) if request.result().is_ok() => request,
                            _ => panic!("the helper did not run a task's request directly"),
                        }
                    });
                })
            }
        };
        let policy = match self {
            Self::Held | Self::ByName => Policy::MaskSoftirqs,
            Self::Section(policy) | Self::WithMxcsr(policy) => policy,
            Self::Helper => Policy::PreemptOnly,
        };
        Ok(under(policy, case))
    }
}

/// Every way keeps its texts in the helper's requests, so that all pay the same to reach them.
type Requests = Vec<Option<Box<Request>>>;

/// A request whose text starts on a cache line, if the allocator can be brought to that.
fn request(len: usize) -> Box<Request> {
    let texts: Vec<_> = (0..64).map(|_| vec![0u8; len]).collect();
    let mut request = Request::new();
    request.text = texts
        .into_iter()
        .min_by_key(|text| text.as_ptr().addr() % 64)
        .unwrap();
    request.iv = IV.into();
    request
}

/// The number of requests is a power of two.
#[inline(always)]
fn in_turn(
    requests: &mut Requests,
    repetitions: u64,
    mut run: impl FnMut(Box<Request>) -> Box<Request>,
) {
    let last = requests.len() - 1;
    for repetition in 0..repetitions as usize {
        let slot = &mut requests[repetition & last];
        let request = run(slot.take().unwrap());
        *slot = Some(request);
    }
}

fn on_texts<'a>(mut requests: Requests, mut encrypt: impl FnMut(&mut [u8]) + 'a) -> Case<'a> {
    Box::new(move |repetitions| {
        in_turn(&mut requests, repetitions, |mut request| {
            encrypt(&mut request.text);
            request
        });
    })
}

pub fn run(rounds: usize, report: &Report) -> Result<()> {
    let (xts, cryptd, ways) = (
        AesXts::new(&data::key(0, 64))?,
        Cryptd::start()?,
        Way::all(),
    );
    let groups = LOADS.iter().map(|&(_, len, buffers)| {
        let cases = ways.iter().map(|way| way.case(&xts, &cryptd, len, buffers));
        cases.collect::<Result<_>>().map(Group::of)
    });
    let times = timer::run_all(groups.collect::<Result<_>>()?, rounds);
    let speed = |way: Way, load: usize| {
        let case = ways.iter().position(|&other| other == way).unwrap();
        1000.0 * LOADS[load].1 as f64 / times[load][case]
    };

    let share = |way, load| speed(way, load) / speed(Way::Held, load);
    let mut table =
        Table::new(iter::once("MB/s (share of the first row)").chain(LOADS.map(|load| load.0)));
    for &way in &ways {
        let cell = |load| format!("{:.0} ({})", speed(way, load), percent(share(way, load)));
        table.row(iter::once(way.label()).chain((0..LOADS.len()).map(cell)));
    }
    let [chained, independent] = [0, 1]
        .map(|load| verdict(share(Way::Section(Policy::MaskSoftirqs), load) >= KEPT_BY_MASKING));
    report.section("xts", format!(
        "{table}\nAt 16 bytes `MaskSoftirqs` should keep {}: {chained} in one buffer, {independent} for independent requests.",
        percent(KEPT_BY_MASKING),
    ))?;
    beside_linux(speed, report)
}

/// What Linux reported: MB/s with a change and without it, or only the gain from undoing it.
enum Reported {
    Speeds(f64, f64),
    Gain(f64),
}

/// Linux's figures were taken on a Ryzen 9 9950X: MB/s at 16 bytes from the review of the
/// change, and the gains at 512 and 4096 bytes from commit 0ba6ec5b2972.
fn beside_linux(speed: impl Fn(Way, usize) -> f64, report: &Report) -> Result<()> {
    use Reported::{Gain, Speeds};

    let policy = Policy::MaskSoftirqs;
    #[rustfmt::skip]
    let changes = [
        ("Helper, 16 bytes", "helper", Speeds(384.0, 487.0), Way::Helper, Way::ByName, 0),
        ("Helper, 512 bytes", "helper, 512", Gain(1.23), Way::Helper, Way::ByName, 2),
        ("Helper, 4096 bytes", "helper, 4096", Gain(1.07), Way::Helper, Way::ByName, 3),
        ("MXCSR, 16 bytes", "MXCSR", Speeds(487.0, 487.0 + 14.0), Way::WithMxcsr(policy), Way::Section(policy), 0),
    ];
    let mut table = Table::new([
        "Speed kept after adding",
        "Linux",
        "Linux, MB/s",
        "kcrypt",
        "kcrypt, independent",
    ]);
    let mut bars = Vec::new();
    for (label, short_label, linux, with, without, load) in changes {
        let (linux, speeds) = match linux {
            Speeds(with, without) => (with / without, format!("{with} of {without}")),
            Gain(gain) => (1.0 / gain, String::new()),
        };
        let kept = |load| speed(with, load) / speed(without, load);
        let independent = if load == 0 {
            percent(kept(1))
        } else {
            String::new()
        };
        table.row([
            label.into(),
            percent(linux),
            speeds,
            percent(kept(load)),
            independent,
        ]);
        bars.push((short_label, [100.0 * linux, 100.0 * kept(load)]));
    }
    let title = "AES-256-XTS speed kept, at 16 bytes unless stated";
    report.chart(
        "policies",
        chart::bars(title, "%", ["Linux", "kcrypt"], &bars)?,
    )?;
    report.section("linux", table)
}
