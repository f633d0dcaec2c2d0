//! quinn over rustls on kcrypt: against quinn on ring, and in quinn-proto's own tests.

use anyhow::Result;
use xtask::cargo::{self, Tests};
use xtask::paths;
use xtask::port::{self, Port};

use super::tls;

const MANIFEST: &str = "Cargo.toml";

/// A user needs no such edit, but its tests name their provider themselves.
#[rustfmt::skip]
const PROTO: Port = Port {
    name: "quinn-proto",
    version: "0.11.19",
    trims: &[
        (MANIFEST, "[dev-dependencies.wasm-bindgen-test]…\n\n", ""),
        (MANIFEST, "[target.'cfg(all(target_family = \"wasm\"…\n\n", ""),
    ],
    edits: &[
        (MANIFEST, "[dependencies.lru-slab]", "[dependencies.kcrypt-rustls]\nworkspace = true\n\n[dependencies.lru-slab]"),
        ("src/crypto/rustls.rs", "Arc::new(provider)", "Arc::new(kcrypt_rustls::accelerate(provider))"),
        ("src/packet.rs", "default_provider()", "kcrypt_rustls::accelerate(default_provider())"),
        ("src/tests/mod.rs", "default_provider()", "kcrypt_rustls::accelerate(default_provider())"),
    ],
    replaced: &[],
};

pub fn run(short: bool) -> Result<()> {
    tls::ensure_programs()?;
    tls::print_switch(["interop/Cargo.toml", "interop/examples/quinn/main.rs"])?;
    let cargo = |verb| cargo::command("interop", verb).args(["--example", "quinn"]);
    let tests = Tests::run(cargo("test"))?;
    println!("every suite against quinn on ring, with a Retry and key updates: {tests}");
    if short {
        return Ok(());
    }

    let workspace = &paths::root().join("interop/quinn-proto");
    PROTO.write(workspace)?;
    // With this set, they copy their packets to sockets on loopback.
    let tests = port::cargo(workspace, "test").env_remove("SSLKEYLOGFILE");
    println!(
        "quinn-proto: its own tests: {}",
        Tests::run(tests.arg("--lib"))?
    );

    Ok(cargo("run").arg("--release").quiet().run()?)
}
