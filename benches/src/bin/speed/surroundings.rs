//! What the caller's surroundings cost: dirty upper halves of the vector registers, and an absent
//! page straight after the text.
#![allow(unsafe_code)]

use std::time::Duration;

use kcrypt_bench::data::Text;
use kcrypt_bench::table::{Table, figure, ratio, verdict};
use kcrypt_bench::timer::Group;

use crate::Setting;
use crate::comparison::Candidate;
use crate::peers::cipher::Direction::Encrypt;
use crate::work::AeadKind::{ChaChaPoly, Gcm256, GcmSiv256};
use crate::work::Job::Seal;
use crate::work::Work;

const LONGEST: usize = 2048;
const SAMPLE: Duration = Duration::from_micros(4);
/// So many of the worst lengths are timed again: among thousands some are merely unlucky.
const SUSPECTS: usize = 24;

/// The nanoseconds in some surroundings and without them, and what they may cost: a factor, or else
/// nanoseconds.
#[derive(Clone, Copy)]
struct Cost {
    len: usize,
    times: [f64; 2],
    limit: (f64, f64),
}

impl Cost {
    /// Above 1 is too much.
    fn share_of_limit(&self) -> f64 {
        let ([with, without], (factor, slack)) = (self.times, self.limit);
        (with - without) / (without * (factor - 1.0)).max(slack)
    }
}

pub fn run(setting: &Setting) -> Option<Table> {
    let works = [
        (Work::Aead(Gcm256, Seal), 1),
        (Work::Aead(ChaChaPoly, Seal), 1),
        (Work::Aead(GcmSiv256, Seal), 1),
        (Work::Xts(Encrypt), 16),
        (Work::Ctr, 1),
    ];
    let mut rows = Vec::new();
    #[cfg(target_arch = "x86_64")]
    for (work, _) in works {
        for len in [16, 1420] {
            let label = format!("{}, dirty upper halves", work.label());
            if setting.selects(&format!("{label} {len}")) {
                rows.extend(dirty_upper_halves(work, len, setting).map(|cost| (label, cost)));
            }
        }
    }
    for (work, shortest) in works {
        let label = format!("{}, absent page", work.label());
        if setting.selects(&label)
            && let Some(kcrypt) = work.kcrypt(0, setting)
        {
            rows.push((label, absent_page(kcrypt, shortest, setting.rounds)));
        }
    }

    let mut table = Table::new([
        "Work, ns", "Bytes", "With", "Without", "Cost", "Limit", "Verdict",
    ]);
    for (label, cost) in &rows {
        let limit = match cost.limit {
            (factor, 0.0) => ratio(factor),
            (factor, slack) => format!("{} or {slack} ns", ratio(factor)),
        };
        table.row([
            label.clone(),
            cost.len.to_string(),
            figure(cost.times[0]),
            figure(cost.times[1]),
            ratio(cost.times[0] / cost.times[1]),
            limit,
            verdict(cost.share_of_limit() <= 1.0),
        ]);
    }
    (!rows.is_empty()).then_some(table)
}

/// A CPU with AVX never gets the SSE drivers of AES, so that tier has no such row.
#[cfg(target_arch = "x86_64")]
fn dirty_upper_halves(work: Work, len: usize, setting: &Setting) -> Option<Cost> {
    use std::arch::{asm, is_x86_feature_detected};

    if !is_x86_feature_detected!("avx") || setting.tier_in_use().name == "aesni" {
        return None;
    }
    let (mut kcrypt, mut text) = (work.kcrypt(len, setting)?, Text::new(len));
    // SAFETY: the CPU has AVX, and only declared registers are written.
    let run = |case, repetitions| unsafe {
        for _ in 0..repetitions {
            match case {
                0 => {
                    asm!("vcmptrueps ymm15, ymm14, ymm14", out("xmm15") _, options(nomem, nostack))
                }
                _ => {
                    asm!("vcmptrueps xmm15, xmm14, xmm14", out("xmm15") _, options(nomem, nostack))
                }
            }
            kcrypt.repeat(&mut text, 1);
        }
        asm!("vzeroupper", clobber_abi("sysv64"), options(nomem, nostack));
    };
    let times = Group::new(2, kcrypt_bench::timer::SAMPLE, run).run(setting.rounds);
    Some(Cost {
        len,
        times: [times[0], times[1]],
        limit: (1.05, 0.0),
    })
}

/// The worst length. Each is set against the same text a kibibyte earlier in the page.
fn absent_page(mut kcrypt: Candidate, shortest: usize, rounds: usize) -> Cost {
    let page = page_before_an_absent_one();
    let mut time = |lengths: &[usize], rounds| -> Vec<Cost> {
        let run = |case: usize, repetitions| {
            let end = page.len() - case % 2 * 1024;
            kcrypt.repeat(&mut page[end - lengths[case / 2]..end], repetitions);
        };
        let times = Group::new(2 * lengths.len(), SAMPLE, run).run(rounds);
        let costs = lengths.iter().zip(times.as_chunks().0);
        let limit = (1.3, 10.0);
        let mut costs: Vec<_> = costs
            .map(|(&len, &times)| Cost { len, times, limit })
            .collect();
        costs.sort_by(|a, b| b.share_of_limit().total_cmp(&a.share_of_limit()));
        costs
    };
    let lengths: Vec<_> = (shortest..=LONGEST).collect();
    let costs = time(&lengths, rounds.div_ceil(30));
    let suspects: Vec<_> = costs[..SUSPECTS].iter().map(|cost| cost.len).collect();
    time(&suspects, rounds)[0]
}

fn page_before_an_absent_one() -> &'static mut [u8] {
    // SAFETY: the mapping is new, nothing else refers to it, and it is never unmapped.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let pages = libc::mmap(
            std::ptr::null_mut(),
            2 * size,
            libc::PROT_NONE,
            flags,
            -1,
            0,
        );
        assert_ne!(pages, libc::MAP_FAILED);
        assert_eq!(
            libc::mprotect(pages, size, libc::PROT_READ | libc::PROT_WRITE),
            0
        );
        std::slice::from_raw_parts_mut(pages.cast(), size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_must_pass_both_parts_of_its_limit_to_miss() {
        let within = |times| {
            let (len, limit) = (1, (1.3, 10.0));
            Cost { len, times, limit }.share_of_limit() <= 1.0
        };
        assert!(within([29.0, 20.0]) && within([129.0, 100.0]));
        assert!(!within([31.0, 20.0]) && !within([131.0, 100.0]));
    }
}
