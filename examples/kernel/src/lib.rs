//! A small soft-float kernel that encrypts with kcrypt in every context.
//!
//! It runs the scenario named on its command line, reports on the serial port, and powers off.
//! Each file in `adapter/` and `test_adapter/` is a binary that ties this library to kcrypt in one
//! way. `cargo xtask kernel` boots them and judges the reports; see `docs/example-kernel.md`.

#![no_std]

pub mod counters;
pub mod cpus;
pub mod hooks;
pub mod interrupts;
pub mod leaves;
pub mod machine;
pub mod own;
mod pattern;
mod scenarios;
mod signals;
mod system_calls;
pub mod tasks;
mod user;
pub mod work;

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
    finish()
}

fn finish() -> ! {
    report!("end");
    machine::power_off()
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    report!("{info}");
    machine::power_off()
}
