//! Execution contexts, softirqs and the FPU section that guards SIMD.

#![no_std]
