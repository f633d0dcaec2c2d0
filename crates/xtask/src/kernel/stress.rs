//! The runs with interrupts on: what each policy must allow, refuse and preserve.

use anyhow::{Context, Result, ensure};

use super::adapters::{self, Adapter};
use super::emulator::Emulator;
use super::replay;
use super::report::Report;

pub const POLICIES: [&str; 4] = [
    "mask-softirqs",
    "preempt-only",
    "nested-save",
    "save-on-stack",
];

/// The contexts that call kcrypt while they have a driver stopped. Each CPU has its own.
const INTRUDERS: [&str; 4] = ["hardirq", "nested", "page-fault", "nmi"];
/// The kernel threads, one for each CPU, and then the user tasks.
const THREADS: [usize; 2] = [0, 1];
const USERS: [usize; 2] = [2, 3];

/// An emulator, and the drivers to force on it. If `tier` is empty, kcrypt chooses.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub emulator: Emulator,
    pub tier: &'static str,
}

impl Machine {
    /// Bochs is here for its drivers, and has one CPU.
    fn cpus(self) -> usize {
        if self.emulator == Emulator::Bochs {
            1
        } else {
            2
        }
    }

    fn boot(self, adapter: Adapter, policy: &str) -> Result<Report> {
        let scenario = ["stress", "stress-two-cpus"][self.cpus() - 1];
        let command_line = format!("{scenario} {policy} {}", self.tier);
        self.emulator.boot_with(adapter, command_line.trim())
    }
}

struct Run<'a> {
    machine: Machine,
    adapter: Adapter,
    policy: &'a str,
    report: Report,
}

pub fn check(machine: Machine, adapter: Adapter, policy: &str) -> Result<()> {
    let name = format!("{} {} {policy}", machine.emulator.name(), adapter.binary);
    let run = Run {
        machine,
        adapter,
        policy,
        report: machine.boot(adapter, policy)?,
    };
    let check = || {
        run.report.expect("policy", policy)?;
        println!("{name}, {}:", run.check_machine()?);
        println!("  {}", run.check_integrity()?);
        println!("  {}", run.check_intruders()?);
        println!("  {}", run.check_switches()?);
        anyhow::Ok(())
    };
    check().with_context(|| name.clone())
}

/// The same run must break canaries and ciphertexts when the section protects nothing.
pub fn check_unprotected(machine: Machine) -> Result<()> {
    let report = machine.boot(adapters::UNPROTECTED, "mask-softirqs")?;
    let broken = report.expect_at_least("stress.canaries-broken", 1)?;
    println!(
        "{} unprotected: {broken} canaries broken; {}",
        machine.emulator.name(),
        expect_wrong_ciphertext(&report)?
    );
    Ok(())
}

/// Sections that take softirq threads for interrupts are switched out, and lose their registers.
pub fn check_misdeclared_threads(machine: Machine) -> Result<()> {
    let report = machine.boot(adapters::MISDECLARED_THREADS, "mask-softirqs")?;
    let switches = report.expect_at_least("stress.thread-switches-in-driver", 1)?;
    let refused = report.expect_at_least("task2.refused", 1)?;
    println!(
        "{} misdeclared-threads: {switches} threads switched out in mid-section; a task refused {refused} times; {}",
        machine.emulator.name(),
        expect_wrong_ciphertext(&report)?
    );
    Ok(())
}

fn expect_wrong_ciphertext(report: &Report) -> Result<String> {
    let (_, wrong) = replay::compare(report)?;
    ensure!(
        !wrong.is_empty(),
        "every ciphertext was right under a broken adapter"
    );
    Ok(format!("wrong ciphertext in {}", wrong.join(", ")))
}

