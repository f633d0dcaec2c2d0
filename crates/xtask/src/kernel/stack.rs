//! Judging the kernel's measurements of stack use.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::emulator::Emulator;
use super::image::Image;

/// The bound that docs/embedding.md states.
const LIMIT: u64 = 4096;
/// What must be left of it, a tenth, so that it also holds with another compiler's frames.
const MARGIN: u64 = LIMIT.div_ceil(10);

/// Bochs has zmm registers, and so the largest save area and every driver.
pub fn check(image: &Image, policy: &str) -> Result<()> {
    let report = Emulator::Bochs.boot(image, &format!("stack {policy}"))?;
    report.expect("policy", policy)?;
    report.expect("register-bytes", 64)?;
    report.expect_at_least("stack.control of 5000 bytes", 5000)?;
    for driver in [
        "gcm-aes-aesni",
        "gcm-aes-aesni-avx",
        "gcm-aes-vaes-avx2",
        "gcm-aes-vaes-avx512",
    ] {
        report.expect_at_least(&format!("stack.{driver} seal"), 1)?;
        report.expect_at_least(&format!("stack.{driver} once"), 1)?;
    }

    let mut depths = BTreeMap::new();
    for (call, depth) in report
        .under("stack.")
        .filter(|(call, _)| !call.starts_with("control"))
    {
        depths.insert(call, depth.parse::<u64>()?);
    }
    let over: String = (depths.iter())
        .filter(|(_, depth)| **depth > LIMIT - MARGIN)
        .map(|(call, depth)| format!("\n  {call}: {depth} bytes"))
        .collect();
    ensure!(
        over.is_empty(),
        "under {policy}, these leave under {MARGIN} of the {LIMIT} bytes of stack:{over}"
    );
    let count = depths.len();
    let deepest = depths.into_iter().max_by_key(|&(_, depth)| depth);
    let (call, depth) = deepest.unwrap_or_default();
    println!(
        "{policy}: {count} kinds of call within {LIMIT} bytes, with {MARGIN} to spare; the deepest is {call}, at {depth}"
    );
    Ok(())
}
