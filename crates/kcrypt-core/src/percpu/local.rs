//! A word that one CPU shares with its own interrupts.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicUsize, compiler_fence};

use crate::arch;

/// Accesses keep their place in program order, and need no bus lock: like Linux's `local_t`.
#[derive(Debug)]
pub(crate) struct Local(AtomicUsize);

impl Local {
    pub const fn new(value: usize) -> Self {
        Self(AtomicUsize::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> usize {
        let value = self.0.load(Relaxed);
        compiler_fence(SeqCst);
        value
    }

    #[inline(always)]
    pub fn set(&self, value: usize) {
        compiler_fence(SeqCst);
        self.0.store(value, Relaxed);
        compiler_fence(SeqCst);
    }

    /// Whether any of `bits` is set.
    #[inline(always)]
    pub fn any(&self, bits: usize) -> bool {
        self.get() & bits != 0
    }

    /// A load and then a store: only for a word that interrupts leave as they found it.
    #[inline(always)]
    pub fn update(&self, change: impl FnOnce(usize) -> usize) {
        self.set(change(self.get()));
    }

    /// Sets or clears `bits`, under the same condition as [`Self::update`].
    #[inline(always)]
    pub fn assign(&self, bits: usize, on: bool) {
        self.update(|word| if on { word | bits } else { word & !bits });
    }

    /// Like [`Self::update`], but keeps a change that an interrupt makes meanwhile. Returns the
    /// old value.
    #[inline]
    pub fn update_atomically(&self, change: impl Fn(usize) -> usize) -> usize {
        arch::update_atomically(&self.0, change)
    }

    /// The same for [`Self::assign`]. Tells whether any of `bits` was set.
    #[inline]
    pub fn assign_atomically(&self, bits: usize, on: bool) -> bool {
        self.update_atomically(|word| if on { word | bits } else { word & !bits }) & bits != 0
    }

    /// Adds one, and keeps a change that an interrupt makes meanwhile.
    #[inline(always)]
    pub fn increment(&self) {
        arch::increment(&self.0);
    }
}
