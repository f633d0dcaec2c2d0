//! Timing several things against each other, in interleaved rounds.

use std::time::{Duration, Instant};

/// Long enough to hide the clock's cost, and short enough to fit between most interrupts.
const SAMPLE: Duration = Duration::from_micros(100);
const FEWEST_ROUNDS: usize = 7;

/// Nanoseconds for one repetition of each of `cases` cases: the lower quartile over the rounds.
///
/// `run(case, repetitions)` does the work; `repetitions` is always even. A round times every case
/// once, so that a change in the machine's speed falls on all alike. Cases too slow for one sample
/// get fewer rounds.
pub fn interleave(cases: usize, rounds: usize, run: impl FnMut(usize, u64)) -> Vec<f64> {
    interleave_samples(cases, rounds, SAMPLE, run)
}

/// [`interleave`] with samples of about `sample` each.
pub fn interleave_samples(
    cases: usize,
    rounds: usize,
    sample: Duration,
    mut run: impl FnMut(usize, u64),
) -> Vec<f64> {
    let mut timed = |case, repetitions| {
        let start = Instant::now();
        run(case, repetitions);
        start.elapsed()
    };
    let plans: Vec<_> = (0..cases)
        .map(|case| calibrate(sample, |repetitions| timed(case, repetitions)))
        .collect();
    let round: Duration = plans.iter().map(|&(_, time)| time).sum();
    let affordable = (2 * sample * (cases * rounds) as u32).div_duration_f64(round) as usize;
    let rounds = affordable.max(FEWEST_ROUNDS).min(rounds);

    let mut samples = vec![Vec::with_capacity(rounds); cases];
    for round in 0..rounds {
        for case in (0..cases).map(|turn| (turn + round) % cases) {
            let repetitions = plans[case].0;
            // Brings this case's code, key and vector units back after the one before it.
            timed(case, repetitions / 16 * 2);
            let nanoseconds = timed(case, repetitions).as_nanos() as f64;
            samples[case].push(nanoseconds / repetitions as f64);
        }
    }
    samples.into_iter().map(lower_quartile).collect()
}

/// An even number of repetitions that takes about `sample`, and how long they take.
fn calibrate(sample: Duration, mut timed: impl FnMut(u64) -> Duration) -> (u64, Duration) {
    let mut repetitions = 2;
    loop {
        let time = timed(repetitions).min(timed(repetitions));
        if time >= sample * 2 / 3 {
            return (repetitions, time);
        }
        repetitions *= 2;
    }
}

/// The value a quarter of the way up `samples`, which must not be empty.
pub fn lower_quartile(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 4]
}

/// Runs its work as many times as it is told.
pub type Case<'a> = Box<dyn FnMut(u64) + 'a>;

/// A case that repeats `work`, with no indirect call between repetitions.
pub fn case<'a>(mut work: impl FnMut() + 'a) -> Case<'a> {
    Box::new(move |repetitions| (0..repetitions).for_each(|_| work()))
}

/// [`interleave`] for cases that share nothing.
pub fn compare(rounds: usize, cases: &mut [Case<'_>]) -> Vec<f64> {
    interleave(cases.len(), rounds, |case, repetitions| {
        cases[case](repetitions)
    })
}
