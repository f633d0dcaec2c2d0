//! Softirqs: work that an interrupt leaves to be done with interrupts on.
//!
//! Vectors, their handlers and their pending bits belong to one CPU, which under an OS is one
//! thread. A raised softirq runs when an interrupt, a mask or a section ends, at a section's
//! yield, or in [`run_pending`]: so any kcrypt request may run handlers. The interrupts and masks
//! of an `OwnContexts` kernel are its own, so there the kernel calls [`run_pending`].
//!
//! # The handlers' contract
//! - They run lowest vector first, with interrupts on, and never inside one another on a CPU.
//! - A run starts no new pass over the vectors after [`PASS_LIMIT`] passes or [`TIME_LIMIT`], or
//!   once a [task is waiting](crate::platform::Platform::task_waiting). The rest stays pending.
//! - State that they share with tasks goes in a [`SoftirqLock`], or in atomics.
//! - `errno` is preserved around them.
//! - A panic unwinds into the code that let the handler run, with all masks and sections in
//!   order and the other vectors still pending. Out of a signal it aborts the process.
//! - No handler runs at a mask or section exit while the thread is unwinding.
//! - Work that is pending when a thread exits is dropped.

#![allow(unsafe_code)]

mod handler;
#[cfg(target_has_atomic = "ptr")]
mod lock;

pub use handler::{Handler, RegisterError};
#[cfg(target_has_atomic = "ptr")]
pub use lock::SoftirqLock;

use crate::context::{self, Context};
use crate::guard::OnExit;
pub use crate::percpu::Vector;
use crate::percpu::status;
pub use crate::platform::budget::{PASS_LIMIT, TIME_LIMIT};
use crate::platform::softirq_loop::{self, Caller};
use crate::platform::{self, HOSTED, with_cpu};

/// Gives `vector` its handler on this CPU, for good.
///
/// # Errors
/// If the vector has a handler, or the platform has no per-CPU state.
pub fn register(vector: Vector, handler: Handler<'static>) -> Result<(), RegisterError> {
    // SAFETY: the handler lives for ever.
    unsafe { handler::install(vector, handler) }.map(|_| ())
}

/// Gives `vector` a handler on this CPU while `body` runs. On bare metal `body` is not preempted.
///
/// Pending work gets a last run as `body` returns; what is left of this vector's is dropped. So
/// that a busy machine drops no more than an idle one, only [`PASS_LIMIT`] can end that run while
/// this vector is pending.
///
/// # Errors
/// If the vector has a handler, or the platform has no per-CPU state. `body` is then not called.
pub fn with_handler<R>(
    vector: Vector,
    handler: Handler<'_>,
    body: impl FnOnce() -> R,
) -> Result<R, RegisterError> {
    let scope = || {
        // SAFETY: the guard below removes the handler before its borrow ends.
        let cpu = unsafe { handler::install(vector, handler) }?;
        let _remove = OnExit(|| handler::remove(cpu, vector));
        let result = body();
        if pending() {
            softirq_loop::poll_as(Caller::ScopeEnd(vector));
        }
        Ok(result)
    };
    if HOSTED {
        scope()
    } else {
        context::with_preemption_masked(scope)
    }
}

/// Marks `vector` as pending on this CPU, from any context. It does not run the handler.
///
/// Raising a pending vector, or one without a handler, adds nothing.
pub fn raise(vector: Vector) {
    with_cpu(|cpu| {
        if !cpu.handlers.registered.any(vector.bit()) {
            return;
        }
        cpu.pending.assign_atomically(vector.bit(), true);
        if cpu.status.any(status::OPEN) {
            cpu.counters.raised_in_section.increment();
            if cpu.policy().masks_softirqs() {
                cpu.counters.held_back.increment();
            }
        }
        // Elsewhere an interrupt or mask exit follows; or it is an NMI, which cannot wake a task.
        if platform::context() == Context::Task && !platform::softirqs_masked() {
            platform::wake_softirq_thread();
        }
    });
}

/// Whether any softirq is pending on this CPU.
#[inline]
pub fn pending() -> bool {
    softirq_loop::pending()
}

/// Runs pending softirqs, within [`PASS_LIMIT`] and [`TIME_LIMIT`], and tells whether any are left.
///
/// It runs none unless the caller is a task with softirqs and interrupts unmasked.
pub fn run_pending() -> bool {
    softirq_loop::poll();
    pending()
}
