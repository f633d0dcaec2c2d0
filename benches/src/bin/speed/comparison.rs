//! Several libraries doing the same work on the same bytes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use kcrypt_bench::data::Text;
use kcrypt_bench::table::figure;
use kcrypt_bench::timer::{self, Group, SAMPLE};

use crate::peers::aead::Tag;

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
}

pub struct Comparison {
    pub label: String,
    /// kcrypt comes first.
    pub candidates: Vec<Candidate>,
    pub text_len: usize,
    /// The packets, sectors or keys in one repetition.
    pub items: usize,
}

/// Checks that each comparison's candidates agree, and then gives their nanoseconds for an item.
pub fn run_all(comparisons: &mut [Comparison], rounds: usize) -> Result<Vec<Times>> {
    comparisons
        .iter_mut()
        .try_for_each(Comparison::check_agreement)?;
    let times = timer::run_all(
        comparisons.iter_mut().map(Comparison::group).collect(),
        rounds,
    );
    let named = comparisons.iter().zip(times).map(|(comparison, times)| {
        let names = comparison.candidates.iter().map(|candidate| candidate.name);
        let times = times.iter().map(|time| time / comparison.items as f64);
        Times(names.zip(times).collect())
    });
    Ok(named.collect())
}

impl Comparison {
    fn group(&mut self) -> Group<'_> {
        let mut text = Text::new(self.text_len);
        Group::new(
            self.candidates.len(),
            SAMPLE,
            move |candidate, repetitions| {
                (self.candidates[candidate].repeat)(&mut text, repetitions);
            },
        )
    }

    /// Three repetitions also show that a reused context starts each message afresh.
    fn check_agreement(&mut self) -> Result<()> {
        let mut outputs = self.candidates.iter_mut().map(|candidate| {
            let mut text = Text::new(self.text_len);
            let tag = (candidate.repeat)(&mut text, 3);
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

    pub fn of(&self, name: &str) -> Option<f64> {
        let found = self.0.iter().find(|&&(other, _)| other == name);
        found.map(|&(_, time)| time)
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
        let comparison = |byte, tag| Comparison {
            label: "work".into(),
            candidates: vec![
                candidate("one", 0, 0),
                candidate("two", 0, 0),
                candidate("three", byte, tag),
            ],
            text_len: 64,
            items: 1,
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
