//! Several libraries doing the same work on the same bytes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use kcrypt_bench::data::Text;
use kcrypt_bench::table::figure;
use kcrypt_bench::timer::{self, Contest, SAMPLE};

use crate::peers::aead::Tag;

type Repeat = Box<dyn FnMut(&mut [u8], u64) -> Tag>;

/// One library's way of doing the work.
pub struct Entrant {
    pub name: &'static str,
    repeat: Repeat,
}

impl Entrant {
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

pub struct Race {
    pub label: String,
    /// kcrypt comes first.
    pub entrants: Vec<Entrant>,
    pub text_len: usize,
    /// The packets, sectors or keys in one repetition.
    pub items: usize,
}

/// Checks that each race's entrants agree, and then gives their nanoseconds for an item.
pub fn run_all(races: &mut [Race], rounds: usize) -> Result<Vec<Times>> {
    races.iter_mut().try_for_each(Race::check_agreement)?;
    let times = timer::run_all(races.iter_mut().map(Race::contest).collect(), rounds);
    let named = races.iter().zip(times).map(|(race, times)| {
        let names = race.entrants.iter().map(|entrant| entrant.name);
        let times = times.iter().map(|time| time / race.items as f64);
        Times(names.zip(times).collect())
    });
    Ok(named.collect())
}

impl Race {
    fn contest(&mut self) -> Contest<'_> {
        let mut text = Text::new(self.text_len);
        Contest::new(self.entrants.len(), SAMPLE, move |entrant, repetitions| {
            (self.entrants[entrant].repeat)(&mut text, repetitions);
        })
    }

    /// Three repetitions also show that a reused context starts each message afresh.
    fn check_agreement(&mut self) -> Result<()> {
        let mut outputs = self.entrants.iter_mut().map(|entrant| {
            let mut text = Text::new(self.text_len);
            let tag = (entrant.repeat)(&mut text, 3);
            (entrant.name, (text.to_vec(), tag))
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
    fn a_wrong_byte_or_tag_stops_the_race() {
        let entrant = |name, byte, tag| {
            Entrant::new(name, move |text, _| {
                text[63] = byte;
                [tag; 16]
            })
        };
        let race = |byte, tag| Race {
            label: "work".into(),
            entrants: vec![
                entrant("one", 0, 0),
                entrant("two", 0, 0),
                entrant("three", byte, tag),
            ],
            text_len: 64,
            items: 1,
        };
        assert!(race(0, 0).check_agreement().is_ok());
        for wrong in [race(1, 0), race(0, 1)] {
            let error = run_all(&mut [wrong], 1).err().unwrap();
            assert_eq!(
                error.to_string(),
                "work: one and three give different bytes"
            );
        }
    }
}
