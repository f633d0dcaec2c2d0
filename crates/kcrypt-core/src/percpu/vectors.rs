//! Softirq vectors, and a CPU's table of their handlers.

#![allow(unsafe_code)]

use core::cell::Cell;

use super::Local;

pub type Function<'a> = &'a (dyn Fn() + Sync + 'a);

/// The number of a softirq. Lower ones run first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vector(pub(crate) u8);

impl Vector {
    /// How many vectors each CPU has.
    pub const COUNT: usize = 16;

    /// The vector numbered `index`.
    ///
    /// # Panics
    /// If `index` is not below [`COUNT`](Self::COUNT): in a constant, at compile time.
    pub const fn new(index: usize) -> Self {
        assert!(index < Self::COUNT, "softirq vectors are numbered 0 to 15");
        Self(index as u8)
    }

    pub(crate) const fn bit(self) -> usize {
        1 << self.0
    }
}

/// One CPU's handlers.
pub(crate) struct HandlerTable {
    pub registered: Local,
    pub at_interrupt_exit: Local,
    pub functions: [Cell<Option<Function<'static>>>; Vector::COUNT],
}

// SAFETY: only the table's own CPU touches `functions`. It writes a slot only after claiming it
// in `registered`, with interrupts off, and reads one only outside NMIs, with interrupts off.
unsafe impl Sync for HandlerTable {}

impl HandlerTable {
    pub const fn new() -> Self {
        Self {
            registered: Local::new(0),
            at_interrupt_exit: Local::new(0),
            functions: [const { Cell::new(None) }; Vector::COUNT],
        }
    }

    /// Interrupts must be off.
    pub fn function(&self, index: usize) -> Option<Function<'static>> {
        self.functions.get(index)?.get()
    }
}
