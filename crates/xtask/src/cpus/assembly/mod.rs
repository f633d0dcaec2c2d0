//! The libraries' assembly, in each object format of each architecture.
//!
//! These are builds, since a check would assemble nothing. Linking would need each system's SDK.

mod flow;
mod image;
mod immediates;
mod listing;
mod machine;
mod names;
mod source;
mod unwind_data;

use anyhow::{Context, Result, ensure};
use object::Architecture;
use xtask::command::capture;
use xtask::target::Target;

use self::image::Image;
use self::source::Source;
use self::unwind_data::UnwindData;
use super::cross;

/// Only with debug assertions does kcrypt compile its registry, which is most of its code.
const WITHOUT_REGISTRY: &str = "--config=profile.dev.package.kcrypt.debug-assertions=false";

const HOST: &str = "x86_64-unknown-linux-gnu";
const BARE_ARM: &str = "aarch64-unknown-none-softfloat";

/// ELF on both architectures, and each other format on its usual one. The first needs `-Zbuild-std`,
/// and each change to or from that rebuilds the host's procedural macros.
const SHORT: [&str; 4] = [
    "aarch64-apple-darwin",
    HOST,
    BARE_ARM,
    "x86_64-pc-windows-msvc",
];
const OTHERS: [&str; 5] = [
    "x86_64-apple-darwin",
    "aarch64-unknown-uefi",
    "aarch64-pc-windows-msvc",
    "x86_64-unknown-none",
    "x86_64-unknown-uefi",
];

pub fn check(short: bool) -> Result<()> {
    let drivers = xtask::paths::root().join("crates/kcrypt/src/drivers/x86_64");
    let files = immediates::check(&drivers)?;
    println!("none of the {files} x86 assembly files has an immediate that macOS would misread");
    for triple in SHORT.iter().chain(OTHERS.iter().filter(|_| !short)) {
        let report = check_target(triple).with_context(|| format!("the assembly for {triple}"))?;
        println!("{triple}: {report}");
    }
    run_downstream_program()
}

fn check_target(triple: &str) -> Result<String> {
    // The registry has no naked function of its own, and the probe compiles it for these two.
    let cargo_args = matches!(triple, HOST | BARE_ARM).then_some(WITHOUT_REGISTRY);
    let source = Source::of_libraries(&Target::prepare(triple)?, cargo_args.as_slice())?;
    let object = names::assemble_among_neighbours(&source)?;
    let image = Image::load(&object)?;
    check_landing_pads(&image)?;
    let unwind_data = UnwindData::of(&image)?;
    let instructions = match image.architecture {
        Architecture::X86_64 => flow::check_unwinding(&image, &unwind_data)?,
        _ => check_leaves(&image, &unwind_data)?,
    };
    Ok(format!(
        "builds, and leaks no name; {} landing pads; {instructions} instructions unwind",
        image.functions.len()
    ))
}

fn check_landing_pads(image: &Image<'_>) -> Result<()> {
    const ENDBR64: u32 = 0xfa1e_0ff3;
    const BTI_C: u32 = 0xd503_245f;
    let pad = match image.architecture {
        Architecture::X86_64 => ENDBR64,
        _ => BTI_C,
    };
    for function in &image.functions {
        let first = image.word(function.code.start);
        ensure!(first == pad, "{} has no landing pad", function.name);
    }
    Ok(())
}

/// AArch64's functions have no frames, so an entry that covers one is all that it needs.
fn check_leaves(image: &Image<'_>, unwind_data: &UnwindData<'_>) -> Result<usize> {
    let mut instructions = 0;
    for function in &image.functions {
        let covered = unwind_data.entry_at(function.code.start) == Some(&function.code);
        ensure!(covered, "{} has no unwind entry", function.name);
        instructions += function.code.clone().step_by(4).count();
    }
    Ok(instructions)
}

fn run_downstream_program() -> Result<()> {
    let run = cross::cargo(&Target::prepare(HOST)?, "run", false).arg(WITHOUT_REGISTRY);
    let run = run.args(["--package", "cpu-probe", "--example", "same_names"]);
    print!("{}", capture(run.env("CARGO_PROFILE_DEV_LTO", "fat"))?);
    Ok(())
}
