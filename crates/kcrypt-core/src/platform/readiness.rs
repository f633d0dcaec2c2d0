//! Whether this CPU can run what the first one chose, and if not, why.

use core::fmt;

use super::{HOSTED, cpu_info, with_cpu, without_fpu_trap, without_interrupts};
use crate::arch::{self, Control, Features};
use crate::percpu::{Cpu, status};
use crate::platform;

/// Why a CPU refuses every request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotReady {
    /// This control keeps vector instructions from running as they do on the first CPU.
    Control(Control),
    /// It lacks these features, which the first CPU has and keys may rely on.
    Features(Features),
    /// The kernel has not brought it online, or says that it is not ready.
    Offline,
    /// The adapter relies on the task hooks, and [`task::switch_to`](crate::task::switch_to) has
    /// not been called here.
    NoTask,
}

impl fmt::Display for NotReady {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Control(control) => control.fmt(f),
            Self::Features(missing) => write!(f, "this CPU lacks {missing}, which the first has"),
            Self::Offline => f.write_str("the kernel has not brought this CPU online"),
            Self::NoTask => f.write_str("task::switch_to has not been called on this CPU"),
        }
    }
}

impl core::error::Error for NotReady {}

/// Whether a CPU that has state of its own takes requests.
#[inline]
pub fn is_online(cpu: &Cpu) -> bool {
    !cpu.status.any(status::OFFLINE)
        && !awaits_task(cpu)
        && (!arch::CONTROLS_ARE_ALSO_THE_TRAP || check_controls().is_ok())
}

#[inline]
fn awaits_task(cpu: &Cpu) -> bool {
    platform::needs_task_hooks() && !cpu.status.any(status::TASKS)
}

/// The controls, as a section would find them.
#[inline]
pub fn check_controls() -> Result<(), Control> {
    if HOSTED {
        return Ok(());
    }
    match arch::check_controls(cpu_info::first_layout()) {
        Err(_) if arch::CONTROLS_ARE_ALSO_THE_TRAP => check_controls_without_trap(),
        verdict => verdict,
    }
}

#[cold]
fn check_controls_without_trap() -> Result<(), Control> {
    let check = || arch::check_controls(cpu_info::first_layout());
    // SAFETY: no register is touched, and no task switch can find the trap lifted.
    without_interrupts(|| unsafe { without_fpu_trap(check) })
}

/// Those of them that stay as they are. A trap is looked at by each request instead.
fn check_lasting_controls() -> Result<(), Control> {
    match arch::CONTROLS_ARE_ALSO_THE_TRAP {
        true => Ok(()),
        false => check_controls(),
    }
}

/// Whether this CPU is set up, and can match the first.
fn check_hardware() -> Result<(), NotReady> {
    let missing = cpu_info::missing_features();
    check_lasting_controls().map_err(NotReady::Control)?;
    if !missing.is_empty() {
        Err(NotReady::Features(missing))
    } else if platform::needs_task_hooks() && !cpu_info::has_first_layout() {
        // Sections could leave wider registers alone, but the hooks would not switch them.
        Err(NotReady::Control(Control::Xcr0))
    } else {
        Ok(())
    }
}

/// Makes this CPU the first, if it is set up and can be. Tells whether it matches whichever is.
pub fn admit(may_replace_first: bool) -> Result<(), NotReady> {
    if matches!(check_lasting_controls(), Ok(()) | Err(Control::Xcr0)) {
        cpu_info::keep(may_replace_first);
    }
    check_hardware()
}

pub fn check() -> Result<(), NotReady> {
    let verdict = with_cpu(|cpu| match is_online(cpu) {
        true => Ok(()),
        false if !cpu.status.any(status::OFFLINE) && awaits_task(cpu) => Err(NotReady::NoTask),
        false => Err(why_offline()),
    });
    verdict.unwrap_or_else(|| {
        if platform::fpu_ready() {
            cpu_info::note_if_unlike_first();
        }
        let is_ready = !cpu_info::is_known_to_be_unlike_first() && platform::fpu_ready();
        is_ready.then_some(()).ok_or_else(why_offline)
    })
}

fn why_offline() -> NotReady {
    let verdict = check_hardware().and_then(|()| check_controls().map_err(NotReady::Control));
    verdict.err().unwrap_or(NotReady::Offline)
}
