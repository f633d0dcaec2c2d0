//! CPUs that are not ready, or are unlike the first: each request is refused, with its cause.

use anyhow::Result;

use super::adapters::{self, Adapter};
use super::emulator::Emulator;
use super::replay;
use super::report::Report;

const ACCEPTED: &str = "accepted";

pub fn check_controls(emulator: Emulator, adapter: Adapter, policy: &str) -> Result<()> {
    let report = emulator.boot_with(adapter, &format!("bring-up {policy}"))?;
    // kcrypt lifts x86's trap, CR0.TS, by itself.
    let is_x86 = emulator != Emulator::QemuArm;
    let (at_boot, turned_off, trapping) = match is_x86 {
        true => ("CR4.OSFXSR", "CR0.EM", ACCEPTED),
        false => ("CPACR_EL1.FPEN", "CPACR_EL1.FPEN", "CPACR_EL1.FPEN"),
    };
    // Arm's trap does not keep a CPU offline, so the missing hook is the first fault found.
    let online_too_early = match !is_x86 && adapter == adapters::CORE_CONTEXTS {
        true => "task::switch_to",
        false => turned_off,
    };
    let offline = match adapter == adapters::STACK_SAVING {
        true => ACCEPTED,
        false => "not online",
    };
    for (when, outcome) in [
        ("early", at_boot),
        ("turned-off", turned_off),
        ("online-too-early", online_too_early),
        ("trapping", trapping),
        ("ready", ACCEPTED),
        ("offline", offline),
    ] {
        report.expect_mention(when, outcome)?;
        report.expect(&format!("{when}-state-accepted"), true)?;
    }
    report.expect("trap-kept", true)?;
    if is_x86 && policy == "save-on-stack" && adapter == adapters::CORE_CONTEXTS {
        let report = emulator.boot_with(adapter, "resume-under-trap save-on-stack")?;
        report.expect("trap-on-resuming", false)?;
    }
    report.expect("task0.writes", if is_x86 { 2 } else { 1 })?;
    report.expect("packets0.sealed", 1)?;
    replay::verify(&report)?;
    println!(
        "{} {} {policy}: \"{}\"; with the trap on, {trapping}",
        emulator.name(),
        adapter.binary,
        report.text("early")?
    );
    Ok(())
}

/// The same request is served with the hooks, and refused without them.
pub fn check_task_hooks(emulator: Emulator) -> Result<()> {
    for (adapter, outcome) in [
        (adapters::CORE_CONTEXTS, ACCEPTED),
        (adapters::NO_TASK_HOOKS, "task::switch_to"),
    ] {
        let report = emulator.boot_with(adapter, "first-request")?;
        report.expect("first-request.canary-checks", 1)?;
        report.expect("first-request.canaries-broken", 0)?;
        let outcome = report.expect_mention("key", outcome)?;
        println!("{} {}: \"{outcome}\"", emulator.name(), adapter.binary);
    }
    Ok(())
}

/// The keys are made on the first CPU, for drivers that need AVX and AES.
pub fn check_second_cpu(emulator: Emulator, adapter: Adapter) -> Result<()> {
    let boot = |scenario, served| -> Result<Report> {
        let report = emulator.boot_with(adapter, scenario)?;
        report.expect("gcm.driver", "gcm-aes-aesni-avx")?;
        report.expect("task0.writes", 1)?;
        report.expect("task1.refused", 1)?;
        report.expect("task1.writes", served)?;
        replay::verify(&report)?;
        Ok(report)
    };
    let name = adapter.binary;

    let report = boot("smaller-xcr0", 1)?;
    let refusal = report.expect_mention("without-avx", "XCR0")?;
    report.expect("start", ACCEPTED)?;
    report.expect("started", ACCEPTED)?;
    println!("{name}, a smaller XCR0: \"{refusal}\"; served after enable_simd");

    let report = boot("fewer-features", 0)?;
    report.expect_mention("start", "lacks aes")?;
    let refusal = report.expect_mention("started", "lacks aes")?;
    println!("{name}, fewer features: \"{refusal}\"");
    Ok(())
}

/// The CPU has AVX, and its leaves say otherwise.
pub fn check_supplied_leaves(emulator: Emulator, adapter: Adapter) -> Result<()> {
    let report = emulator.boot_with(adapter, "hidden-avx")?;
    report.expect("xts.driver", "xts-aes-aesni")?;
    report.expect("gcm.driver", "gcm-aes-aesni")?;
    report.expect("task0.writes", 1)?;
    report.expect("packets0.sealed", 1)?;
    replay::verify(&report)?;
    println!("{}, leaves without AVX: the aesni drivers", adapter.binary);
    Ok(())
}
