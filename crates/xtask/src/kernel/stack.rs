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
    let mut deepest = BTreeMap::new();
    let mut over = String::new();
    for (call, depth) in depths {
        let limit = limit(policy, call);
        if depth > limit {
            over += &format!("\n  {call}: {depth} bytes, over {limit}");
        }
        let (count, worst) = deepest.entry(limit).or_insert((0, (0, "")));
        (*count, *worst) = (*count + 1, (depth, call).max(*worst));
    }
    ensure!(
        over.is_empty(),
        "under {policy}, these take too much stack:{over}"
    );
    for (limit, (count, (depth, call))) in deepest {
        println!(
            "{policy}: {count} kinds of call within {limit} bytes; the deepest is {call}, at {depth}"
        );
    }
    Ok(())
}

/// The bounds that docs/embedding.md states.
fn limit(policy: &str, call: &str) -> u64 {
    let derives_keys = call.starts_with("gcm-siv") || call.starts_with("xchacha20");
    let esp_chacha = call.starts_with("rfc7539esp");
    let esp_batch = call.starts_with("rfc4106") && call.ends_with("batch");
    let excepted = (derives_keys || esp_chacha || esp_batch) && !call.contains("set-up");
    if policy == "save-on-stack" && excepted {
        5120
    } else {
        4096
    }
}
