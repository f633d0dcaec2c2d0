//! The system's own unwinder gets from inside the assembly back to its caller.
//!
//! `cargo xtask cpus systems` checks the paths that these tests miss, and the other formats.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod every_instruction;
mod functions;
mod sampled;
mod unwinder;
