//! The policies.

use core::fmt;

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

/// What a CPU's sections really do: one of the four public policies, or a fifth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EffectivePolicy {
    /// A thread's policy until it chooses one. It is `MaskSoftirqs`, except that a task or a
    /// softirq that finds the registers in use saves them on the stack instead of being refused.
    HostedDefault,
    MaskSoftirqs,
    PreemptOnly,
    NestedSave,
    SaveOnStack,
}

impl EffectivePolicy {
    /// The inverse of `as usize`.
    #[inline(always)]
    pub fn from_word(word: usize) -> Self {
        match word {
            0 => Self::HostedDefault,
            1 => Self::MaskSoftirqs,
            2 => Self::PreemptOnly,
            3 => Self::NestedSave,
            _ => Self::SaveOnStack,
        }
    }

    #[inline(always)]
    pub fn masks_softirqs(self) -> bool {
        matches!(self, Self::HostedDefault | Self::MaskSoftirqs)
    }

    /// The policy that users are told of.
    #[inline]
    pub fn public(self) -> Policy {
        match self {
            Self::HostedDefault | Self::MaskSoftirqs => Policy::MaskSoftirqs,
            Self::PreemptOnly => Policy::PreemptOnly,
            Self::NestedSave => Policy::NestedSave,
            Self::SaveOnStack => Policy::SaveOnStack,
        }
    }

    pub fn of(policy: Policy) -> Self {
        match policy {
            Policy::MaskSoftirqs => Self::MaskSoftirqs,
            Policy::PreemptOnly => Self::PreemptOnly,
            Policy::NestedSave => Self::NestedSave,
            Policy::SaveOnStack => Self::SaveOnStack,
        }
    }
}
