//! How long a pending softirq waits while one very long request runs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use kcrypt::kcrypt_core::counters;
use kcrypt::kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt::{AesGcm, AesXts, ChaCha20Poly1305};
use kcrypt_bench::data::{self, AAD, NONCE, Text};
use kcrypt_bench::table::{Table, figure, verdict};

const VECTOR: Vector = Vector::new(0);
const LEN: usize = 64 << 20;
const LIMIT: usize = 16 << 10;
/// A wait this far above the median is a longer slice, and not the memory's whim.
const UNEVEN: f64 = 4.0;
const RUNS: usize = 7;

pub fn run() -> Result<Table> {
    let key = &data::key(0, 64);
    let (gcm, xts) = (AesGcm::new(&key[..32])?, AesXts::new(key)?);
    let chacha = ChaCha20Poly1305::new(&key[..32])?;
    type Request<'a> = &'a dyn Fn(&mut [u8]) -> bool;
    // Each has its passes over the bytes, and says whether it ended as it should.
    #[rustfmt::skip]
    let requests: [(_, usize, Request); 5] = [
        ("GCM seal", 1, &|text| gcm.seal(&NONCE, AAD, text).is_ok()),
        ("GCM seal, all of it AAD", 1, &|aad| gcm.seal(&NONCE, aad, &mut []).is_ok()),
        ("GCM open with a bad tag, and its undoing", 2, &|text| gcm.open(&NONCE, AAD, text, &[0; 16]).is_err()),
        ("XTS, 4096-byte sectors", 1, &|text| xts.encrypt_sectors(0, 4096, text).is_ok()),
        ("ChaCha20-Poly1305 seal", 1, &|text| chacha.seal(&NONCE, AAD, text).is_ok()),
    ];
    let mut table = Table::new([
        "A 64 MiB request",
        "Whole, µs",
        "Waits",
        "Bytes a wait",
        "Median wait, µs",
        "Longest, µs",
        "Verdict",
    ]);
    let mut text = Text::new(LEN);
    for (label, passes, request) in requests {
        // The slices are the same in every run and the host's interruptions are not, so each
        // wait's shortest time is its own.
        let mut shortest = waits(|| request(&mut text))?;
        for _ in 1..RUNS {
            let again = waits(|| request(&mut text))?;
            ensure!(
                again.len() == shortest.len(),
                "{label} is sliced differently each time"
            );
            shortest = shortest
                .into_iter()
                .zip(again)
                .map(|(a, b)| a.min(b))
                .collect();
        }
        shortest.sort();
        let micros = |time: Duration| time.as_secs_f64() * 1e6;
        let (median, longest) = (
            micros(shortest[shortest.len() / 2]),
            micros(shortest[shortest.len() - 1]),
        );
        let bytes = (passes * LEN).div_ceil(shortest.len());
        table.row([
            label.into(),
            figure(micros(shortest.iter().sum())),
            shortest.len().to_string(),
            bytes.to_string(),
            figure(median),
            figure(longest),
            verdict(bytes <= LIMIT && longest <= UNEVEN * median),
        ]);
    }
    Ok(table)
}

/// Keeps a softirq pending throughout `request`, and gives the gaps between its chances to run.
fn waits(request: impl FnOnce() -> bool) -> Result<Vec<Duration>> {
    let start = Instant::now();
    // Filled and emptied, so that no wait includes a page fault of this list.
    let mut chances = vec![start; 4 * LEN / LIMIT];
    chances.clear();
    let (chances, ended) = (Mutex::new(chances), AtomicU64::new(u64::MAX));
    // It raises itself, so each chance runs it up to a limit and leaves it pending.
    let note = || {
        let events = counters::read();
        let so_far = events.pass_limit_hits + events.early_stops;
        if ended.swap(so_far, Relaxed) != so_far {
            chances.lock().unwrap().push(Instant::now());
        }
        softirq::raise(VECTOR);
    };
    let (as_expected, times) = softirq::with_handler(VECTOR, Handler::new(&note), || {
        chances.lock().unwrap().push(Instant::now());
        softirq::raise(VECTOR);
        (request(), chances.lock().unwrap().clone())
    })?;
    ensure!(
        as_expected && times.len() > 1,
        "the request went wrong, or let no softirq run"
    );
    Ok(times.windows(2).map(|pair| pair[1] - pair[0]).collect())
}
