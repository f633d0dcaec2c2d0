//! Links the kernel at a fixed address, so that it needs no loader to relocate it.

fn main() {
    let folder = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-arg=--script={folder}/link.ld");
    println!("cargo::rustc-link-arg=--no-pie");
    println!("cargo::rerun-if-changed=link.ld");
}
