//! The one tier that no emulator can run without a higher one.
//!
//! QEMU has no VPCLMULQDQ, and every Bochs model that has it also has AVX-512. So the AVX2 drivers
//! are disassembled instead: an AVX-512 instruction would fault on Zen 3 or Alder Lake.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;
use xtask::command::sh;
use xtask::packages;

/// An EVEX prefix, or a mask register, whose own instructions have a VEX one.
fn needs_avx512(line: &str) -> bool {
    let code = line.split('\t').nth(1).unwrap_or_default();
    code.starts_with("62 ") || line.contains("%k")
}

pub fn check(program: &Path) -> Result<()> {
    packages::ensure_programs(&[("objdump", "binutils")])?;
    let listing = cmd!(sh(), "objdump --disassemble --demangle --wide {program}").read()?;
    let (mut below, mut found_evex) = (0, false);
    for function in listing.split("\n\n") {
        let name = function.lines().next().unwrap_or_default();
        if !name.contains("kcrypt::drivers::") {
            continue;
        }
        let evex = function.lines().find(|line| needs_avx512(line));
        if name.to_lowercase().contains("avx2") {
            ensure!(
                evex.is_none(),
                "{name} uses AVX-512: {}",
                evex.unwrap_or_default()
            );
            below += usize::from(function.contains("%ymm"));
        }
        found_evex |= evex.is_some();
    }
    ensure!(
        below > 0 && found_evex,
        "the disassembly of {} was not understood",
        program.display()
    );
    println!("none of the {below} AVX2 functions has an AVX-512 encoding");
    Ok(())
}
