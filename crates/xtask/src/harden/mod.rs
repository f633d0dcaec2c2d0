//! `cargo xtask harden`: the slow checks behind `docs/security.md`.

mod fuzz;
mod miri;

use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Cmd, cmd};
use xtask::cargo::Tests;
use xtask::command::{rustflags, sh, step};
use xtask::target::{SOFT_FLAGS, Target};
use xtask::{packages, paths};

const HOST: &str = "x86_64-unknown-linux-gnu";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The checks to run [default: all]
    checks: Vec<Check>,
    /// How long each timed check runs
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Run the checks at the same time, once all are built
    #[arg(long)]
    side_by_side: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Check {
    /// Guard pages, register canaries and the search for keys left behind, in a release build
    Release,
    /// That search at opt-level z, as firmware is built
    Smallest,
    /// That search at opt-levels s, 1 and 2, and at z and 3 with fat LTO
    Profiles,
    /// That a build for Miri has no assembly
    Miri,
    /// Secrets marked undefined under valgrind (timed)
    Taint,
    /// Single-stepped traces under different secrets (timed)
    Trace,
    /// The library's tests under AddressSanitizer
    Asan,
    /// cryptd's tests under ThreadSanitizer
    Tsan,
    /// The three fuzz targets (each timed)
    Fuzz,
    /// netstack under an interrupt storm (timed)
    Load,
}

/// A command whose programs are built.
struct Job {
    name: &'static str,
    command: Command,
    /// Picks the figures out of its output. Finding none is a failure: then nothing ran.
    counts: fn(&str) -> Vec<String>,
}

/// Makes a command afresh: once to build a test, and once to run it.
type NewCommand<'a> = dyn Fn() -> Cmd<'static> + 'a;

pub fn run(args: &Args) -> Result<()> {
    ensure!(
        (env::consts::ARCH, env::consts::OS) == ("x86_64", "linux"),
        "these checks need x86-64 Linux"
    );
    let chosen = |check: &&Check| args.checks.is_empty() || args.checks.contains(check);
    let mut jobs = Vec::new();
    for check in Check::value_variants().iter().filter(chosen) {
        step(&format!("building: {check:?}").to_lowercase());
        jobs.extend(check.build(args.seconds)?);
    }

    step("running");
    let results: Vec<_> = if args.side_by_side {
        thread::scope(|scope| {
            let running: Vec<_> = jobs
                .into_iter()
                .map(|job| scope.spawn(|| job.run()))
                .collect();
            running
                .into_iter()
                .map(|job| job.join().expect("a job does not panic"))
                .collect()
        })
    } else {
        jobs.into_iter().map(Job::run).collect()
    };
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    failures
        .iter()
        .for_each(|failure| eprintln!("\n{failure:#}"));
    ensure!(
        failures.is_empty(),
        "{} of the checks failed",
        failures.len()
    );
    println!("every check passed");
    Ok(())
}

impl Check {
    fn build(self, seconds: u32) -> Result<Vec<Job>> {
        let job = match self {
            Self::Release => hardening_test("release", &["--skip", "timing::"], seconds),
            Self::Smallest => secrets_test("opt-level-z", "z", false),
            Self::Profiles => {
                return [
                    secrets_test("opt-level-s", "s", false),
                    secrets_test("opt-level-1", "1", false),
                    secrets_test("opt-level-2", "2", false),
                    secrets_test("opt-level-z-lto", "z", true),
                    secrets_test("opt-level-3-lto", "3", true),
                ]
                .into_iter()
                .collect();
            }
            Self::Miri => return miri::check(HOST).map(|()| Vec::new()),
            Self::Taint => {
                packages::ensure_programs(&[("valgrind", "valgrind")])?;
                hardening_test("taint", &["timing::taint"], seconds)
            }
            Self::Trace => hardening_test("trace", &["timing::trace"], seconds),
            Self::Asan => asan(),
            Self::Tsan => tsan(),
            Self::Fuzz => return fuzz::build(seconds),
            Self::Load => load(seconds),
        };
        Ok(vec![job?])
    }
}

/// Part of the test `hardening`, in a release build that tells valgrind about verdicts.
fn hardening_test(name: &'static str, filter: &[&str], seconds: u32) -> Result<Job> {
    let folder = paths::scratch("harden")?;
    let flags = [SOFT_FLAGS, &["--cfg", "kcrypt_valgrind"]].concat();
    let test = || {
        let test = cmd!(
            sh(),
            "cargo test --release -p kcrypt-tests --features constant-time --test hardening
                --target-dir {folder}"
        );
        test.envs(rustflags(&flags))
    };
    let mut job = counting_test(name, &test, filter)?;
    job.command.env("KCRYPT_SECONDS", seconds.to_string());
    Ok(job)
}

