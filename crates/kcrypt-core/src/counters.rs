//! Per-CPU event counts.

pub use crate::percpu::Counters;
use crate::platform;

/// This CPU's counts: all zero on a platform without per-CPU state.
pub fn read() -> Counters {
    platform::cpu().map_or_else(Counters::default, |cpu| cpu.counters())
}
