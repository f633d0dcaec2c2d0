//! The runs that the command line can ask for.

mod bring_up;
mod budget;
mod steps;
pub mod stress;
#[cfg(all(feature = "survey", target_arch = "x86_64"))]
mod survey;
#[cfg(target_arch = "x86_64")]
mod unlike_cpus;

use kcrypt::Error;
use kcrypt_core::{cpu::NotReady, fpu::Policy};
use spin::Once;

use crate::hooks::hooks;
use crate::machine::registers;
use crate::{report, work};

static POLICY: Once<Policy> = Once::new();

pub fn run(scenario: &str, policy: Policy, tier: Option<&str>) -> Result<(), Error> {
    POLICY.call_once(|| policy);
    match scenario {
        "bring-up" => bring_up::too_early(),
        #[cfg(target_arch = "x86_64")]
        "hidden-avx" => crate::leaves::hide_on_this_cpu(crate::leaves::AVX),
        _ => {}
    }
    start_cpu().expect("the first CPU has SIMD");
    registers::measure();
    report!("policy={}", kcrypt_core::fpu::policy());
    report!("register-bytes={}", registers::width());
    if scenario == "first-request" {
        steps::first_request();
        return Ok(());
    }
    work::init(tier)?;
    match scenario {
        "bring-up" => bring_up::run(),
        "resume-under-trap" => bring_up::resume_under_trap(),
        "budget" => budget::run(),
        #[cfg(target_arch = "x86_64")]
        "fewer-features" => unlike_cpus::fewer_features(),
        #[cfg(target_arch = "x86_64")]
        "hidden-avx" => unlike_cpus::work_and_report(),
        #[cfg(target_arch = "x86_64")]
        "smaller-xcr0" => unlike_cpus::smaller_xcr0(),
        #[cfg(all(feature = "survey", target_arch = "x86_64"))]
        "nmi-hashes" => survey::nmi::run()?,
        #[cfg(all(feature = "survey", target_arch = "x86_64"))]
        "stack" => survey::stack::run()?,
        #[cfg(all(feature = "survey", target_arch = "x86_64"))]
        "sweep" | "short-sweep" => survey::sweep::run(scenario != "sweep")?,
        "migrate" => steps::migrate(),
        "steps" => steps::run(),
        "stress" => stress::run(),
        "stress-two-cpus" => stress::run_on_two_cpus(),
        _ => panic!("there is no scenario called {scenario}"),
    }
    Ok(())
}

fn policy() -> Policy {
    *POLICY.wait()
}

/// Only a CPU's first thread calls this, with interrupts off and outside any section.
fn start_cpu() -> Result<(), NotReady> {
    // SAFETY: as the line above says, and there is one policy.
    unsafe { hooks().start_cpu(policy()) }
}

fn wait_until(done: impl Fn() -> bool) {
    while !done() {
        core::hint::spin_loop();
    }
}

/// Reports `WHEN=accepted`, or why not.
pub fn report_outcome<T>(when: &str, outcome: Result<T, impl core::fmt::Display>) {
    match outcome {
        Ok(_) => report!("{when}=accepted"),
        Err(error) => report!("{when}={error}"),
    }
}
