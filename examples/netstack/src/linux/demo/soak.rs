//! The load check: an interrupt storm, bad packets, and an eye on memory.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::mode::{Mode, Modes};
use super::run::{self, Load};
use crate::linux::os::ThreadId;
use crate::linux::stack::TRANSMIT_IRQ;

/// Room for pages of stack and buffer that are first touched late.
const ALLOWED_GROWTH_KIB: i64 = 1024;

#[derive(Debug, clap::Args)]
#[group(id = "soak")]
pub struct Args {
    /// How long to run, shared among the modes
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    #[command(flatten)]
    modes: Modes,
}

pub fn run(args: &Args) -> Result<()> {
    let modes = args.modes.chosen();
    let share = Duration::from_secs(args.seconds.into()) / modes.len() as u32;
    modes.iter().try_for_each(|&mode| soak(mode, share))?;
    Ok(writeln!(
        io::stdout(),
        "no wrong byte, no stuck softirq, flat memory"
    )?)
}

fn soak(mode: Mode, duration: Duration) -> Result<()> {
    let (targets, calm) = (OnceLock::new(), AtomicBool::new(false));
    let mut load = Timed {
        duration,
        start: Instant::now(),
        targets: &targets,
        warm_kib: None,
        final_kib: None,
    };
    let (report, interrupts) = thread::scope(|scope| {
        let storm = scope.spawn(|| storm(&targets, &calm));
        let report = run::run(mode, &mut load);
        calm.store(true, Relaxed);
        (report, storm.join().expect("the storm cannot panic"))
    });
    let report = report?;
    report.check()?;
    let resident = |sample: Option<_>| sample.flatten().context("cannot read /proc/self/status");
    let growth = resident(load.final_kib)? - resident(load.warm_kib)?;
    writeln!(
        io::stdout(),
        "{}: {} packets delivered, {} bad ones dropped, {interrupts} storm interrupts, \
         {} softirqs on the server, memory {growth:+} KiB",
        mode.name(),
        report.delivered,
        report.dropped,
        report.server.softirqs_run,
    )?;
    ensure!(
        growth <= ALLOWED_GROWTH_KIB,
        "{}: memory grew by {growth} KiB",
        mode.name()
    );
    Ok(())
}

/// Interrupts both threads until told to stop, and counts. It leaves the receive interrupt alone,
/// so as not to make up for one that was lost.
fn storm(targets: &OnceLock<[ThreadId; 2]>, calm: &AtomicBool) -> u64 {
    let mut count = 0;
    while !calm.load(Relaxed) {
        for target in targets.get().into_iter().flatten().cycle().take(8) {
            target.interrupt(TRANSMIT_IRQ);
            count += 1;
        }
        thread::sleep(Duration::from_micros(1));
    }
    count
}

struct Timed<'a> {
    duration: Duration,
    start: Instant,
    targets: &'a OnceLock<[ThreadId; 2]>,
    warm_kib: Option<Option<i64>>,
    final_kib: Option<Option<i64>>,
}

impl Load for Timed<'_> {
    const HOSTILE: bool = true;

    fn start(&mut self, threads: [ThreadId; 2]) {
        self.targets.get_or_init(|| threads);
        self.start = Instant::now();
    }

    fn remaining(&mut self, requested: u64) -> u64 {
        // However starved the machine, a run that passes has carried something.
        const FEWEST_REQUESTS: u64 = 200;
        let elapsed = self.start.elapsed();
        if elapsed >= self.duration / 5 {
            self.warm_kib.get_or_insert_with(resident_kib);
        }
        if elapsed < self.duration || requested < FEWEST_REQUESTS {
            return u64::MAX;
        }
        self.final_kib.get_or_insert_with(resident_kib);
        0
    }
}

fn resident_kib() -> Option<i64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse().ok()
}
