//! A word that one CPU shares with its own interrupts.

use core::sync::atomic::{
    AtomicUsize,
    Ordering::{Relaxed, SeqCst},
    compiler_fence,
};

/// Accesses keep their place in program order, and need no bus lock.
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
        core::cfg_select! {
            target_has_atomic = "ptr" => { self.0.update(SeqCst, SeqCst, change) }
            // No such target has per-CPU state: see `platform::host`.
            _ => {
                let old = self.get();
                self.set(change(old));
                old
            }
        }
    }

    /// The same for [`Self::assign`]. Tells whether any of `bits` was set.
    #[inline]
    pub fn assign_atomically(&self, bits: usize, on: bool) -> bool {
        self.update_atomically(|word| if on { word | bits } else { word & !bits }) & bits != 0
    }

    /// Adds one, and keeps a change that an interrupt makes meanwhile.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn increment(&self) {
        core::cfg_select! {
            all(target_arch = "x86_64", target_pointer_width = "64", not(miri)) => {
                // SAFETY: the word is valid and aligned, so this is an atomic load and an atomic
                // store, and no interrupt can come between the two.
                unsafe {
                    core::arch::asm!("inc qword ptr [{}]", in(reg) self.0.as_ptr(), options(nostack));
                }
            }
            _ => { self.update_atomically(|count| count.wrapping_add(1)); }
        }
    }
}
