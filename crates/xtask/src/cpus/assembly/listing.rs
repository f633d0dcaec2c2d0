//! The x86-64 code of an image, as `objdump` reads it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use xshell::cmd;
use xtask::command::sh;
use xtask::{packages, paths};

use super::image::Image;

pub struct Instruction {
    pub mnemonic: String,
    /// In AT&T's order, destination last.
    pub operands: String,
}

impl Instruction {
    /// Where a direct jump or call goes.
    pub fn target(&self) -> Option<u64> {
        u64::from_str_radix(self.operands.strip_prefix("0x")?, 16).ok()
    }
}

/// Each instruction, by its address.
pub fn disassemble(image: &Image<'_>) -> Result<BTreeMap<u64, Instruction>> {
    packages::ensure_programs(&[("objdump", "binutils")])?;
    // With NOPs in between, so that no other data runs on into a function.
    let mut code = Vec::new();
    for function in &image.functions {
        code.resize(function.code.start as usize, 0x90);
        code.extend(image.bytes(function.code.clone()));
    }
    let file = paths::scratch("assembly")?.join("code");
    fs::write(&file, code)?;
    let objdump = cmd!(
        sh(),
        "objdump --disassemble-all --no-show-raw-insn --target=binary --architecture=i386:x86-64
            {file}"
    );
    Ok(objdump.read()?.lines().filter_map(parse).collect())
}

fn parse(line: &str) -> Option<(u64, Instruction)> {
    let (address, text) = line.trim_start().split_once(":\t")?;
    let mut words = text.split_whitespace();
    let instruction = Instruction {
        mnemonic: words.next()?.into(),
        operands: words.next().unwrap_or_default().into(),
    };
    Some((u64::from_str_radix(address, 16).ok()?, instruction))
}
