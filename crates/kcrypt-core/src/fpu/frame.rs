//! A section under any policy: claim the registers, save them, and undo both.

#![allow(unsafe_code)]

use core::{cell::Cell, mem::MaybeUninit, ptr};

use super::{
    SimdUnusable,
    rules::{Hold, Plan, Save},
};
use crate::{
    OnExit,
    arch::{self, SavedVectors, VectorArea},
    context::pinned,
    cpu::{Cpu, Profile, status},
    platform::host,
    softirq,
};

type Body<'a> = &'a mut dyn FnMut(&Frame);

/// An open section.
pub(super) struct Frame {
    plan: Plan,
    /// Valid while the frame lives, if the plan saves to the stack.
    area: *mut VectorArea,
    saved: Cell<SavedVectors>,
    trap_lifted: Cell<bool>,
}

/// Calls `body` once inside a section, or not at all if that is refused.
pub(super) fn run(body: Body<'_>) -> Result<(), SimdUnusable> {
    let plan = match host::this_cpu() {
        Some(_) => {
            let interruptible = host::interrupts_enabled();
            pinned(|cpu| admit(cpu, interruptible)).unwrap_or(Err(SimdUnusable::Offline))?
        }
        None => Plan::without_cpu_state().inspect(|plan| hold(plan.hold))?,
    };
    match plan.save {
        Save::Stack => run_with_area(plan, body),
        Save::Task | Save::PerCpuArea => run_claimed(plan, ptr::null_mut(), body),
    }
    release(plan.hold);
    Ok(())
}

#[inline(always)]
fn admit(cpu: &Cpu, interruptible: bool) -> Result<Plan, SimdUnusable> {
    let plan = Plan::for_cpu(cpu, interruptible).inspect_err(|_| cpu.tally.refusals.increment())?;
    hold(plan.hold);
    claim(cpu, plan.save);
    cpu.tally.sections.increment();
    if plan.save != Save::Task {
        cpu.tally.state_saves.increment();
    }
    Ok(plan)
}

/// Out of line, so that other policies do not pay for the area in stack.
#[inline(never)]
fn run_with_area(plan: Plan, body: Body<'_>) {
    let mut area = MaybeUninit::uninit();
    run_claimed(plan, area.as_mut_ptr(), body);
}

/// Ends the claim but leaves the hold to the caller, so that the softirqs which that lets run do
/// not find the save area still on the stack.
#[inline(always)]
fn run_claimed(plan: Plan, area: *mut VectorArea, body: Body<'_>) {
    let frame = Frame {
        plan,
        area,
        saved: Cell::default(),
        trap_lifted: Cell::new(false),
    };
    frame.save();
    let on_unwind = OnExit(|| {
        frame.vacate();
        release(plan.hold);
    });
    body(&frame);
    core::mem::forget(on_unwind);
    frame.vacate();
}

#[inline(always)]
fn hold(what: Hold) {
    match what {
        Hold::Nothing => {}
        Hold::Preemption => host::disable_preemption(),
        Hold::Softirqs => host::mask_softirqs(),
    }
}

#[inline(always)]
fn release(what: Hold) {
    match what {
        Hold::Nothing => softirq::poll(),
        // SAFETY: each call in this module undoes one of `hold`.
        Hold::Preemption => unsafe { host::enable_preemption() },
        // SAFETY: as above.
        Hold::Softirqs => unsafe { host::unmask_softirqs() },
    }
}

/// What a section adds to the status word.
#[inline(always)]
fn mark(save: Save) -> usize {
    status::ONE_SECTION
        + if save == Save::PerCpuArea {
            status::NESTED
        } else {
            0
        }
}

#[inline(always)]
fn claim(cpu: &Cpu, save: Save) {
    cpu.status.update(|word| word.wrapping_add(mark(save)));
}

impl Frame {
    /// Puts the registers' contents away. They must have been claimed.
    #[inline(always)]
    fn save(&self) {
        let layout = Profile::get().layout();
        // SAFETY: the claim gives this section the registers, and with `PerCpuArea` that area.
        // The FPU is online, its trap is lifted first, and `area` is valid for `Stack`.
        unsafe {
            if self.plan.save == Save::Task {
                host::save_task_registers();
            }
            self.trap_lifted.set(host::lift_fpu_trap());
            match (self.plan.save, host::cpu()) {
                (Save::Stack, _) => self.saved.set(arch::save_vectors(self.area, layout)),
                (Save::PerCpuArea, Some(cpu)) => arch::save_state(cpu.nested.get(), layout),
                _ => {}
            }
        }
    }

    /// Undoes [`Self::save`], and then the claim.
    #[inline(always)]
    fn vacate(&self) {
        // SAFETY: `save` filled the same area, which the claim has kept for this section.
        unsafe {
            match (self.plan.save, host::cpu()) {
                (Save::Stack, _) => arch::restore_vectors(self.area, self.saved.get()),
                (Save::PerCpuArea, Some(cpu)) => {
                    arch::restore_and_wipe_state(cpu.nested.get(), Profile::get().layout());
                }
                _ => {}
            }
            if self.trap_lifted.get() {
                host::restore_fpu_trap();
            }
        }
        pinned(|cpu| {
            cpu.status
                .update(|word| word.wrapping_sub(mark(self.plan.save)))
        });
    }

    /// Closes the section and opens it again in the same way, which is sound under any policy:
    /// the context is the same, and no section is open around it.
    pub fn pause(&self) {
        let Plan { save, hold: held } = self.plan;
        let alone = |cpu: &Cpu| cpu.status.get() & status::OPEN == status::ONE_SECTION;
        if (held == Hold::Nothing && !softirq::pending()) || pinned(alone) == Some(false) {
            return;
        }
        self.vacate();
        let _reopen = OnExit(|| {
            hold(held);
            pinned(|cpu| claim(cpu, save));
            self.save();
        });
        release(held);
    }
}
