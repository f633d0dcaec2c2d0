//! `cargo xtask kernel`: builds kcrypt for bare metal, boots the example kernel, and judges it.

mod emulator;
mod image;
#[path = "../../../../examples/kernel/src/pattern.rs"]
mod pattern;
mod replay;
mod report;
mod stack;
mod steps;
mod stress;
mod sweep;

use anyhow::Result;
use clap::ValueEnum;
use xtask::command::{capture, step};
use xtask::paths;
use xtask::target::Target;

use emulator::Emulator;
use image::{Image, Profile};
use stress::POLICIES;
pub use sweep::avx512_sweep;

const UEFI: &str = "x86_64-unknown-uefi";
/// Only these drivers touch zmm16 to zmm31 and the masks.
const ZMM_TIER: &str = "vaes-avx512";
const QEMU: Emulator = Emulator::Qemu("max");
const EMULATORS: [Emulator; 2] = [QEMU, Emulator::Bochs];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Run fewer combinations of adapter, policy and driver
    #[arg(long)]
    short: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// The libraries build for bare metal with no flags, and link for UEFI
    Build,
    /// The kernel with each adapter, and the UEFI program, pass clippy
    Lint,
    /// Each policy keeps registers and ciphertexts intact under interrupts
    Policies,
    /// So do the other two adapters
    Adapters,
    /// Without the section's protection, the same run reports corruption
    Unprotected,
    /// Saves, reloads and signal frames are counted exactly
    Counters,
    /// Softirqs stop at the pass limit, at the time limit and for a waiting task
    Budget,
    /// Calls before the FPU is ready, with CR0.TS set, and offline
    BringUp,
    /// A CPU without AES-NI, with and without `soft-fallback`
    Fallback,
    /// Every call stays within its bound on stack
    Stack,
}

pub fn run(args: &Args) -> Result<()> {
    EMULATORS.into_iter().try_for_each(Emulator::install)?;
    let _images = image::lock()?;
    let parts = if args.parts.is_empty() {
        Part::value_variants()
    } else {
        &args.parts
    };
    for &part in parts {
        let help = part
            .to_possible_value()
            .and_then(|value| value.get_help().cloned());
        step(&help.unwrap_or_default().to_string());
        check(part, args.short)?;
    }
    println!("\nall kernel checks passed");
    Ok(())
}

fn first_if<T>(short: bool, all: &[T]) -> &[T] {
    if short { &all[..1] } else { all }
}

fn check(part: Part, short: bool) -> Result<()> {
    let release = |features| Image::build(Profile::Release, features);
    match part {
        Part::Build => check_builds()?,
        Part::Lint => lint()?,
        Part::Policies => {
            let image = release(&[])?;
            for policy in POLICIES {
                stress::check(QEMU, &image, policy, "")?;
                stress::check(Emulator::Bochs, &image, policy, "")?;
                if !short || policy == "save-on-stack" {
                    stress::check(Emulator::Bochs, &image, policy, ZMM_TIER)?;
                }
            }
        }
        Part::Adapters => {
            let (delegating, minimal) = (release(&["delegating"])?, release(&["minimal"])?);
            let machines = [(Emulator::Bochs, ZMM_TIER), (QEMU, "")];
            for &(emulator, tier) in first_if(short, &machines) {
                for policy in first_if(short, &POLICIES) {
                    stress::check(emulator, &delegating, policy, tier)?;
                }
                stress::check(emulator, &minimal, "save-on-stack", tier)?;
            }
        }
        Part::Unprotected => {
            let image = release(&["unprotected"])?;
            for emulator in EMULATORS {
                stress::check_unprotected(emulator, &image)?;
            }
        }
        Part::Counters => {
            steps::check_counters(QEMU, &Image::build(Profile::Debug, &[])?)?;
            steps::check_counters(Emulator::Bochs, &release(&[])?)?;
        }
        Part::Budget => steps::check_budget(QEMU, &release(&[])?)?,
        Part::BringUp => {
            let image = release(&[])?;
            for emulator in EMULATORS {
                steps::check_bring_up(emulator, &image, "mask-softirqs")?;
                steps::check_bring_up(emulator, &image, "save-on-stack")?;
            }
        }
        Part::Fallback => steps::check_without_aes(&release(&[])?)?,
        Part::Stack => {
            let image = release(&["survey"])?;
            for policy in POLICIES {
                stack::check(&image, policy)?;
            }
        }
    }
    Ok(())
}

fn check_builds() -> Result<()> {
    let bare = Target::prepare(image::TARGET)?;
    for profile in [Profile::Debug, Profile::Release] {
        let cargo = bare.cargo("build", &[]).args(profile.args());
        let cargo = cargo.args(["-p", "kcrypt-core", "-p", "kcrypt", "--target-dir"]);
        capture(cargo.arg(paths::scratch("kernel/plain")?))?;
        let (cargo, _) = image::cargo(UEFI, "build", &[])?;
        capture(cargo.args(["-p", "uefi-self-test"]).args(profile.args()))?;
        println!(
            "{}: built for {}, linked for {UEFI}",
            profile.folder(),
            image::TARGET
        );
    }
    Ok(())
}

fn lint() -> Result<()> {
    let clippy = |target, features, package| {
        let (cargo, _) = image::cargo(target, "clippy", features)?;
        let cargo = cargo.args(["--quiet", "-p", package, "--", "-D", "warnings"]);
        anyhow::Ok(cargo.run()?)
    };
    let feature_sets: [&[&str]; 4] = [&["survey"], &["delegating"], &["minimal"], &["unprotected"]];
    for features in feature_sets {
        clippy(image::TARGET, features, "kernel")?;
    }
    clippy(UEFI, &[], "uefi-self-test")
}
