//! kcrypt's speed beside its peers. docs/performance.md gives the method.

mod bounds;
#[cfg(target_arch = "x86_64")]
mod ceilings;
mod comparison;
mod large;
mod peers;
mod records;
mod setting;
mod sizes;
mod sweep;
mod targets;
mod tiers;
mod work;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use kcrypt_bench::machine;
use kcrypt_bench::report::Report;
use setting::{AESNI_ONLY, Options, Setting};

/// Times kcrypt beside its peers, after checking that their outputs agree.
///
/// With no words, tier or suite it runs everything; `cargo xtask bench policies` compares only
/// the section policies.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    #[command(flatten)]
    options: Options,
    /// What to run [default: `targets` if there are words or a tier, or else all]
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Put the tables and charts into the docs
    #[arg(long, conflicts_with_all = ["words", "tier", "aesni_peers"])]
    write_docs: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// Every target, beside every peer
    Targets,
    /// Speed against size, from 16 bytes to 1 MiB
    Sizes,
    /// TLS records through rustls, on each provider
    Rustls,
    /// HCTR2, lookup by name, segments and threads
    Bounds,
    /// Every length to 2 KiB, at odd addresses and out of place
    Sweep,
    /// Time and memory up to 256 MiB
    Large,
    /// Each tier that this CPU runs
    Tiers,
    /// The `aesni` tier beside peers that are held to AES-NI
    #[cfg(target_arch = "x86_64")]
    Aesni,
    /// The share of what the CPU's ports allow
    #[cfg(target_arch = "x86_64")]
    Ceilings,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let setting = &Setting::new(&args.options)?;
    if args.options.aesni_peers && !setting.aesni_peers {
        let status = with_aesni_peers()?.args(env::args_os().skip(1)).status()?;
        ensure!(status.success(), "the run on AES-NI failed");
        return Ok(());
    }
    let narrowed = !setting.words.is_empty() || setting.tier.is_some() || setting.aesni_peers;
    let suites = match &args.suite[..] {
        [] if narrowed => &[Suite::Targets],
        [] => Suite::value_variants(),
        chosen => chosen,
    };
    let report = &Report::new("performance.md", args.write_docs);
    report.section("machine", describe(setting))?;
    for suite in suites {
        let results = match suite {
            Suite::Targets => targets::run(setting)?,
            Suite::Sizes => sizes::run(setting, report)?.to_string(),
            Suite::Rustls => records::run(setting)?.to_string(),
            Suite::Bounds => bounds::run(setting)?,
            Suite::Sweep => sweep::run(setting, report)?.to_string(),
            Suite::Large => large::run(setting)?.to_string(),
            Suite::Tiers => tiers::run(setting)?,
            #[cfg(target_arch = "x86_64")]
            Suite::Aesni => aesni(&args.options)?,
            #[cfg(target_arch = "x86_64")]
            Suite::Ceilings => ceilings::run(setting)?,
        };
        let name = suite.to_possible_value().expect("no suite is hidden");
        report.section(name.get_name(), results)?;
    }
    Ok(())
}

fn describe(setting: &Setting) -> String {
    let driver = setting.driver(kcrypt::AesGcm::drivers()).unwrap_or("none");
    format!(
        "CPU: {}. kcrypt's GCM driver: `{driver}`.\nPeers: OpenSSL {}, {}.",
        machine::cpu(),
        setting.openssl.version,
        peers::versions(),
    )
}

/// This program again, since the peers read their variable only as they load.
fn with_aesni_peers() -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.envs([AESNI_ONLY]);
    Ok(command)
}

#[cfg(target_arch = "x86_64")]
fn aesni(options: &Options) -> Result<String> {
    let mut child = with_aesni_peers()?;
    child.args(["--tier=aesni", "--rounds", &options.rounds.to_string()]);
    if let Some(library) = &options.openssl {
        child.arg("--openssl").arg(library);
    }
    let output = child.args(&options.words).output()?;
    let printed = String::from_utf8(output.stdout)?;
    match printed.split_once("## targets\n\n") {
        Some((_, table)) => Ok(table.into()),
        None => anyhow::bail!("{}", String::from_utf8_lossy(&output.stderr)),
    }
}
