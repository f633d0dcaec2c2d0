//! Execution contexts, softirqs and the FPU section that guards SIMD.
//!
//! A kernel does not save vector registers when an interrupt arrives, so SIMD code runs inside a
//! *section*. By default a section holds softirqs back. They run as it ends, and can always use
//! SIMD themselves:
//!
//! ```
//! use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
//! use kcrypt_core::{fpu, softirq::{self, Handler, Vector}};
//!
//! const RECEIVE: Vector = Vector::new(0);
//! let had_simd = AtomicBool::new(false);
//! let receive = || had_simd.store(fpu::simd_usable(), Relaxed);
//!
//! softirq::with_handler(RECEIVE, Handler::new(&receive), || {
//!     fpu::with_section(|_section| {
//!         softirq::raise(RECEIVE);
//!         assert!(!had_simd.load(Relaxed)); // held back
//!     })
//!     .unwrap();
//!     assert!(had_simd.load(Relaxed));
//! })?;
//! # Ok::<(), softirq::RegisterError>(())
//! ```
//!
//! Under an operating system a thread is a CPU, and nothing needs setting up. On bare metal
//! (`target_os` `none` or `uefi`) the kernel binds an [`adapter`].

#![no_std]

#[cfg(any(unix, test))]
extern crate std;

// In layers, lowest first: a module imports only from the groups above it here.
mod guard;

mod arch;

mod percpu;

pub mod platform;

pub mod adapter;
pub mod context;
pub mod counters;
pub mod cpu;

pub mod softirq;

pub mod fpu;

#[cfg(unix)]
pub mod signal;
pub mod task;

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod wipe_tests;
