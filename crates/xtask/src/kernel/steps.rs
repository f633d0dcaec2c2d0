//! The runs with the timer off: exact counts, the softirq budget, bring-up, and CPUs without AES.

use anyhow::Result;

use super::emulator::Emulator;
use super::image::{Image, Profile};
use super::replay;

const COUNTERS: [&str; 7] = [
    "sections",
    "saves",
    "reloads",
    "reloads-skipped",
    "fast-frames",
    "slow-frames",
    "bad-frames",
];

/// What each step of the kernel's `step_by_step` task must add to the counters.
const EXPECTED: [(&str, [u64; 7]); 7] = [
    // Two keys, and then ten sectors and ten packets, each sealed and opened.
    ("kernel-thread", [32, 0, 0, 0, 0, 0, 0]),
    ("many-sections", [100, 1, 1, 0, 0, 0, 0]),
    ("past-idle-thread", [0, 1, 0, 1, 0, 0, 0]),
    ("past-busy-thread", [30, 1, 1, 0, 0, 0, 0]),
    // One section before the signal, and one in its handler.
    ("signal", [2, 2, 2, 0, 1, 0, 0]),
    // Bringing the frame's page in takes another.
    ("signal-with-fault", [3, 3, 3, 0, 0, 1, 0]),
    ("signal-with-bad-frame", [2, 2, 2, 0, 0, 0, 1]),
];

pub fn check_counters(emulator: Emulator, image: &Image) -> Result<()> {
    let report = emulator.boot(image, "steps")?;
    println!(
        "{:<24}{}",
        format!("{} {}", emulator.name(), image.name),
        COUNTERS.join("  ")
    );
    for (step, counts) in EXPECTED {
        let mut row = String::new();
        for (counter, count) in COUNTERS.into_iter().zip(counts) {
            report.expect(&format!("{step}.{counter}"), count)?;
            row += &format!("{count:>0$}  ", counter.len());
        }
        report.expect(&format!("{step}.canaries-broken"), 0)?;
        println!("  {step:<22}{}", row.trim_end());
    }
    replay::verify(&report).map(drop)
}

pub fn check_budget(emulator: Emulator, image: &Image) -> Result<()> {
    let report = emulator.boot(image, "budget")?;
    for (flood, passes, early_stops) in [
        ("quick", 10, 0),
        ("just-under-2ms", 2, 1),
        ("2ms", 1, 1),
        ("task-waits", 3, 1),
    ] {
        report.expect(&format!("{flood}.passes"), passes)?;
        report.expect(&format!("{flood}.early-stops"), early_stops)?;
        report.expect(&format!("{flood}.work-left"), true)?;
        println!("{flood}: stopped after pass {passes}");
    }
    Ok(())
}

pub fn check_bring_up(emulator: Emulator, image: &Image, policy: &str) -> Result<()> {
    let report = emulator.boot(image, &format!("bring-up {policy}"))?;
    let refusal = report.expect_mention("early", "not online")?;
    report.expect("offline", refusal)?;
    report.expect("early-state-accepted", true)?;
    report.expect("trapping-state-accepted", true)?;
    report.expect("trap-kept", true)?;
    if policy == "save-on-stack" {
        report.expect("trap-on-resuming", false)?;
    }
    report.expect("thread.writes", 1)?;
    report.expect("packets.sealed", 1)?;
    replay::verify(&report)?;
    println!(
        "{} {policy}: works with CR0.TS set; too early or offline, \"{refusal}\"",
        emulator.name()
    );
    Ok(())
}

pub fn check_without_aes(plain: &Image) -> Result<()> {
    let nehalem = Emulator::Qemu("Nehalem");
    let report = nehalem.boot(plain, "steps")?;
    println!(
        "without the feature: \"{}\"",
        report.expect_mention("error", "soft-fallback")?
    );
    for profile in [Profile::Release, Profile::Debug] {
        let image = Image::build(profile, &["soft-fallback"])?;
        let report = nehalem.boot(&image, "steps")?;
        report.expect("xts.driver", "xts-aes-generic")?;
        report.expect("gcm.driver", "gcm-aes-generic")?;
        report.expect("many-sections.sections", 0)?;
        report.expect("many-sections.canaries-broken", 0)?;
        report.expect_at_least("user1.writes", 100)?;
        report.expect_at_least("packets.sealed", 1)?;
        println!(
            "{}: {} ciphertexts right on the generic drivers",
            image.name,
            replay::verify(&report)?
        );
    }
    Ok(())
}
