//! Counts of what has happened on a CPU.

use super::Local;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What has happened on one CPU. Each count wraps at the width of `usize`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counters {
            /// What happened between `earlier` and this reading.
            #[must_use]
            pub fn since(&self, earlier: &Self) -> Self {
                Self { $($name: (self.$name.wrapping_sub(earlier.$name) as usize) as u64,)* }
            }
        }

        /// The running counts.
        #[derive(Debug)]
        pub(crate) struct LiveCounters {
            /// Kept apart from `sections`: only the holder of an inline section touches it, so
            /// a plain addition does on every architecture.
            pub inline_sections: Local,
            $(pub $name: Local,)*
        }

        impl LiveCounters {
            pub const fn new() -> Self {
                Self { inline_sections: Local::new(0), $($name: Local::new(0),)* }
            }

            pub fn read(&self) -> Counters {
                Counters {
                    sections: self.sections.get().wrapping_add(self.inline_sections.get()) as u64,
                    ..Counters { $($name: self.$name.get() as u64,)* }
                }
            }
        }
    };
}

counters! {
    /// Sections opened. A yield does not count.
    sections,
    /// Sections that saved the registers they found, on the stack or in the per-CPU area.
    state_saves,
    /// Sections refused.
    refusals,
    /// Softirqs raised while a section was open, under any policy.
    raised_in_section,
    /// Those of them that had to wait for the section to end or yield.
    held_back,
    /// Calls of softirq handlers.
    softirqs_run,
    /// Times that the pass limit left softirq work for later.
    pass_limit_hits,
    /// Times that the time limit, or a waiting task, did so before the pass limit.
    early_stops,
    /// Saves of a task's own registers.
    task_saves,
    /// Reloads of a task's own registers.
    task_reloads,
    /// Reloads skipped, because this CPU still held the task's registers.
    skipped_reloads,
}
