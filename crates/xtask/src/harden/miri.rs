//! Miri runs no assembly, so a build for it must hold none. This needs no Miri, only its `cfg`.

use std::fs;

use anyhow::{Result, ensure};
use xshell::cmd;
use xtask::command::{rustflags, sh};
use xtask::paths;

pub fn check(host: &str) -> Result<()> {
    // Dead code too, or inline functions would be missing from the IR.
    let flags = [
        "--cfg",
        "miri",
        "--emit=llvm-ir",
        "-Clink-dead-code",
        "-Ccodegen-units=1",
    ];
    let folder = paths::scratch("harden")?.join("miri");
    let deps = folder.join(host).join("debug/deps");
    // An earlier version's IR would stay beside the new.
    if deps.exists() {
        fs::remove_dir_all(folder.join(host))?;
    }
    let build = cmd!(
        sh(),
        "cargo build -p kcrypt --all-features --target {host} --target-dir {folder}"
    );
    build
        .envs(rustflags(&flags))
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .arg("--config=profile.dev.package.kcrypt.opt-level=0")
        .env("CARGO_INCREMENTAL", "0")
        .run()?;

    let (mut libraries, mut functions) = (0, 0);
    for entry in fs::read_dir(deps)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("kcrypt") && name.ends_with(".ll") {
            let code = fs::read_to_string(&path)?;
            let found = code.lines().find(|line| is_assembly(line));
            ensure!(
                found.is_none(),
                "{name} has assembly under Miri: {}",
                found.unwrap_or_default()
            );
            functions += code
                .lines()
                .filter(|line| line.starts_with("define "))
                .count();
            libraries += 1;
        }
    }
    ensure!(
        libraries == 2,
        "found the IR of {libraries} libraries, not of both"
    );
    println!("miri: no assembly in {functions} functions");
    Ok(())
}

/// `black_box` compiles to an empty block with one operand, but to Miri it is an intrinsic.
fn is_assembly(line: &str) -> bool {
    let is_black_box = line.contains(r#" asm sideeffect "", "r,~{memory}""#);
    line.starts_with("module asm ")
        || (line.contains(" asm ") && line.contains("call ") && !is_black_box)
}