impl Run<'_> {
    fn tasks(&self) -> impl Iterator<Item = usize> {
        THREADS.into_iter().take(self.machine.cpus()).chain(USERS)
    }

    /// Demands at least one of `name` on each CPU, or else none on any, and adds them up.
    fn on_each_cpu(&self, stream: &str, name: &str, wanted: bool) -> Result<u64> {
        let count = |cpu| self.some_or_none(&format!("{stream}{cpu}.{name}"), wanted);
        (0..self.machine.cpus()).map(count).sum()
    }

    fn some_or_none(&self, name: &str, wanted: bool) -> Result<u64> {
        match wanted {
            true => self.report.expect_at_least(name, 1),
            false => self.report.expect(name, 0).map(|()| 0),
        }
    }

    fn check_machine(&self) -> Result<String> {
        let Machine { emulator, tier } = self.machine;
        let (register_bytes, chosen) = match emulator {
            // A Tiger Lake has zmm registers, but runs faster without them.
            Emulator::Bochs => (64, "vaes-avx2"),
            // QEMU has no VPCLMULQDQ.
            Emulator::Qemu(_) => (32, "aesni-avx"),
            Emulator::QemuArm => (16, "ce"),
        };
        let tier = if tier.is_empty() { chosen } else { tier };
        self.report.expect("register-bytes", register_bytes)?;
        self.report
            .expect("xts.driver", format!("xts-aes-{tier}"))?;
        self.report
            .expect("gcm.driver", format!("gcm-aes-{tier}"))?;
        let cpus = ["one CPU", "two CPUs"][self.machine.cpus() - 1];
        Ok(format!("{tier}, {cpus}"))
    }

    fn check_integrity(&self) -> Result<String> {
        let report = &self.report;
        let interrupts = report.expect_at_least("stress.ticks-in-driver", 10_000)?;
        let canaries = report.expect_at_least("stress.canary-checks", 100)?;
        report.expect("stress.canaries-broken", 0)?;
        report.expect("stress.packets-broken", 0)?;
        for task in self.tasks() {
            for (stream, least) in [("task", 20), ("volume", 1)] {
                report.expect_at_least(&format!("{stream}{task}.writes"), least)?;
                report.expect(&format!("{stream}{task}.refused"), 0)?;
            }
        }
        report.expect_at_least("stress.packets-exchanged", 100)?;
        self.on_each_cpu("packets", "sealed", true)?;
        for frames in ["fast", "slow", "bad"] {
            report.expect_at_least(&format!("stress.{frames}-frames"), 1)?;
        }
        let ciphertexts = replay::verify(report)?;
        Ok(format!(
            "{interrupts} interrupts inside drivers, {canaries} canary checks intact, {ciphertexts} ciphertexts right"
        ))
    }

    fn check_intruders(&self) -> Result<String> {
        // With softirq threads, a task's section holds preemption off. No softirq starts then, and a
        // hardirq is refused as if they were masked.
        let has_threads = self.adapter == adapters::SOFTIRQ_THREADS;
        let saved: &[&str] = match self.policy {
            "save-on-stack" => &INTRUDERS,
            "nested-save" if has_threads => &["nested", "page-fault"],
            "nested-save" => &["hardirq", "nested", "page-fault"],
            _ => &[],
        };
        let mut outcomes = Vec::new();
        for intruder in INTRUDERS {
            let is_saved = saved.contains(&intruder);
            let served = self.on_each_cpu(intruder, "writes-in-driver", is_saved)?;
            outcomes.push(if is_saved {
                format!("{intruder} {served} saved")
            } else {
                let refused = self.on_each_cpu(intruder, "refused-in-driver", true)?;
                format!("{intruder} {refused} refused")
            });
            if self.policy == "save-on-stack" {
                self.on_each_cpu(intruder, "refused", false)?;
            }
        }
        let refuses_softirqs = self.policy == "preempt-only" && !has_threads;
        let softirqs = self.on_each_cpu("packets", "refused", refuses_softirqs)?;
        Ok(format!(
            "inside a driver: {}; {softirqs} softirqs refused",
            outcomes.join(", ")
        ))
    }

    fn check_switches(&self) -> Result<String> {
        let preemptible = self.adapter.preemptible && self.policy == "save-on-stack";
        let migrates = self.machine.cpus() > 1;
        let count = |name, wanted| self.some_or_none(&format!("stress.{name}"), wanted);
        let threads = count("thread-switches-in-driver", preemptible)?;
        let users = count("unloaded-switches-in-driver", preemptible)?;
        let migrations = count("migrations", migrates)?;
        let in_driver = count("migrations-in-driver", migrates && preemptible)?;
        let split = count("split-requests", migrates)?;
        let has_threads = self.adapter == adapters::SOFTIRQ_THREADS;
        let softirqs = count("softirq-switches", has_threads)?;

        let mut summary = format!("{migrations} migrations, ");
        summary += &match preemptible {
            true => format!(
                "{in_driver} in mid-section; switched out there: kernel threads {threads}, unloaded tasks {users}"
            ),
            false => format!("{split} at a request's yield"),
        };
        if has_threads {
            summary += &format!("; softirqs preempted {softirqs} times");
        }
        Ok(summary)
    }
}
