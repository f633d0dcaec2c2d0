//! Judging the kernel's measurements of stack use.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::emulator::Emulator;
use super::image::Image;

/// Bochs has zmm registers, and so the largest save area and every driver.
pub fn check(image: &Image, policy: &str) -> Result<()> {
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
    let over: String = (depths.iter())
        .filter(|(call, depth)| **depth > limit(policy, call))
        .map(|(call, depth)| format!("\n  {call}: {depth} bytes"))
        .collect();
    ensure!(
        over.is_empty(),
        "under {policy}, these take too much stack:{over}"
    );
    let mut by_limit = BTreeMap::<_, Vec<_>>::new();
    for (call, depth) in depths {
        by_limit
            .entry(limit(policy, call))
            .or_default()
            .push((depth, call));
    }
    for (limit, calls) in by_limit {
        let (count, (depth, call)) = (calls.len(), calls.into_iter().max().unwrap_or_default());
        println!(
            "{policy}: {count} kinds of call within {limit} bytes; the deepest is {call}, at {depth}"
        );
    }
    Ok(())
}

/// The bounds that docs/embedding.md states.
fn limit(policy: &str, call: &str) -> u64 {
    let derives_keys = call.starts_with("gcm-siv") || call.starts_with("xchacha20");
    if policy == "save-on-stack" && derives_keys && !call.contains("set-up") {
        5120
    } else {
        4096
    }
}
