//! Several libraries doing the same work on the same bytes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use kcrypt_bench::data::Text;
use kcrypt_bench::table::figure;
use kcrypt_bench::timer::{self, Case, Group, SAMPLE};

use crate::peers::aead::Tag;

/// The name under which [`Times`] has a comparison's ceiling.
pub const CEILING: &str = "ceiling";

type Repeat = Box<dyn FnMut(&mut [u8], u64) -> Tag>;

/// One library's way of doing the work.
pub struct Candidate {
    pub name: &'static str,
    repeat: Repeat,
}

impl Candidate {
    /// `work(text, repetition)` changes the text in place, and returns its tag if there is one.
    pub fn new(name: &'static str, mut work: impl FnMut(&mut [u8], u64) -> Tag + 'static) -> Self {
        let repeat = Box::new(move |text: &mut [u8], repetitions| {
            let mut tag = Tag::default();
            for repetition in 0..repetitions {
                tag = work(black_box(&mut *text), repetition);
                black_box(&tag);
            }
            tag
        });
        Self { name, repeat }
    }

    /// Does the work so many times, and returns the last tag.
    #[inline]
    pub fn repeat(&mut self, text: &mut [u8], repetitions: u64) -> Tag {
        (self.repeat)(text, repetitions)
    }

    /// The work on a text of its own.
    #[cfg(target_arch = "x86_64")]
    pub fn into_case(mut self, len: usize) -> Case<'static> {
        let mut text = Text::new(len);
        Box::new(move |repetitions| _ = self.repeat(&mut text, repetitions))
    }
}

pub struct Comparison {
    pub label: String,
    /// kcrypt comes first.
    pub candidates: Vec<Candidate>,
    pub text_len: usize,
    /// The packets, sectors or keys in one repetition.
    pub items: usize,
    /// Whether other code runs before each call.
    pub cold: bool,
    /// A loop that no library can beat, and how much of it one repetition is worth.
    pub ceiling: Option<(Case<'static>, f64)>,
}

/// Checks that each comparison's candidates agree, and then gives their nanoseconds for an item.
pub fn run_all(comparisons: &mut [Comparison], rounds: usize) -> Result<Vec<Times>> {
    comparisons
        .iter_mut()
        .try_for_each(Comparison::check_agreement)?;
    let hot = comparisons.iter_mut().filter(|one| !one.cold);
    let mut hot = timer::run_all(hot.map(Comparison::group).collect(), rounds).into_iter();
    let named = comparisons.iter_mut().map(|comparison| {
        let mut times = match comparison.cold {
            #[cfg(target_arch = "x86_64")]
            true => crate::cold::time(comparison, rounds.div_ceil(3)),
            _ => hot.next().expect("a group for each"),
        };
        if let Some((_, share)) = comparison.ceiling {
            times[comparison.candidates.len()] *= share;
        }
        let names = comparison.candidates.iter().map(|candidate| candidate.name);
        let times = times.iter().map(|time| time / comparison.items as f64);
        Times(names.chain([CEILING]).zip(times).collect())
    });
    Ok(named.collect())
}

impl Comparison {
    pub fn new(label: String, candidates: Vec<Candidate>, text_len: usize) -> Self {
        Self {
            label,
            candidates,
            text_len,
            items: 1,
            cold: false,
            ceiling: None,
        }
    }

    fn group(&mut self) -> Group<'_> {
        let mut text = Text::new(self.text_len);
        let cases = self.candidates.len() + usize::from(self.ceiling.is_some());
        Group::new(cases, SAMPLE, move |case, repetitions| {
            if let Some(candidate) = self.candidates.get_mut(case) {
                candidate.repeat(&mut text, repetitions);
            } else if let Some((ceiling, _)) = &mut self.ceiling {
                ceiling(repetitions);
            }
        })
    }

    /// Three repetitions also show that a reused context starts each message afresh.
    fn check_agreement(&mut self) -> Result<()> {
        let mut outputs = self.candidates.iter_mut().map(|candidate| {
            let mut text = Text::new(self.text_len);
            let tag = candidate.repeat(&mut text, 3);
            (candidate.name, (text.to_vec(), tag))
        });
        if let Some((first, expected)) = outputs.next() {
            for (name, output) in outputs {
                ensure!(
                    output == expected,
                    "{}: {first} and {name} give different bytes",
                    self.label
                );
            }
        }
        Ok(())
    }
}

/// Each library's nanoseconds, kcrypt's first.
pub struct Times(Vec<(&'static str, f64)>);

impl Times {
    pub fn kcrypt(&self) -> f64 {
        self.0[0].1
    }

    /// A library with several ways to do the work counts with its fastest.
    pub fn of(&self, name: &str) -> Option<f64> {
        let ways = self.0.iter().filter(|&&(other, _)| other == name);
        ways.map(|&(_, time)| time).reduce(f64::min)
    }

    /// A table's cell for each of `names`.
    pub fn cells(&self, names: &[&str]) -> Vec<String> {
        let cell = |name: &&str| self.of(name).map(figure).unwrap_or_default();
        names.iter().map(cell).collect()
    }

    /// How many times faster kcrypt is than the fastest of `peers` that ran.
    pub fn lead_over(&self, peers: &[&str]) -> Option<f64> {
        let times = peers.iter().filter_map(|peer| self.of(peer));
        Some(times.reduce(f64::min)? / self.kcrypt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_byte_or_tag_stops_the_comparison() {
        let candidate = |name, byte, tag| {
            Candidate::new(name, move |text, _| {
                text[63] = byte;
                [tag; 16]
            })
        };
        let comparison = |byte, tag| {
            let candidates = vec![
                candidate("one", 0, 0),
                candidate("two", 0, 0),
                candidate("three", byte, tag),
            ];
            Comparison::new("work".into(), candidates, 64)
        };
        assert!(comparison(0, 0).check_agreement().is_ok());
        for wrong in [comparison(1, 0), comparison(0, 1)] {
            let error = run_all(&mut [wrong], 1).err().unwrap();
            assert_eq!(
                error.to_string(),
                "work: one and three give different bytes"
            );
        }
    }
}
