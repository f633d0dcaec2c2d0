//! Handlers, and entering them in a CPU's table.

use core::fmt;

use crate::percpu::{Cpu, Function, Vector};
use crate::platform::{self, HOSTED, without_interrupts};

/// A softirq's handler. It must be `Sync`, which also keeps it from capturing a section's token:
///
/// ```compile_fail,E0277
/// use kcrypt_core::{fpu, softirq::Handler};
///
/// fpu::with_section(|section| {
///     Handler::new(&|| section.yield_now());
/// });
/// ```
#[derive(Clone, Copy)]
pub struct Handler<'a> {
    function: Function<'a>,
    at_interrupt_exit: bool,
}

impl<'a> Handler<'a> {
    /// A handler that never runs from a signal: under an OS it waits for the next mask exit,
    /// section exit, yield or poll. On bare metal it runs at interrupt exit too.
    ///
    /// Only the `signal` module's hardirqs and NMIs are known to be signals. A signal handler
    /// of the program's own must make its requests inside [`context::nmi`](crate::context::nmi),
    /// under `SaveOnStack`, or they may run this handler as they end.
    pub const fn new(function: &'a (dyn Fn() + Sync + 'a)) -> Self {
        Self {
            function,
            at_interrupt_exit: !HOSTED,
        }
    }

    /// A handler that also runs at once, as a signal that was taken as a hardirq returns.
    ///
    /// # Safety
    /// Under an OS `function` must be async-signal-safe: it must not allocate, take the standard
    /// library's locks, or use thread-local state that the interrupted code may be changing.
    /// kcrypt's requests, [`raise`](super::raise) and `SoftirqLock` are fine. In a library loaded
    /// at run time, see the `signal` module for what they need first.
    pub const unsafe fn signal_safe(function: &'a (dyn Fn() + Sync + 'a)) -> Self {
        Self {
            function,
            at_interrupt_exit: true,
        }
    }
}

impl fmt::Debug for Handler<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handler")
            .field("at_interrupt_exit", &self.at_interrupt_exit)
            .finish_non_exhaustive()
    }
}

/// Why a handler was not registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterError {
    /// The vector already has a handler on this CPU.
    InUse(Vector),
    /// The platform has no per-CPU state.
    NoCpuState,
}

impl fmt::Display for RegisterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InUse(Vector(index)) => {
                write!(
                    f,
                    "softirq vector {index} already has a handler on this CPU"
                )
            }
            Self::NoCpuState => f.write_str("softirq vectors need a platform that sets THIS_CPU"),
        }
    }
}

impl core::error::Error for RegisterError {}

/// # Safety
/// The handler must be removed before its borrow ends.
pub(super) unsafe fn install(
    vector: Vector,
    handler: Handler<'_>,
) -> Result<&'static Cpu, RegisterError> {
    without_interrupts(|| {
        let cpu = platform::cpu().ok_or(RegisterError::NoCpuState)?;
        let table = &cpu.handlers;
        // Atomically, since an NMI may register a handler too.
        if table.registered.assign_atomically(vector.bit(), true) {
            return Err(RegisterError::InUse(vector));
        }
        // SAFETY: only the lifetime changes, and the caller answers for it.
        let function =
            unsafe { core::mem::transmute::<Function<'_>, Function<'static>>(handler.function) };
        table.functions[usize::from(vector.0)].set(Some(function));
        table
            .at_interrupt_exit
            .assign_atomically(vector.bit(), handler.at_interrupt_exit);
        Ok(cpu)
    })
}

/// The handler cannot be running: any run began inside the scope that is now ending.
pub(super) fn remove(cpu: &Cpu, vector: Vector) {
    without_interrupts(|| {
        cpu.handlers.functions[usize::from(vector.0)].set(None);
        cpu.handlers
            .registered
            .assign_atomically(vector.bit(), false);
        cpu.pending.assign_atomically(vector.bit(), false);
    });
}
