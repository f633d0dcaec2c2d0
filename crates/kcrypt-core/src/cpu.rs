//! What a CPU can do, its state, and its coming and going.

pub use crate::arch::{Cpuid, Features};
pub use crate::percpu::Cpu;
use crate::percpu::{Policy, status};
use crate::platform::{self, with_cpu};

/// The features that drivers may use: on bare metal, those that the platform allows.
///
/// The answer is cached and does not depend on the context.
#[inline]
pub fn features() -> Features {
    platform::usable_features()
}

/// Asks the CPU for its features, without the platform's restrictions.
///
/// It is empty on architectures other than x86-64 and AArch64, and under Miri.
pub fn detect() -> Features {
    platform::os::detect()
}

/// Makes SIMD usable on this CPU, under `policy`. It may be called again to change the policy.
///
/// Hosted threads are online from the start. Without per-CPU state this only renews
/// [`features`].
///
/// # Safety
/// - The FPU is set up (on x86: CR0, CR4 and XCR0), with the same features and XCR0 as on every
///   other online CPU.
/// - The caller is a task, and no task that can run on this CPU is inside a section.
/// - If sections are [preemptible](crate::platform::Platform::PREEMPTIBLE_SECTIONS) and one CPU
///   uses [`Policy::SaveOnStack`], all do.
#[allow(unsafe_code)]
pub unsafe fn bring_online(policy: Policy) {
    platform::refresh_cpu_info();
    with_cpu(|cpu| {
        cpu.set_policy(policy);
        // Preemptible sections that migrated without the task hooks have left a stale count.
        cpu.status.assign(status::OFFLINE | status::SECTIONS, false);
    });
}

/// Makes SIMD unusable on this CPU, after saving any task's registers that it holds.
///
/// # Safety
/// The caller is a task, and no task that is inside a section runs here until the CPU is
/// online again.
#[allow(unsafe_code)]
pub unsafe fn take_offline() {
    with_cpu(|cpu| {
        cpu.status.assign(status::OFFLINE, true);
        platform::evict_task(cpu);
    });
}
