//! Timing single calls with the instruction cache and the branch predictors full of other code, as
//! a kernel leaves them. The data stays in cache.
#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::arch::x86_64::{_mm_lfence, _rdtsc};
use std::time::Instant;

use kcrypt_bench::data::Text;
use kcrypt_bench::timer::lower_quartile;

use crate::comparison::{Candidate, Comparison};
use crate::peers::aead::Tag;

/// A sample is the mean of this many calls, since the counter may tick only every 10 ns.
const CALLS: u32 = 16;

/// 128 KiB of code, with a taken jump in every 16 bytes.
// SAFETY: it changes only the flags and rax, and returns.
#[unsafe(naked)]
extern "sysv64" fn other_work() {
    naked_asm!(
        ".p2align 4",
        ".rept 8192",
        "xor eax, eax",
        "jz 2f",
        ".p2align 4",
        "2:",
        ".endr",
        "ret"
    )
}

#[inline(always)]
fn ticks() -> u64 {
    // SAFETY: every x86-64 CPU has both instructions.
    unsafe {
        _mm_lfence();
        let now = _rdtsc();
        _mm_lfence();
        now
    }
}

/// Each candidate's nanoseconds for one call, less those of a call that does nothing.
pub fn time(comparison: &mut Comparison, rounds: usize) -> Vec<f64> {
    let mut text = Text::new(comparison.text_len);
    let nothing = &mut Candidate::new("nothing", |_, _| Tag::default());
    let mut candidates: Vec<_> = comparison.candidates.iter_mut().chain([nothing]).collect();
    let mut samples = vec![Vec::new(); candidates.len()];
    let (start, first_tick) = (Instant::now(), ticks());
    for _ in 0..rounds {
        for (candidate, samples) in candidates.iter_mut().zip(&mut samples) {
            candidate.repeat(&mut text, 1);
            let calls = (0..CALLS).map(|_| {
                other_work();
                let before = ticks();
                candidate.repeat(&mut text, 1);
                ticks() - before
            });
            samples.push(calls.sum::<u64>() as f64 / f64::from(CALLS));
        }
    }
    let tick = start.elapsed().as_nanos() as f64 / (ticks() - first_tick) as f64;
    let mut times: Vec<_> = samples.into_iter().map(lower_quartile).collect();
    let overhead = times.pop().expect("the call that does nothing");
    times.iter().map(|time| (time - overhead) * tick).collect()
}
