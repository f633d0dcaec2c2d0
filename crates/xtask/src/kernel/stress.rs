//! The runs with interrupts on: what each policy must allow, refuse and preserve.

use anyhow::{Context, Result, ensure};

use super::emulator::Emulator;
use super::image::Image;
use super::replay;
use super::report::Report;

pub const POLICIES: [&str; 4] = [
    "mask-softirqs",
    "preempt-only",
    "nested-save",
    "save-on-stack",
];

/// The contexts that call kcrypt while they have a driver stopped.
const INTRUDERS: [&str; 4] = ["hardirq", "nested", "page-fault", "nmi"];

/// `tier` forces the drivers; if it is empty, kcrypt chooses.
pub fn check(emulator: Emulator, image: &Image, policy: &str, tier: &str) -> Result<()> {
    let report = emulator.boot(image, format!("stress {policy} {tier}").trim())?;
    let run = format!("{} {} {policy}", emulator.name(), image.name);
    let check = || {
        report.expect("policy", policy)?;
        let tier = check_machine(&report, emulator, tier)?;
        println!("{run}, {tier}:\n  {}", check_integrity(&report)?);
        println!("  {}", check_policy(&report, policy)?);
        anyhow::Ok(())
    };
    check().with_context(|| run.clone())
}

/// The same run must fail when the section protects nothing.
pub fn check_unprotected(emulator: Emulator, image: &Image) -> Result<()> {
    let report = emulator.boot(image, "stress mask-softirqs")?;
    let broken = report.expect_at_least("stress.canaries-broken", 1)?;
    let (_, wrong) = replay::compare(&report)?;
    ensure!(
        !wrong.is_empty(),
        "every ciphertext was right without protection"
    );
    println!(
        "{}: {broken} canaries broken; wrong ciphertext in {}",
        emulator.name(),
        wrong.join(", ")
    );
    Ok(())
}

fn check_machine<'a>(report: &Report, emulator: Emulator, forced: &'a str) -> Result<&'a str> {
    let (register_bytes, chosen) = match emulator {
        // A Tiger Lake has zmm registers, but runs faster without them.
        Emulator::Bochs => (64, "vaes-avx2"),
        // QEMU has no VPCLMULQDQ.
        Emulator::Qemu(_) => (32, "aesni-avx"),
    };
    let tier = if forced.is_empty() { chosen } else { forced };
    report.expect("register-bytes", register_bytes)?;
    report.expect("xts.driver", format!("xts-aes-{tier}"))?;
    report.expect("gcm.driver", format!("gcm-aes-{tier}"))?;
    Ok(tier)
}

fn check_integrity(report: &Report) -> Result<String> {
    let interrupts = report.expect_at_least("stress.ticks-in-driver", 10_000)?;
    let canaries = report.expect_at_least("stress.canary-checks", 100)?;
    report.expect("stress.canaries-broken", 0)?;
    report.expect("stress.packets-broken", 0)?;
    for work in [
        "thread.writes",
        "user1.writes",
        "user2.writes",
        "packets.sealed",
    ] {
        report.expect_at_least(work, 100)?;
    }
    for frames in [
        "stress.fast-frames",
        "stress.slow-frames",
        "stress.bad-frames",
    ] {
        report.expect_at_least(frames, 1)?;
    }
    let ciphertexts = replay::verify(report)?;
    Ok(format!(
        "{interrupts} interrupts inside drivers, {canaries} canary checks intact, {ciphertexts} ciphertexts right"
    ))
}

fn check_policy(report: &Report, policy: &str) -> Result<String> {
    let saved: &[&str] = match policy {
        "save-on-stack" => &INTRUDERS,
        "nested-save" => &["hardirq", "nested", "page-fault"],
        _ => &[],
    };
    let mut outcomes = Vec::new();
    for intruder in INTRUDERS {
        let [served, refused] =
            ["writes", "refused"].map(|what| format!("{intruder}.{what}-in-driver"));
        if saved.contains(&intruder) {
            report.expect_at_least(&served, 1)?;
        } else {
            report.expect(&served, 0)?;
            report.expect_at_least(&refused, 1)?;
        }
        outcomes.push(format!(
            "{intruder} {}/{}",
            report.number(&served)?,
            report.number(&refused)?
        ));
    }
    let mut summary = format!("saved/refused inside a driver: {}", outcomes.join(", "));

    if policy == "preempt-only" {
        summary += &format!(
            "; {} softirqs refused",
            report.expect_at_least("packets.refused", 1)?
        );
    } else {
        report.expect("packets.refused", 0)?;
    }

    let switches = [
        "stress.thread-switches-in-driver",
        "stress.unloaded-switches-in-driver",
    ];
    if policy == "save-on-stack" {
        for intruder in INTRUDERS {
            report.expect(&format!("{intruder}.refused"), 0)?;
        }
        let [thread, task] = switches.map(|name| report.expect_at_least(name, 1));
        summary += &format!(
            "\n  switched out in mid-section: kernel thread {}, unloaded task {}",
            thread?, task?
        );
    } else {
        switches
            .iter()
            .try_for_each(|name| report.expect(name, 0))?;
    }
    Ok(summary)
}
