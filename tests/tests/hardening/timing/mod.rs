//! No branch or address depends on a key, a text, the AAD or a tag.

mod stepper;
mod symbols;
mod taint;
mod trace;

use std::hint::black_box;
use std::time::{Duration, Instant};

use kcrypt_tests::catalogue::{self, Algorithm};
use kcrypt_tests::inputs::{Rng, length};

/// Gives `check` each algorithm with each of the `fixed` lengths of text and AAD, and then with
/// random ones until `KCRYPT_SECONDS` have passed. The last argument is a seed.
fn for_budget(fixed: &[(usize, usize)], mut check: impl FnMut(Algorithm, usize, usize, u64)) {
    let seconds = std::env::var("KCRYPT_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let (algorithms, mut rng) = (catalogue::all(), Rng::with_seed(1));
    for &(len, aad_len) in fixed {
        algorithms
            .iter()
            .for_each(|&algorithm| check(algorithm, len, aad_len, rng.u64(..)));
    }
    for &algorithm in algorithms
        .iter()
        .cycle()
        .take_while(|_| Instant::now() < end)
    {
        let aad_len = if rng.u8(..4) == 0 {
            length(&mut rng)
        } else {
            rng.usize(..33)
        };
        check(algorithm, length(&mut rng), aad_len, rng.u64(..));
    }
}

/// A planted leak: an early exit from a comparison.
#[inline(never)]
fn branch_on(secret: &[u8; 16]) {
    if secret[0] == 0 {
        black_box(secret[1]);
    }
}

/// A planted leak: a look-up in a table.
#[inline(never)]
fn index_by(secret: &[u8; 16]) {
    static TABLE: [u8; 256] = [1; 256];
    black_box(black_box(&TABLE)[usize::from(secret[0])]);
}
