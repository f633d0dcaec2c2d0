//! The same load in each mode, side by side.

use std::io::{self, Write};

use anyhow::Result;
use kcrypt_legacy::GENERIC_AES_IS_SCALAR;

use super::mode::{Mode, Modes};
use super::run::{self, Load, Report};
use super::traffic::PAYLOAD;

const NOT_SCALAR: &str = "\
note: RUSTFLAGS has replaced the workspace's flags, so the generic driver may use AES instructions
and legacy-scalar is not scalar. Add --cfg aes_backend=\"soft\" --cfg polyval_backend=\"soft\".";

#[derive(Debug, clap::Args)]
#[group(id = "compare")]
pub struct Args {
    /// Print one JSON object for each mode, a line each
    #[arg(long)]
    json: bool,
    /// How many requests the client sends in each mode
    #[arg(long, default_value_t = 8000, value_parser = clap::value_parser!(u64).range(1..))]
    requests: u64,
    #[command(flatten)]
    modes: Modes,
}

struct Requests(u64);

impl Load for Requests {
    const HOSTILE: bool = false;

    fn remaining(&mut self, requested: u64) -> u64 {
        self.0 - requested
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (out, modes) = (&mut io::stdout(), args.modes.chosen());
    if !GENERIC_AES_IS_SCALAR {
        eprintln!("{NOT_SCALAR}");
    }
    for (index, &mode) in modes.iter().enumerate() {
        let report = run::run(mode, &mut Requests(args.requests))?;
        if args.json {
            write_json(out, &report)?;
        } else {
            if index == 0 {
                write_heading(out, modes, report.driver)?;
            }
            write_row(out, &report)?;
        }
        report.check()?;
    }
    if !args.json {
        writeln!(
            out,
            "\nEvery payload was checked. None was wrong, lost or reordered."
        )?;
    }
    Ok(())
}

/// The median, 99th percentile and longest round trip, in microseconds.
fn latencies(report: &Report) -> [f64; 3] {
    [0.5, 0.99, 1.0].map(|quantile| report.latency.value_at_quantile(quantile) as f64 / 1e3)
}

fn write_json(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let [p50, p99, max] = latencies(report);
    let object = serde_json::json!({
        "mode": report.mode.name(),
        "driver": report.driver,
        "fallback_is_scalar": GENERIC_AES_IS_SCALAR,
        "sent": report.sent,
        "delivered": report.delivered,
        "reordered": report.reordered,
        "raised_in_section": report.server.raised_in_section,
        "simd": report.paths.simd,
        "scalar": report.paths.scalar,
        "deferred": report.paths.deferred,
        "p50_us": p50,
        "p99_us": p99,
        "max_us": max,
        "disk_mb_s": report.disk_mb_s.round(),
    });
    writeln!(out, "{object}")
}

fn write_heading(out: &mut impl Write, modes: &[Mode], driver: &str) -> io::Result<()> {
    writeln!(
        out,
        "A server answers {PAYLOAD}-byte IPsec packets from softirqs, on {driver},\n\
         while its task encrypts a disk. When a softirq lands in the task's FPU section, it:\n"
    )?;
    for mode in modes {
        writeln!(out, "  {:<15}{}", mode.name(), mode.summary())?;
    }
    let fallback = if GENERIC_AES_IS_SCALAR {
        "scalar"
    } else {
        "generic"
    };
    writeln!(
        out,
        "\n{:13}  ---- packets ---  softirqs in  --- packets ran on ---  --- round trip, us ---   net   disk\n\
         {:13}   sent  delivered    a section    SIMD {fallback:>7}  worker     p50     p99    max  Mb/s   MB/s",
        "", "mode",
    )
}

fn write_row(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let [p50, p99, max] = latencies(report);
    let bits = report.delivered as f64 * (8 * PAYLOAD) as f64;
    writeln!(
        out,
        "{:13} {:6} {:10} {:12} {:7} {:7} {:7} {p50:7.0} {p99:7.0} {max:6.0} {:5.0} {:6.0}",
        report.mode.name(),
        report.sent,
        report.delivered,
        report.server.raised_in_section,
        report.paths.simd,
        report.paths.scalar,
        report.paths.deferred,
        bits / 1e6 / report.elapsed.as_secs_f64(),
        report.disk_mb_s,
    )
}
