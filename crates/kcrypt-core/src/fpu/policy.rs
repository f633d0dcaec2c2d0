//! The four policies, and the choice between them.

use core::fmt;

use crate::{
    arch::VectorArea,
    context::{Context, pinned},
    cpu::status,
    platform::host,
};

/// How a CPU's sections and interrupts share the vector registers.
///
/// | Policy | A softirq raised in a task's section | Hardirq | NMI |
/// |---|---|---|---|
/// | `MaskSoftirqs` | waits, then has SIMD | if no section is open and softirqs are neither masked nor being served | no |
/// | `PreemptOnly` | runs at once, without SIMD | the same | no |
/// | `NestedSave` | runs at once, with SIMD | if softirqs are neither masked nor being served, one level deep | no |
/// | `SaveOnStack` | runs at once, with SIMD | always | always |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Policy {
    /// A section holds softirqs back, as on x86 Linux since 2025.
    #[default]
    MaskSoftirqs,
    /// A section only holds preemption off, as on x86 Linux before.
    PreemptOnly,
    /// A section that interrupts another saves the whole state to a per-CPU area.
    NestedSave,
    /// Every section saves the vector registers on its own stack.
    SaveOnStack,
}

impl Policy {
    /// Every policy.
    pub const ALL: &'static [Self] = &[
        Self::MaskSoftirqs,
        Self::PreemptOnly,
        Self::NestedSave,
        Self::SaveOnStack,
    ];

    /// A name such as `mask-softirqs`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::MaskSoftirqs => "mask-softirqs",
            Self::PreemptOnly => "preempt-only",
            Self::NestedSave => "nested-save",
            Self::SaveOnStack => "save-on-stack",
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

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

/// This CPU's policy.
pub fn policy() -> Policy {
    host::cpu().map_or(Policy::SaveOnStack, |cpu| cpu.policy())
}

/// The most bytes of the caller's stack that a section takes for saved registers, under this CPU's
/// policy. Code that must fit a small stack can size its own scratch space by it.
///
/// Under `SaveOnStack` it is 2,112 on x86-64 and 512 on AArch64, and under the other policies zero.
/// Under an OS it is not zero before the thread calls [`set_policy`] either, since a section inside
/// another then saves on the stack.
#[inline]
pub fn save_area_on_stack() -> usize {
    let saves_on_stack = host::cpu().is_none_or(|cpu| {
        cpu.status.any(status::ON_STACK) || (crate::HOSTED && cpu.opted_in.get() == 0)
    });
    if saves_on_stack {
        size_of::<VectorArea>()
    } else {
        0
    }
}

/// Sets this CPU's policy, and returns the old one.
///
/// Under an OS this also opts the thread in to the policy's rule for a section that is opened
/// inside another. Until then such a section saves the registers and is never refused.
///
/// On bare metal another task may be switched out at a yield. Its section goes on holding back what
/// it did before.
///
/// # Errors
/// Inside a section, outside a task, or if the platform leaves no choice.
pub fn set_policy(policy: Policy) -> Result<Policy, PolicyError> {
    pinned(|cpu| {
        if !crate::HOSTED && host::preemptible_sections() {
            Err(PolicyError::PreemptibleSections)
        } else if cpu.status.any(status::OPEN) {
            Err(PolicyError::InSection)
        } else if host::context() != Context::Task {
            Err(PolicyError::NotInTask)
        } else {
            let old = cpu.policy();
            cpu.adopt(policy);
            Ok(old)
        }
    })
    .unwrap_or(Err(PolicyError::NoCpuState))
}
