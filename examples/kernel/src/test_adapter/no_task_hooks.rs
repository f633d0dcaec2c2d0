//! A half-written adapter. Do not copy it.
//!
//! It is a `CoreContexts` in a kernel that keeps tasks' registers itself, and never calls
//! `task::switch_to`. kcrypt would not know to save them, so it must refuse.

#![no_std]
#![no_main]

mod plain_contexts;

use kcrypt_core::cpu::{self, NotReady};
use kcrypt_core::fpu::Policy;
use kernel::hooks::Hooks;

use plain_contexts::Kernel;

impl Hooks for Kernel {
    unsafe fn start_cpu(&self, policy: Policy) -> Result<(), NotReady> {
        // SAFETY: the caller is this CPU's first thread, with interrupts off.
        unsafe {
            cpu::enable_simd()?;
            cpu::bring_online(policy);
        }
        Ok(())
    }
}

kernel::bind_hooks!(Kernel);