/// The search for secrets left behind. What the compiler spills depends on these settings.
fn secrets_test(name: &'static str, opt_level: &str, with_lto: bool) -> Result<Job> {
    let folder = paths::scratch("harden")?;
    let lto = [
        ("CARGO_PROFILE_RELEASE_LTO", "fat"),
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
    ];
    let test = || {
        cmd!(
            sh(),
            "cargo test --release -p kcrypt-tests --test hardening --target-dir {folder}"
        )
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", opt_level)
        .envs(if with_lto { &lto[..] } else { &[] }.iter().copied())
    };
    counting_test(name, &test, &["secrets::"])
}

fn counting_test(name: &'static str, test: &NewCommand<'_>, filter: &[&str]) -> Result<Job> {
    test().arg("--no-run").run()?;
    let command = test().args(["--", "--nocapture"]).args(filter);
    let counts = |output: &str| after(output, "counted: ").map(Into::into).collect();
    Ok(Job::new(name, command, counts))
}

fn asan() -> Result<Job> {
    let target = Target::prepare(HOST)?;
    sanitized("asan", &|| {
        target
            .cargo("test", &[SOFT_FLAGS, &["-Zsanitizer=address"]].concat())
            .args("-p kcrypt-tests --test contract --test registry".split(' '))
            .args(["-p", "kcrypt-core", "--test", "core"])
            // The registry's tests leak on purpose, to make `'static` descriptors.
            .env("ASAN_OPTIONS", "detect_leaks=0")
    })
}

fn tsan() -> Result<Job> {
    // It must see inside the standard library's locks and `Arc`, or it reports races in them.
    let target = Target::from_source(HOST)?;
    sanitized("tsan", &|| {
        target
            .cargo("test", &[SOFT_FLAGS, &["-Zsanitizer=thread"]].concat())
            .args(["-p", "kcrypt-legacy", "--test", "legacy"])
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
    })
}

fn sanitized(name: &'static str, tests: &NewCommand<'_>) -> Result<Job> {
    let folder = paths::scratch("harden")?;
    let env = [("RUSTC_BOOTSTRAP", "1"), ("KCRYPT_SWEEP", "short")];
    let test = || tests().arg("--target-dir").arg(&folder).envs(env);
    test().arg("--no-run").run()?;
    let counts = |output: &str| Vec::from_iter(Tests::count(output).map(|it| it.to_string()));
    Ok(Job::new(name, test(), counts))
}

fn load(seconds: u32) -> Result<Job> {
    cmd!(sh(), "cargo build --release -p netstack").run()?;
    let soak = cmd!(sh(), "cargo run --release -p netstack -- soak --seconds");
    let counts = |output: &str| {
        output
            .lines()
            .filter(|line| line.contains(" packets "))
            .map(Into::into)
            .collect()
    };
    Ok(Job::new("load", soak.arg(seconds.to_string()), counts))
}

/// The rest of each line that starts with `prefix`.
fn after<'a>(output: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    output
        .lines()
        .filter_map(move |line| line.strip_prefix(prefix))
}

impl Job {
    fn new(name: &'static str, command: Cmd<'_>, counts: fn(&str) -> Vec<String>) -> Self {
        Self {
            name,
            command: command.into(),
            counts,
        }
    }

    /// Runs it with its output in a log, and prints its counts.
    fn run(mut self) -> Result<()> {
        let (name, described) = (self.name, format!("{:?}", self.command));
        let path = paths::scratch("harden")?.join(format!("{name}.log"));
        let log = fs::File::create(&path)?;
        let status = self.command.stdout(log.try_clone()?).stderr(log).status();
        let status = status.with_context(|| format!("cannot start `{described}`"))?;
        let output = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let (lines, counts) = (Vec::from_iter(output.lines()), (self.counts)(&output));
        ensure!(
            status.success() && !counts.is_empty(),
            "{name} failed ({status}, {} counts): `{described}`\nThe end of {}:\n{}",
            counts.len(),
            path.display(),
            lines[lines.len().saturating_sub(60)..].join("\n"),
        );
        counts.iter().for_each(|count| println!("{name}: {count}"));
        Ok(())
    }
}
