//! A lock for state that tasks share with softirqs.

use core::cell::UnsafeCell;
use core::fmt;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::guard::OnExit;
use crate::{context, platform};

const FREE: usize = 0;
/// The holder, on a platform whose CPUs have no state to be known by.
const SOME_CPU: usize = 1;

/// A spin lock that masks softirqs while it is held, like Linux's `spin_lock_bh`.
///
/// Tasks and softirqs on any CPU may take it; hardirqs may not. A panic releases it. On a platform
/// without per-CPU state, whose softirqs core may have no way to mask, it turns interrupts off.
/// On bare metal other than x86-64 and AArch64 it can mask nothing, and is a plain spin lock.
///
/// ```
/// use kcrypt_core::softirq::SoftirqLock;
///
/// static RECEIVED: SoftirqLock<u64> = SoftirqLock::new(0);
/// RECEIVED.with(|count| *count += 1);
/// assert_eq!(RECEIVED.with(|count| *count), 1);
/// ```
#[derive(Default)]
pub struct SoftirqLock<T> {
    /// The address of the holder's `Cpu`, which neither moves nor ends while it holds the lock.
    holder: AtomicUsize,
    value: UnsafeCell<T>,
}

// SAFETY: `holder` lets one caller at a time reach the value.
unsafe impl<T: Send> Sync for SoftirqLock<T> {}

impl<T> SoftirqLock<T> {
    /// A free lock around `value`.
    pub const fn new(value: T) -> Self {
        Self {
            holder: AtomicUsize::new(FREE),
            value: UnsafeCell::new(value),
        }
    }

    /// Runs `f` on the value. Softirqs that were raised meanwhile run once the lock is free.
    ///
    /// # Panics
    /// If this CPU already holds the lock, which would otherwise never end. Without per-CPU state
    /// that goes unnoticed, and it spins.
    pub fn with<R>(&self, f: impl FnOnce(&mut T) -> R) -> R {
        let locked = || {
            acquire(&self.holder);
            let _release = OnExit(|| self.holder.store(FREE, Release));
            // SAFETY: the lock is held until the borrow ends.
            f(unsafe { &mut *self.value.get() })
        };
        match platform::this_cpu() {
            Some(_) => context::with_softirqs_masked(locked),
            None => context::with_interrupts_masked(locked),
        }
    }

    /// The value, which nobody else can reach just now.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    /// Takes the value out.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T> fmt::Debug for SoftirqLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SoftirqLock").finish_non_exhaustive()
    }
}

#[inline]
fn acquire(holder: &AtomicUsize) {
    let this_cpu = platform::cpu().map_or(SOME_CPU, |cpu| core::ptr::from_ref(cpu).addr());
    while let Err(other) = holder.compare_exchange(FREE, this_cpu, Acquire, Relaxed) {
        assert!(
            other != this_cpu || other == SOME_CPU,
            "this CPU already holds the SoftirqLock"
        );
        while holder.load(Relaxed) == other {
            platform::os::cpu_relax();
        }
    }
}
