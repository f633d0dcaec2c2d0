//! Links the kernel at a fixed address, so that it needs no loader to relocate it.

fn main() {
    let folder = env!("CARGO_MANIFEST_DIR");
    let arch = std::env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets it");
    let script = format!("{folder}/src/machine/{arch}/link.ld");
    println!("cargo::rustc-link-arg=--script={script}");
    println!("cargo::rustc-link-arg=--no-pie");
    println!("cargo::rerun-if-changed={script}");
}
