//! Under Miri, core asks nothing of the CPU and installs no signal action. Without Miri itself, run
//! these with `RUSTFLAGS='--cfg miri'`.

use kcrypt_core::{
    cpu::{self, Features},
    task::FpuState,
};

#[test]
fn there_are_no_features_and_no_registers() {
    assert_eq!(cpu::features(), Features::NONE);
    assert_eq!(FpuState::format().len, 0);
    #[cfg(target_arch = "x86_64")]
    assert_eq!(cpu::Cpuid::read(), cpu::Cpuid::default());
}

#[cfg(unix)]
#[test]
fn a_signal_scope_only_runs_its_body() {
    // SAFETY: the handler does nothing. An OS that was asked would refuse this signal.
    let result = unsafe { kcrypt_core::signal::with_hardirq(libc::SIGKILL, &|| (), || 7) };
    assert_eq!(result.unwrap(), 7);
}
