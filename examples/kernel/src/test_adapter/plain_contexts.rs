//! The `CoreContexts` of two test kernels: no clock and no scheduler, and supplied CPUID leaves.

use core::time::Duration;

use kcrypt_core::adapter::{CoreContexts, Hardware};
use kcrypt_core::cpu::Cpu;
use kernel::{cpus::PerCpu, leaves};

static CPUS: PerCpu<Cpu> = PerCpu([const { Cpu::new() }; _]);

pub struct Kernel;

// SAFETY: each CPU has its own `Cpu`. The hooks are up to the kernel that includes this.
unsafe impl CoreContexts for Kernel {
    const HARDWARE: Hardware = leaves::HARDWARE;

    fn this_cpu() -> &'static Cpu {
        CPUS.get()
    }

    fn clock() -> Option<Duration> {
        None
    }

    fn task_waiting() -> bool {
        false
    }

    fn reschedule() {}

    fn wake_softirq_thread() {}
}

kcrypt_core::bind_platform!(Kernel: CoreContexts);
