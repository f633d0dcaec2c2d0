//! Everything that core keeps for one CPU or one task: plain data, which calls no platform.

mod events;
mod id;
mod local;
mod policy;
mod tasks;
mod vectors;

use core::fmt;

pub use events::Counters;
pub use id::NO_ID;
pub(crate) use local::Local;
pub use policy::{EffectivePolicy, Policy};
pub use tasks::{FpuState, Task};
pub use vectors::{Function, Vector};

use self::events::LiveCounters;
use self::tasks::TaskTracker;
use self::vectors::HandlerTable;
use crate::arch::NestedArea;

/// What the CPU is running. Each context can interrupt those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Context {
    /// Ordinary code, masked or not.
    Task,
    /// A softirq handler.
    Softirq,
    /// An interrupt handler.
    Hardirq,
    /// The handler of a non-maskable interrupt.
    Nmi,
}

/// The fields of [`Cpu::status`]. The word is zero just when a hosted section can be opened
/// inline. Interrupts leave it as they found it.
pub(crate) mod status {
    /// A section was opened inline. It holds back whatever the policy's sections do.
    pub const INLINE: usize = 1 << 0;
    pub const OFFLINE: usize = 1 << 1;
    pub const HARDIRQ: usize = 1 << 2;
    pub const NMI: usize = 1 << 3;
    /// The per-CPU save area is in use.
    pub const NESTED: usize = 1 << 4;
    /// The task's own registers are loaded and must stay so.
    pub const TASK_HELD: usize = 1 << 5;
    /// The task hooks are in use.
    pub const TASKS: usize = 1 << 6;
    /// The policy is `SaveOnStack`.
    pub const ON_STACK: usize = 1 << 7;
    /// The remaining bits count the other open sections.
    pub const ONE_SECTION: usize = 1 << 8;
    pub const SECTIONS: usize = !(ONE_SECTION - 1);
    pub const OPEN: usize = INLINE | SECTIONS;
}

/// Core's state for one CPU. A kernel keeps one for each, and hands it out through its
/// [adapter](crate::adapter).
#[repr(C)] // What the inline section touches comes first, in one cache line.
pub struct Cpu {
    pub(crate) status: Local,
    /// One bit for each raised softirq vector.
    pub(crate) pending: Local,
    pub(crate) counters: LiveCounters,
    pub(crate) preemption_masks: Local,
    pub(crate) softirq_masks: Local,
    pub(crate) serving: Local,
    /// An [`EffectivePolicy`].
    policy: Local,
    pub(crate) handlers: HandlerTable,
    pub(crate) tasks: TaskTracker,
    pub(crate) nested: NestedArea,
}

impl Cpu {
    /// A CPU on which SIMD is unusable until [`bring_online`](crate::cpu::bring_online) runs there.
    pub const fn new() -> Self {
        Self::starting_as(status::OFFLINE, EffectivePolicy::MASK_SOFTIRQS)
    }

    pub(crate) const fn starting_as(status: usize, policy: EffectivePolicy) -> Self {
        Self {
            status: Local::new(status),
            pending: Local::new(0),
            counters: LiveCounters::new(),
            preemption_masks: Local::new(0),
            softirq_masks: Local::new(0),
            serving: Local::new(0),
            policy: Local::new(policy.0),
            handlers: HandlerTable::new(),
            tasks: TaskTracker::new(),
            nested: NestedArea::new(),
        }
    }

    /// This CPU's counts. Any CPU may read them.
    pub fn counters(&self) -> Counters {
        self.counters.read()
    }

    #[inline]
    pub(crate) fn policy(&self) -> EffectivePolicy {
        EffectivePolicy(self.policy.get())
    }

    #[inline]
    pub(crate) fn context(&self) -> Context {
        let word = self.status.get();
        if word & status::NMI != 0 {
            Context::Nmi
        } else if word & status::HARDIRQ != 0 {
            Context::Hardirq
        } else if self.serving.get() != 0 {
            Context::Softirq
        } else {
            Context::Task
        }
    }

    #[inline]
    pub(crate) fn softirqs_masked(&self) -> bool {
        self.softirq_masks.get() != 0
            || (self.status.any(status::INLINE) && self.policy().masks_softirqs())
    }

    #[inline]
    pub(crate) fn preemptible(&self) -> bool {
        self.preemption_masks.get() == 0
            && self.softirq_masks.get() == 0
            && !self.status.any(status::INLINE)
            && self.context() == Context::Task
    }

    pub(crate) fn set_policy(&self, policy: Policy) {
        self.policy.set(EffectivePolicy::of(policy).0);
        self.status
            .assign(status::ON_STACK, policy == Policy::SaveOnStack);
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cpu")
            .field("online", &!self.status.any(status::OFFLINE))
            .field("policy", &self.policy().public())
            .field("counters", &self.counters())
            .finish_non_exhaustive()
    }
}
