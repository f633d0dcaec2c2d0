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

/// What a CPU's sections really do: one of the four public policies, or a fifth. It is not an enum,
/// so that a section's entry can use the stored word without checking its range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct EffectivePolicy(pub(super) usize);

impl EffectivePolicy {
    /// A thread's policy until it chooses one. It is `MaskSoftirqs`, except that a task or a
    /// softirq that finds the registers in use saves them on the stack instead of being refused.
    pub const HOSTED_DEFAULT: Self = Self(0);
    pub const MASK_SOFTIRQS: Self = Self::of(Policy::MaskSoftirqs);
    pub const NESTED_SAVE: Self = Self::of(Policy::NestedSave);
    pub const SAVE_ON_STACK: Self = Self::of(Policy::SaveOnStack);

    pub const fn of(policy: Policy) -> Self {
        Self(policy as usize + 1)
    }

    #[inline(always)]
    pub fn masks_softirqs(self) -> bool {
        matches!(self, Self::HOSTED_DEFAULT | Self::MASK_SOFTIRQS)
    }

    /// The policy that users are told of.
    #[inline]
    pub fn public(self) -> Policy {
        match self {
            Self::HOSTED_DEFAULT => Policy::MaskSoftirqs,
            Self(number) => Policy::ALL[(number - 1) % Policy::ALL.len()],
        }
    }
}
