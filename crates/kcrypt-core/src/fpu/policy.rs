//! Reading and setting a CPU's policy.

use core::fmt;

use crate::arch::VectorArea;
use crate::percpu::{Context, EffectivePolicy, Policy, status};
use crate::platform::kernel_guard::FpuAccess;
use crate::platform::{self, HOSTED, with_cpu};

/// Why the policy was not changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolicyError {
    /// A section is open.
    InSection,
    /// The caller is an interrupt or softirq handler.
    NotInTask,
    /// The platform has no per-CPU state, so only `SaveOnStack` is possible.
    NoCpuState,
    /// The platform's sections are preemptible, so one may be open in another task.
    /// [`bring_online`](crate::cpu::bring_online) sets the policy there.
    PreemptibleSections,
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InSection => "the policy cannot change inside a section",
            Self::NotInTask => "only a task can change the policy",
            Self::NoCpuState => "a platform without THIS_CPU has only the save-on-stack policy",
            Self::PreemptibleSections => {
                "where sections are preemptible, only cpu::bring_online can set the policy"
            }
        })
    }
}

impl core::error::Error for PolicyError {}

/// This CPU's policy. Without per-CPU state it is `SaveOnStack`, even where the kernel's own
/// [`FpuGuard`](crate::adapter::FpuGuard) decides.
pub fn policy() -> Policy {
    platform::cpu().map_or(Policy::SaveOnStack, |cpu| cpu.policy().public())
}

/// The most bytes of the caller's stack that a section takes for saved registers, under this CPU's
/// policy. Code that must fit a small stack can size its own scratch space by it.
///
/// Under `SaveOnStack` it is 2,112 on x86-64 and 512 on AArch64, and under the other policies zero.
/// Under an OS it is not zero before the thread calls [`set_policy`] either, since a section inside
/// another then saves on the stack. With an [`FpuGuard`](crate::adapter::FpuGuard) it is not zero
/// where that answers `SaveOnStack`.
#[inline]
pub fn save_area_on_stack() -> usize {
    let saves_on_stack = match (platform::cpu(), platform::kernel_guard()) {
        (Some(cpu), _) => {
            cpu.status.any(status::ON_STACK)
                || (HOSTED && cpu.policy() == EffectivePolicy::HOSTED_DEFAULT)
        }
        (None, Some(guard)) => (guard.access)() == Ok(FpuAccess::SaveOnStack),
        (None, None) => true,
    };
    if saves_on_stack {
        size_of::<VectorArea>()
    } else {
        0
    }
}

/// Sets this CPU's policy, and returns the old one.
///
/// Under an OS a thread that has not called this differs from `MaskSoftirqs` in one case: a section
/// that is opened inside another saves the registers instead of being refused.
///
/// On bare metal another task may be switched out at a yield. Its section goes on holding back what
/// it did before.
///
/// # Errors
/// Inside a section, outside a task, or if the platform leaves no choice.
pub fn set_policy(policy: Policy) -> Result<Policy, PolicyError> {
    with_cpu(|cpu| {
        if !HOSTED && platform::preemptible_sections() {
            Err(PolicyError::PreemptibleSections)
        } else if cpu.status.any(status::OPEN) {
            Err(PolicyError::InSection)
        } else if platform::context() != Context::Task {
            Err(PolicyError::NotInTask)
        } else {
            let old = cpu.policy().public();
            cpu.set_policy(policy);
            Ok(old)
        }
    })
    .unwrap_or(Err(PolicyError::NoCpuState))
}
