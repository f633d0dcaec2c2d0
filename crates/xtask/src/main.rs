//! `cargo xtask`: the checks that need more than cargo.
//!
//! Each task sets up what it needs or names the missing package, and fails rather than skips.

mod api;
mod bench;
mod compilers;
mod cpus;
mod harden;
mod interop;
mod kernel;
mod linux;
mod size;

use clap::Parser;

/// Checks of kcrypt that need other targets, emulators or outside peers.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare the libraries' public API with its committed listing
    Api(api::Args),
    /// Time kcrypt beside its peers, and the section policies beside each other
    Bench(bench::Args),
    /// Build the libraries with the oldest compilers that they promise
    Compilers,
    /// Run the drivers on emulated x86, Arm and PowerPC CPUs, and build for Windows and macOS
    Cpus(cpus::Args),
    /// Check memory safety, constant time and key wiping; fuzz; and run netstack under load
    Harden(harden::Args),
    /// Check kcrypt against outside programs: Linux's IPsec, qemu-img, OpenSSL and cargo
    Interop(interop::Args),
    /// Boot the example kernel in QEMU and Bochs, and check what it reports
    Kernel(kernel::Args),
    /// Load kcrypt as a module into Debian's Linux, in QEMU, and run IPsec and dm-crypt on it
    Linux(linux::Args),
    /// Measure what each algorithm adds to a program, and check that tiers can be left out
    Size,
}

fn main() -> std::process::ExitCode {
    let result = match Task::parse() {
        Task::Api(args) => api::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Compilers => compilers::run(),
        Task::Cpus(args) => cpus::run(&args),
        Task::Harden(args) => harden::run(&args),
        Task::Interop(args) => interop::run(&args),
        Task::Kernel(args) => kernel::run(&args),
        Task::Linux(args) => linux::run(&args),
        Task::Size => size::run(),
    };
    match result {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        }
    }
}
