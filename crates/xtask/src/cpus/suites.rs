//! Building the probe and the test suites for a Linux target, and running them under QEMU.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, cmd};
use xtask::cargo::Tests;
use xtask::command::{capture, sh, workspace_cargo};
use xtask::target::Target;
use xtask::{packages, paths};

use super::cross;
use super::model::Model;

#[derive(Clone, Copy)]
pub enum Linux {
    Host,
    Arm,
    PowerPc,
}

impl Linux {
    fn emulator(self) -> &'static str {
        match self {
            Self::Host => "qemu-x86_64",
            Self::Arm => "qemu-aarch64",
            Self::PowerPc => "qemu-ppc",
        }
    }

    /// The architecture's names in a target triple and in Debian.
    fn foreign(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Host => None,
            Self::Arm => Some(("aarch64", "arm64")),
            Self::PowerPc => Some(("powerpc", "powerpc")),
        }
    }
}

/// What a build holds. Each has those before it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Programs {
    Probe,
    Suites,
    /// The `kcrypt` command, for vectors.
    Command,
}

pub struct Build {
    linux: Linux,
    /// The target and its GNU name, unless it is the host.
    cross: Option<(Target, String)>,
    programs: Programs,
    binaries: PathBuf,
}

impl Build {
    pub fn new(linux: Linux, programs: Programs) -> Result<Self> {
        let (cross, binaries) = match linux.foreign() {
            None => (None, paths::target().join("debug")),
            Some((arch, debian)) => {
                let gnu = format!("{arch}-linux-gnu");
                packages::ensure_programs(&[
                    (&format!("{gnu}-gcc"), &format!("gcc-{gnu}")),
                    (
                        &format!("/usr/{gnu}/lib/crt1.o"),
                        &format!("libc6-dev-{debian}-cross"),
                    ),
                ])?;
                let target = Target::prepare(&format!("{arch}-unknown-linux-gnu"))?;
                let binaries = cross::products(&target);
                (Some((target, gnu)), binaries)
            }
        };
        let build = Self {
            linux,
            cross,
            programs,
            binaries,
        };
        let mut cargo = build.cargo("build").arg("--bin=cpu-probe");
        if programs >= Programs::Suites {
            // In the same run, or the tests' dependencies would change features and be built twice.
            cargo = cargo.args(["--test", "contract", "--test", "backtraces"]);
        }
        capture(cargo.args((programs == Programs::Command).then_some("--bin=kcrypt")))?;
        Ok(build)
    }

    pub fn probe(&self) -> PathBuf {
        self.binaries.join("cpu-probe")
    }

    pub fn run_probe(&self, model: &Model) -> Result<()> {
        let report = capture(self.emulate(model, &self.probe()))?;
        println!("{}: {}", model.cpu, model.check_report(&report)?);
        Ok(())
    }

    /// It runs on every available driver, and the probe has shown which those are.
    pub fn run_contract(&self, model: &Model, short: bool) -> Result<()> {
        let sweep = if short { "short" } else { "full" };
        let test = self.cargo("test").args(["--test", "contract"]);
        let passed = self.run_tests(model, test.env("KCRYPT_SWEEP", sweep))?;
        println!(
            "{}: {passed} tests of the contract suite pass, {sweep} sweep",
            model.cpu
        );
        Ok(())
    }

    pub fn run_backtraces(&self, model: &Model) -> Result<()> {
        self.run_tests(model, self.cargo("test").args(["--test", "backtraces"]))?;
        println!(
            "{}: a profiler's stack walks get out of the drivers",
            model.cpu
        );
        Ok(())
    }

    pub fn run_section_tests(&self, model: &Model) -> Result<()> {
        let core = ["--package", "kcrypt-core", "--lib", "--tests"];
        let passed = self.run_tests(model, self.bare_cargo("test").args(core))?;
        println!("{}: {passed} tests of kcrypt-core pass", model.cpu);
        Ok(())
    }

    pub fn run_vectors(&self, model: &Model, vectors: &[PathBuf]) -> Result<()> {
        let kcrypt = self.emulate(model, &self.binaries.join("kcrypt"));
        let output = capture(kcrypt.arg("vectors").args(vectors))?;
        let drivers = output
            .lines()
            .find_map(|line| line.strip_prefix("drivers: "));
        model.check_all_ran(drivers.context("`kcrypt vectors` named no drivers")?)?;
        println!(
            "{}: vectors: {}",
            model.cpu,
            output.lines().last().unwrap_or_default()
        );
        Ok(())
    }

    /// Always names the same packages, so that their dependencies are built with one set of features.
    fn cargo(&self, subcommand: &str) -> Cmd<'static> {
        if self.cross.is_none() {
            return workspace_cargo(subcommand);
        }
        let packages: &[_] = match self.programs {
            Programs::Probe => &["cpu-probe"],
            Programs::Suites => &["cpu-probe", "kcrypt-tests"],
            Programs::Command => &["cpu-probe", "kcrypt-tests", "kcrypt-cli"],
        };
        let packages = packages.iter().flat_map(|name| ["--package", name]);
        self.bare_cargo(subcommand).args(packages)
    }

    fn bare_cargo(&self, subcommand: &str) -> Cmd<'static> {
        let Some((target, gnu)) = &self.cross else {
            return cmd!(sh(), "cargo {subcommand}");
        };
        let linker = format!("target.{}.linker='{gnu}-gcc'", target.triple());
        // The probe alone does too little to repay optimisation.
        let optimised = self.programs > Programs::Probe;
        cross::cargo(target, subcommand, optimised).args(["--config", &linker])
    }

    fn emulate(&self, model: &Model, program: &Path) -> Cmd<'static> {
        self.with_qemu_env(model, sh().cmd(self.linux.emulator()).arg(program))
    }

    fn with_qemu_env<'a>(&self, model: &Model, command: Cmd<'a>) -> Cmd<'a> {
        let prefix = self.cross.as_ref().map(|(_, gnu)| format!("/usr/{gnu}"));
        let prefix = prefix.map(|prefix| ("QEMU_LD_PREFIX", prefix));
        command.env("QEMU_CPU", model.cpu).envs(prefix)
    }

    fn run_tests(&self, model: &Model, test: Cmd<'_>) -> Result<usize> {
        let runner = format!("target.'cfg(all())'.runner='{}'", self.linux.emulator());
        let test = self.with_qemu_env(model, test).args(["--config", &runner]);
        Ok(Tests::run(test).context(model.cpu)?.passed)
    }
}
