//! What each section policy and the legacy helper cost. docs/policies-compared.md gives the method.

mod collision;
mod linux;
mod sections;
mod waiting;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use kcrypt::kcrypt_core::fpu::{self, Policy};
use kcrypt_bench::report::Report;
use kcrypt_bench::timer::Case;
use kcrypt_bench::{data, machine};

/// Under an OS the other two enter an uncontended section by the same code as `MaskSoftirqs`.
const DISTINCT_POLICIES: [Policy; 2] = [Policy::MaskSoftirqs, Policy::SaveOnStack];

/// Times the section policies beside each other and beside Linux's old simd helper.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench policies")]
struct Args {
    /// What to run [default: all]
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// How often each case is timed
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Put the tables and the chart into the docs
    #[arg(long)]
    write_docs: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Linux's experiment: XTS under each policy, and through the helper
    Xts,
    /// An empty section under each policy
    Sections,
    /// A softirq's request that arrives during a task's section
    Collision,
    /// How long a softirq waits during a 64 MiB request
    Waiting,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (report, rounds) = (
        &Report::new("policies-compared.md", args.write_docs),
        args.rounds.into(),
    );
    let driver = kcrypt::AesXts::new(&data::key(0, 64))?.driver().name();
    report.section(
        "machine",
        format!("CPU: {}. kcrypt's XTS driver: `{driver}`.", machine::cpu()),
    )?;
    let suites = if args.suite.is_empty() {
        Suite::value_variants()
    } else {
        &args.suite
    };
    for suite in suites {
        match suite {
            Suite::Xts => linux::run(rounds, report),
            Suite::Sections => report.section("sections", sections::run(rounds)),
            Suite::Collision => report.section("collision", collision::run(rounds)?),
            Suite::Waiting => report.section("waiting", waiting::run()?),
        }?;
    }
    Ok(())
}

/// `case`, with the thread under `policy` for each sample.
fn under(policy: Policy, mut case: Case<'_>) -> Case<'_> {
    Box::new(move |repetitions| {
        let old = fpu::set_policy(policy).unwrap();
        case(repetitions);
        fpu::set_policy(old).unwrap();
    })
}
