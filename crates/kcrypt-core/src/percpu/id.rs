//! Telling tasks, and CPUs, apart.

use super::Local;

/// The number of no task and no CPU.
pub const NO_ID: usize = 0;

/// A number that moves with its owner and is never given out again. An address would not do: a
/// task can move into another's place, and a thread can be given a dead one's storage.
pub struct UniqueId(Local);

impl UniqueId {
    pub const fn new() -> Self {
        Self(Local::new(NO_ID))
    }

    /// The number is drawn at first use, so that `new` can be `const`. Only the CPU that runs the
    /// owner may ask, with its registers claimed or interrupts off.
    pub fn get(&self) -> usize {
        // It can wrap only below 64 bits, and no such target has registers to mix up.
        static LAST: Local = Local::new(NO_ID);
        if self.0.get() == NO_ID {
            let next = |number: usize| number.wrapping_add(1);
            self.0.set(next(LAST.update_atomically(next)));
        }
        self.0.get()
    }
}
