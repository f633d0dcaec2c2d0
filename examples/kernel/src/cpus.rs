//! Starting the second CPU, and data that each CPU has for itself.

use spin::Once;

use crate::machine::{CPUS, cpu};

static SECOND_THREAD: Once<fn() -> !> = Once::new();

pub struct PerCpu<T>(pub [T; CPUS]);

impl<T> PerCpu<T> {
    /// This CPU's. A caller that can migrate may get another's.
    pub fn get(&self) -> &T {
        &self.0[cpu::number()]
    }
}

/// How many CPUs have been started.
pub fn running() -> usize {
    1 + usize::from(SECOND_THREAD.is_completed())
}

/// Starts the second CPU, whose first thread runs `thread` with interrupts off and SIMD not set up.
pub fn start_second(thread: fn() -> !) {
    SECOND_THREAD.call_once(|| thread);
    cpu::start_second();
}

pub(crate) fn second_main() -> ! {
    SECOND_THREAD.wait()()
}
