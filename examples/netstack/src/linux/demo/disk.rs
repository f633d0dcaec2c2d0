//! The server's task: a disk that is always busy.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, ensure};
use kcrypt::{AesXts, with_section};

use crate::linux::os;

const SECTOR: usize = 4096;
/// One section's work: as much as kcrypt itself does between yields.
const REQUEST: usize = 4 * SECTOR;
/// Requests in each direction between checks, which are the only time spent outside a section.
const DEPTH: u64 = 32;

/// Encrypts and decrypts sectors until told to stop, and returns the speed in MB/s.
pub fn keep_busy(stop: &AtomicBool) -> Result<f64> {
    let xts = AesXts::new(&os::random::<64>()?)?;
    let original = os::random::<REQUEST>()?;
    let mut sectors = original.to_vec();
    let (start, mut bytes) = (Instant::now(), 0);
    loop {
        // The section is explicit because the generic driver would open none.
        for first in 0..DEPTH {
            with_section(|it| xts.within(&it).encrypt_sectors(first, SECTOR, &mut sectors))??;
        }
        ensure!(sectors != original, "the disk's sectors were not encrypted");
        for first in (0..DEPTH).rev() {
            with_section(|it| xts.within(&it).decrypt_sectors(first, SECTOR, &mut sectors))??;
        }
        ensure!(sectors == original, "a disk sector came back wrong");
        bytes += 2 * DEPTH * REQUEST as u64;
        if stop.load(Relaxed) {
            return Ok(bytes as f64 / 1e6 / start.elapsed().as_secs_f64());
        }
    }
}
