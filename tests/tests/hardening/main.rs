//! The evidence for `docs/security.md`. Each check watches every algorithm, on every driver,
//! through every call, and first shows that it catches a planted fault.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod memory;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod probe;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod registers;
mod sample;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod secrets;
#[cfg(all(feature = "constant-time", target_arch = "x86_64"))]
mod timing;

use kcrypt::Driver;
use kcrypt_tests::catalogue::Algorithm;
use kcrypt_tests::guarded::Side;
use kcrypt_tests::harness::Case;
use kcrypt_tests::inputs::{Rng, sweep};

/// The drivers in assembly that run on this CPU.
fn assembly_drivers(algorithm: &Algorithm) -> impl Iterator<Item = &'static Driver> + use<> {
    algorithm
        .available()
        .filter(|driver| !driver.name().ends_with("generic"))
}

/// A case that the same lengths always give again.
fn case(algorithm: Algorithm, len: usize, aad_len: usize) -> Case {
    let mut public = Rng::with_seed((len << 16 ^ aad_len) as u64);
    let mut secret = public.fork();
    Case::random(algorithm, len, aad_len, &mut public, &mut secret)
}

/// Lengths of text and AAD that between them take each way out of each driver.
fn each_path() -> impl Iterator<Item = (usize, usize)> {
    let short = (0..=80).step_by(sweep(5, 1));
    let blocks = (96..=1200)
        .step_by(sweep(112, 16))
        .flat_map(|len| [len, len + 7]);
    let lengths = short
        .chain(blocks)
        .chain([1536, 2048, 2100, 4096, 8192, 16_384 + 33]);
    lengths.zip([0, 13, 8, 16, 70, 12, 300].into_iter().cycle())
}

/// Where the guard page goes for this length. Some lanes take no text that ends a page.
fn side_for(len: usize) -> Side {
    if len.is_multiple_of(2) {
        Side::Start
    } else {
        Side::End
    }
}

/// Prints a figure for `cargo xtask harden` to pass on.
fn report(figures: std::fmt::Arguments<'_>) {
    println!("\ncounted: {figures}");
}
