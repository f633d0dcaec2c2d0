//! Execution contexts, softirqs and the FPU section that guards SIMD.

#![no_std]

#[cfg(not(any(target_os = "none", target_os = "uefi")))]
extern crate std;

pub mod cpu;
pub mod fpu;
