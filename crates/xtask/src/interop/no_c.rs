//! rustls with no C: kcrypt over graviola, against OpenSSL.

use anyhow::Result;
use xtask::cargo::{self, Dependencies, Tests};
use xtask::packages;

use super::tls;

const PROGRAM: &str = "interop/no-c";

/// The crates that compile C, or find a library of it, for others; and rustls's usual providers.
const C: [&str; 7] = [
    "cc",
    "cmake",
    "pkg-config",
    "vcpkg",
    "ring",
    "aws-lc-rs",
    "aws-lc-sys",
];

pub fn run(short: bool) -> Result<()> {
    packages::ensure_programs(&[("openssl", "openssl")])?;
    tls::print_switch(["interop/no-c/Cargo.toml", "interop/no-c/src/main.rs"])?;

    Dependencies::of(PROGRAM, &["--edges", "normal,build", "--target", "all"])?.refuse(&C)?;
    println!("it depends on none of {}", C.join(", "));

    // rustc still links through `cc`, but no build script can compile with it.
    let cargo = |verb| cargo::command(PROGRAM, verb).envs([("CC", "false"), ("CXX", "false")]);
    let mut tests = cargo("test");
    if !graviola_runs_here() {
        println!("graviola refuses this CPU, so the tests run in QEMU and nothing is timed");
        packages::ensure_qemu_user()?;
        tests = tests.args([
            "--config",
            "target.'cfg(all())'.runner='qemu-x86_64 -cpu max'",
        ]);
    }
    let tests = Tests::run(tests)?;
    println!("built with CC=false, every suite against OpenSSL: {tests}");
    if !short && graviola_runs_here() {
        cargo("run").arg("--release").quiet().run()?;
    }
    Ok(())
}

fn graviola_runs_here() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::is_x86_feature_detected as has;
            has!("aes") && has!("pclmulqdq") && has!("avx2") && has!("bmi1")
                && has!("bmi2") && has!("adx")
        }
        // xtask's checks need an x86-64 host, so there is no other emulator to choose.
        _ => true,
    }
}
