//! The runs that the command line can ask for.

mod bring_up;
mod budget;
mod steps;
pub mod stress;
#[cfg(feature = "survey")]
mod survey;

use kcrypt::Error;
use kcrypt_core::fpu::Policy;

use crate::machine::registers;
use crate::{adapter, report, work};

pub fn run(scenario: &str, policy: Policy, tier: Option<&str>) -> Result<(), Error> {
    if scenario == "bring-up" {
        bring_up::too_early();
    }
    registers::enable();
    adapter::init(policy);
    report!("policy={}", kcrypt_core::fpu::policy());
    report!("register-bytes={}", registers::width());
    work::init(tier)?;
    match scenario {
        "bring-up" => bring_up::run(policy),
        "budget" => budget::run(),
        #[cfg(feature = "survey")]
        "stack" => survey::stack::run()?,
        #[cfg(feature = "survey")]
        "sweep" | "short-sweep" => survey::sweep::run(scenario != "sweep")?,
        "steps" => steps::run(),
        "stress" => stress::run(),
        _ => panic!("there is no scenario called {scenario}"),
    }
    Ok(())
}
