//! kcrypt's speed beside its peers. docs/performance.md gives the method.

mod peers;
mod race;
mod setting;
mod targets;
mod work;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Parser;
use kcrypt_bench::machine;
use kcrypt_bench::report::Report;
use setting::{AESNI_ONLY, Options, Setting};

/// Times kcrypt beside its peers, after checking that their outputs agree.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    #[command(flatten)]
    options: Options,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let setting = Setting::new(&args.options)?;
    if args.options.aesni_peers && !setting.aesni_peers {
        let mut again = Command::new(env::current_exe()?);
        again.args(env::args_os().skip(1)).envs([AESNI_ONLY]);
        ensure!(again.status()?.success(), "the run on AES-NI failed");
        return Ok(());
    }
    let report = Report::new("performance.md", false);
    let driver = setting
        .driver(kcrypt::AesGcm::drivers())
        .unwrap_or("no GCM driver");
    println!(
        "{}; OpenSSL {}; {driver}",
        machine::cpu(),
        setting.openssl.version
    );
    report.section("targets", targets::run(&setting)?)
}
