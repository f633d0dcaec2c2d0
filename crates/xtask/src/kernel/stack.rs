//! Judging the kernel's measurements of stack use.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::emulator::Emulator;
use super::image::Image;

const LIMIT: u64 = 4096;

/// The worst case is `SaveOnStack` on a CPU with zmm registers, whose save area is the largest.
pub fn check(image: &Image) -> Result<()> {
    let policy = "save-on-stack";
    let report = Emulator::Bochs.boot(image, &format!("stack {policy}"))?;
    report.expect("policy", policy)?;
    report.expect("register-bytes", 64)?;
    report.expect_at_least("stack.control of 5000 bytes", 5000)?;
    for driver in ["gcm-aes-aesni", "gcm-aes-vaes-avx2", "gcm-aes-vaes-avx512"] {
        report.expect_at_least(&format!("stack.{driver} seal"), 1)?;
    }

    let mut depths = BTreeMap::new();
    for (call, depth) in report
        .under("stack.")
        .filter(|(call, _)| !call.starts_with("control"))
    {
        depths.insert(call, depth.parse::<u64>()?);
    }
    let over = depths.iter().filter(|&(_, &depth)| depth > LIMIT);
    let over: Vec<_> = over
        .map(|(call, depth)| format!("\n  {call}: {depth}"))
        .collect();
    ensure!(
        over.is_empty(),
        "under {policy}, these take more than {LIMIT} bytes of stack:{}",
        over.concat()
    );
    let (call, depth) = depths
        .iter()
        .max_by_key(|&(_, depth)| depth)
        .context("nothing was measured")?;
    println!(
        "{policy}: {} calls measured; the deepest is {call}, at {depth} bytes",
        depths.len()
    );
    Ok(())
}
