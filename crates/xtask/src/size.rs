//! `cargo xtask size`: what each algorithm adds to a program, with and without tiers left out.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;
use xtask::command::{capture, rustflags, sh};
use xtask::{packages, paths};

const TARGET: &str = "x86_64-unknown-linux-gnu";
const PROGRAMS: [&str; 3] = ["gcm", "xts", "chacha20_poly1305"];
/// One tier's code for GCM's seal and open may take this much.
const GCM_TIER_LIMIT: usize = 16 * 1024;

/// A build's description, the tiers that it leaves out, and the KiB that GCM may add to it.
const BUILDS: [(&str, &[&str], usize); 3] = [
    ("every tier", &[], 170),
    ("all but `aes-generic`", &["aes-generic"], 128),
    (
        "only `aesni` and `ssse3`",
        &[
            "aes-generic",
            "vaes-avx512",
            "vaes-avx2",
            "aesni-avx",
            "avx512",
            "avx512vl",
            "avx2",
        ],
        70,
    ),
];

pub fn run() -> Result<()> {
    packages::ensure_programs(&[("size", "binutils"), ("nm", "binutils")])?;
    println!("| KiB added, with | GCM | XTS | ChaCha20-Poly1305 |\n|---|--:|--:|--:|");
    let scratch = paths::scratch("size")?;
    let folder = scratch.join(TARGET).join("release");
    for (description, left_out, gcm_limit) in BUILDS {
        let flags: Vec<_> = left_out
            .iter()
            .map(|tier| format!("--cfg=kcrypt_without=\"{tier}\""))
            .chain(["-Dwarnings".into()])
            .collect();
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        let build = cmd!(
            sh(),
            "cargo build --release -p size-probe --target {TARGET}"
        );
        capture(
            build
                .arg("--target-dir")
                .arg(&scratch)
                .envs(rustflags(&flags)),
        )?;

        let base = loaded_bytes(&folder.join("nothing"))?;
        let mut added = Vec::new();
        for program in PROGRAMS.map(|name| folder.join(name)) {
            check_tiers(&program, left_out)?;
            added.push((loaded_bytes(&program)? - base).div_ceil(1024));
        }
        println!(
            "| {description} | {} | {} | {} |",
            added[0], added[1], added[2]
        );
        ensure!(added[0] <= gcm_limit, "GCM has grown past {gcm_limit} KiB");
        check_gcm_tiers(&folder.join("gcm"))?;
    }
    Ok(())
}

/// Code, constants and initialised data.
fn loaded_bytes(program: &Path) -> Result<usize> {
    let table = capture(cmd!(sh(), "size {program}"))?;
    let sizes = table.lines().nth(1).context("`size` printed no row")?;
    let sizes = sizes.split_whitespace().take(2).map(str::parse::<usize>);
    Ok(sizes.sum::<Result<_, _>>()?)
}

/// Each function's size and name.
fn functions(program: &Path) -> Result<Vec<(usize, String)>> {
    let listing = capture(cmd!(sh(), "nm --demangle --size-sort --radix=d {program}"))?;
    let function = |line: &str| {
        let (size, name) = line.split_once(' ')?;
        Some((size.parse().ok()?, name.to_owned()))
    };
    Ok(listing.lines().filter_map(function).collect())
}

/// The program must work, and have neither a driver nor the code of a tier that is left out.
fn check_tiers(program: &Path, left_out: &[&str]) -> Result<()> {
    let (drivers, functions) = (capture(cmd!(sh(), "{program}"))?, functions(program)?);
    for tier in left_out {
        let module = match *tier {
            "aes-generic" => "::generic::aes::".into(),
            _ => format!("::{}::", tier.replace('-', "_")),
        };
        let code = functions.iter().find(|(_, name)| name.contains(&module));
        let driver = drivers
            .lines()
            .find(|name| name.ends_with(&format!("-{tier}")));
        ensure!(
            code.is_none() && driver.is_none(),
            "`{tier}` is still there: {code:?} {driver:?}"
        );
    }
    Ok(())
}

fn check_gcm_tiers(program: &Path) -> Result<()> {
    let mut functions = functions(program)?;
    functions.retain(|(_, name)| name.contains("::x86_64::gcm::") && name.ends_with("::crypt"));
    let (size, name) = functions.last().context("GCM's assembly was not found")?;
    ensure!(*size <= GCM_TIER_LIMIT, "{name} has {size} bytes");
    Ok(())
}
