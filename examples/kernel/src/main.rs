//! A small soft-float kernel that encrypts with kcrypt in every context.
//!
//! It runs the scenario named on its command line, reports on the serial port, and powers off.
//! `cargo xtask kernel` boots it and judges the reports; `docs/embedding.md` explains the adapters.

#![no_std]
#![no_main]

mod adapter;
mod counters;
mod interrupts;
mod machine;
#[cfg(any(feature = "delegating", feature = "minimal", feature = "unprotected"))]
#[cfg_attr(
    not(feature = "delegating"),
    allow(dead_code, reason = "only one adapter needs it all")
)]
mod own;
mod pattern;
mod scenarios;
mod signals;
mod system_calls;
mod tasks;
mod user;
mod work;

use kcrypt_core::fpu::Policy;

/// The command line is `SCENARIO [POLICY [TIER]]`, such as `stress save-on-stack vaes-avx512`.
fn main(command_line: &str) -> ! {
    let mut words = command_line.split_whitespace();
    let scenario = words.next().unwrap_or("stress");
    let policy = words.next().map_or(Policy::default(), |name| {
        let policy = Policy::ALL.iter().find(|policy| policy.name() == name);
        *policy.unwrap_or_else(|| panic!("there is no policy called {name}"))
    });
    if let Err(error) = scenarios::run(scenario, policy, words.next()) {
        report!("error={error}");
    }
    report!("end");
    machine::power_off()
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    report!("{info}");
    machine::power_off()
}
