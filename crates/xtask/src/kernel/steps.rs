//! The runs with the timer off: exact counts, the softirq budget, and CPUs without AES.

use anyhow::Result;

use super::adapters::{CORE_CONTEXTS, GUARDED_PLATFORM};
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
    println!("{} {}", emulator.name(), image.name);
    println!("{:24}{}", "", COUNTERS.join("  "));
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

/// A task that comes back to a CPU must not get the registers that it left there.
pub fn check_migration(emulator: Emulator) -> Result<()> {
    let report = emulator.boot_with(CORE_CONTEXTS, "migrate")?;
    report.expect_at_least("migrate.migrations", 10)?;
    report.expect("migrate.canary-checks", 10)?;
    report.expect("migrate.canaries-broken", 0)?;
    println!(
        "{}: 10 moves between idle CPUs, canaries intact",
        emulator.name()
    );
    Ok(())
}

/// A `Platform` with `THIS_CPU` must take its own preemption guard once for each section.
pub fn check_own_guard(emulator: Emulator) -> Result<()> {
    let report = emulator.boot_with(GUARDED_PLATFORM, "steps")?;
    report.expect("many-sections.sections", 100)?;
    report.expect("many-sections.guards-taken", 100)?;
    println!("{}: 100 guards for 100 sections", GUARDED_PLATFORM.binary);
    Ok(())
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

pub fn check_without_aes(plain: &Image, profiles: &[Profile]) -> Result<()> {
    let nehalem = Emulator::Qemu("Nehalem");
    let report = nehalem.boot(plain, "steps")?;
    println!(
        "without the feature: \"{}\"",
        report.expect_mention("error", "soft-fallback")?
    );
    for &profile in profiles {
        let image = Image::build(profile, &["soft-fallback"])?;
        let report = nehalem.boot(&image, "steps")?;
        report.expect("xts.driver", "xts-aes-generic")?;
        report.expect("gcm.driver", "gcm-aes-generic")?;
        report.expect("many-sections.sections", 0)?;
        report.expect("many-sections.canaries-broken", 0)?;
        report.expect_at_least("task2.writes", 100)?;
        report.expect_at_least("packets0.sealed", 1)?;
        println!(
            "{}: {} ciphertexts right on the generic drivers",
            image.name,
            replay::verify(&report)?
        );
    }
    Ok(())
}

/// The kernel compares the digests and the registers itself. Bochs has every driver.
pub fn check_hashes_in_nmi(image: &Image) -> Result<()> {
    let report = Emulator::Bochs.boot(image, "nmi-hashes mask-softirqs")?;
    for driver in [
        "sha1-avx2",
        "sha256-shani-avx512",
        "hmac-sha512-avx512",
        "blake2s-256-generic",
    ] {
        report.expect(&format!("nmi.{driver}"), "same")?;
    }
    let count = report.under("nmi.").count();
    println!("{count} drivers gave the same digests in an NMI, and left its canaries intact");
    report.note_miscomputed();
    Ok(())
}
