//! Timing several things against each other, in interleaved rounds.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::data::Text;

/// Long enough to hide the clock's cost, and short enough to fit between most interrupts.
pub const SAMPLE: Duration = Duration::from_micros(100);
/// Groups take this many turns each, so that a noisy spell spoils only a part of any one.
const PASSES: usize = 10;

/// Runs its work as many times as it is told, which is always an even number.
pub type Case<'a> = Box<dyn FnMut(u64) + 'a>;

/// A case that repeats `work`, with no indirect call between repetitions.
pub fn case<'a>(mut work: impl FnMut() + 'a) -> Case<'a> {
    Box::new(move |repetitions| (0..repetitions).for_each(|_| work()))
}

/// A case that repeats `work` on a text of its own.
pub fn on_text<'a>(len: usize, mut work: impl FnMut(&mut [u8]) + 'a) -> Case<'a> {
    let mut text = Text::new(len);
    case(move || work(black_box(&mut text)))
}

/// Cases to be compared. A round times each once, so that a change in the machine's speed falls on
/// all alike.
pub struct Group<'a> {
    run: Box<dyn FnMut(usize, u64) + 'a>,
    repetitions: Vec<u64>,
    /// The share of the rounds that it gets: less than one if its cases are too slow for a sample.
    share: f64,
    samples: Vec<Vec<f64>>,
}

impl<'a> Group<'a> {
    /// `run(case, repetitions)` does the work, and one timing of it takes about `sample`.
    pub fn new(cases: usize, sample: Duration, run: impl FnMut(usize, u64) + 'a) -> Self {
        let mut group = Self {
            run: Box::new(run),
            repetitions: Vec::new(),
            share: 1.0,
            samples: vec![Vec::new(); cases],
        };
        let round = (0..cases).map(|case| group.calibrate(case, sample)).sum();
        group.share = (2 * sample * cases as u32).div_duration_f64(round).min(1.0);
        group
    }

    /// A group of cases that share nothing.
    pub fn of(mut cases: Vec<Case<'a>>) -> Self {
        Self::new(cases.len(), SAMPLE, move |case, count| cases[case](count))
    }

    /// As [`run_all`], for one group.
    pub fn run(self, rounds: usize) -> Vec<f64> {
        run_all(vec![self], rounds).remove(0)
    }

    fn time(&mut self, case: usize, repetitions: u64) -> Duration {
        let start = Instant::now();
        (self.run)(case, repetitions);
        start.elapsed()
    }

    /// Chooses the case's repetitions, and says how long they take.
    fn calibrate(&mut self, case: usize, sample: Duration) -> Duration {
        let mut repetitions = 2;
        loop {
            let time = self
                .time(case, repetitions)
                .min(self.time(case, repetitions));
            if time >= sample * 2 / 3 {
                self.repetitions.push(repetitions);
                return time;
            }
            repetitions *= 2;
        }
    }

    fn round(&mut self) {
        let (cases, first) = (self.samples.len(), self.samples[0].len());
        for case in (0..cases).map(|turn| (first + turn) % cases) {
            let repetitions = self.repetitions[case];
            // Brings this case's code, key and vector units back after the one before it.
            (self.run)(case, repetitions / 16 * 2);
            let nanoseconds = self.time(case, repetitions).as_nanos() as f64;
            self.samples[case].push(nanoseconds / repetitions as f64);
        }
    }
}

/// For each group, the nanoseconds of one repetition of each case: the lower quartile over the
/// rounds.
pub fn run_all(mut groups: Vec<Group<'_>>, rounds: usize) -> Vec<Vec<f64>> {
    let passes = PASSES.min(rounds);
    for _ in 0..passes {
        for group in &mut groups {
            let rounds = (rounds as f64 * group.share / passes as f64).ceil() as usize;
            (0..rounds).for_each(|_| group.round());
        }
    }
    let quartiles = |group: Group| group.samples.into_iter().map(lower_quartile).collect();
    groups.into_iter().map(quartiles).collect()
}

/// The figure that stands for many timings: most noise only adds.
pub fn lower_quartile(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 4]
}
