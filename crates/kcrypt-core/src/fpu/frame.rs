//! A section under any policy: claim the registers, save them, and undo both.

#![allow(unsafe_code)]

use core::{cell::Cell, mem::MaybeUninit, ptr};

use super::{
    SimdUnusable,
    rules::{Hold, Plan, Save},
};
use crate::{
    arch::{self, SavedVectors, VectorArea},
    guard::OnExit,
    percpu::{Cpu, status},
    platform::{self, HOSTED, pinned, softirq_loop},
};

/// An open section.
pub struct Frame {
    plan: Plan,
    /// Valid while the frame lives, if the plan saves to the stack.
    area: *mut VectorArea,
    saved: Cell<SavedVectors>,
    trap_lifted: Cell<bool>,
}

/// Calls `body` inside a section, unless that is refused.
#[inline(never)]
pub(super) fn run<R>(body: impl FnOnce(&Frame) -> R) -> Result<R, SimdUnusable> {
    let plan = enter()?;
    // Here, so that the softirqs which it lets run do not find the save area still on the stack.
    let _release = OnExit(|| release(plan.hold));
    Ok(match plan.save {
        Save::Stack => run_with_area(plan.hold, body),
        Save::Task | Save::PerCpuArea => {
            let frame = Frame::new(plan, ptr::null_mut());
            frame.save();
            let _vacate = OnExit(|| frame.vacate());
            call(body, &frame)
        }
    })
}

/// Out of line, so that other policies do not pay for the area in stack.
#[inline(never)]
fn run_with_area<R>(hold: Hold, body: impl FnOnce(&Frame) -> R) -> R {
    let mut area = MaybeUninit::uninit();
    let frame = Frame::new(
        Plan {
            save: Save::Stack,
            hold,
        },
        area.as_mut_ptr(),
    );
    frame.save_as(Save::Stack);
    let _vacate = OnExit(
        #[inline(always)]
        || frame.vacate_as(Save::Stack),
    );
    // On a kernel's stack, a frame saved is worth a second copy of the code.
    if HOSTED {
        call(body, &frame)
    } else {
        body(&frame)
    }
}

/// The one copy of `body` that all policies share. Going through `dyn` would copy its captures,
/// and that copy stalls on the stores that built them.
#[inline(never)]
fn call<R>(body: impl FnOnce(&Frame) -> R, frame: &Frame) -> R {
    body(frame)
}

/// Takes the hold and the claim that the rules ask for.
#[inline(always)]
fn enter() -> Result<Plan, SimdUnusable> {
    // What `enter_by_rules` would do, in constants.
    if HOSTED
        && let Some(cpu) = platform::cpu()
        && cpu.status.get() == status::ON_STACK
    {
        cpu.status.set(status::ON_STACK + status::ONE_SECTION);
        cpu.tally.sections.increment();
        cpu.tally.state_saves.increment();
        return Ok(Plan::on_stack());
    }
    enter_by_rules()
}

fn enter_by_rules() -> Result<Plan, SimdUnusable> {
    if platform::this_cpu().is_none() {
        return Plan::without_cpu_state().inspect(|plan| hold(plan.hold));
    }
    let interruptible = platform::interrupts_enabled();
    pinned(|cpu| admit(cpu, interruptible)).unwrap_or(Err(SimdUnusable::Offline))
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

#[inline(always)]
fn hold(what: Hold) {
    match what {
        Hold::Nothing => {}
        Hold::Preemption => platform::disable_preemption(),
        Hold::Softirqs => platform::mask_softirqs(),
    }
}

#[inline(always)]
fn release(what: Hold) {
    if what == Hold::Nothing {
        softirq_loop::poll()
    } else {
        unmask(what)
    }
}

fn unmask(what: Hold) {
    // SAFETY: each call of `release` undoes one of `hold`.
    unsafe {
        if what == Hold::Softirqs {
            platform::unmask_softirqs()
        } else {
            platform::enable_preemption()
        }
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
pub fn claim(cpu: &Cpu, save: Save) {
    cpu.status.update(|word| word.wrapping_add(mark(save)));
}

impl Frame {
    #[inline(always)]
    pub fn new(plan: Plan, area: *mut VectorArea) -> Self {
        Self {
            plan,
            area,
            saved: Cell::default(),
            trap_lifted: Cell::new(false),
        }
    }

    #[inline(never)]
    pub fn save(&self) {
        self.save_as(self.plan.save);
    }

    #[inline(never)]
    pub fn vacate(&self) {
        self.vacate_as(self.plan.save);
    }

    /// Puts the registers' contents away. They must have been claimed. `save` is the plan's,
    /// given again so that it can be a constant.
    #[inline(always)]
    fn save_as(&self, save: Save) {
        let layout = platform::layout();
        // SAFETY: the claim gives this section the registers, and with `PerCpuArea` that area.
        // The FPU is online, its trap is lifted first, and `area` is valid for `Stack`.
        unsafe {
            if save == Save::Task {
                platform::save_task_registers();
            }
            self.trap_lifted.set(platform::lift_fpu_trap());
            match (save, platform::cpu()) {
                (Save::Stack, _) => self.saved.set(arch::save_vectors(self.area, layout)),
                (Save::PerCpuArea, Some(cpu)) => arch::save_state(cpu.nested.get(), layout),
                _ => {}
            }
        }
    }

    /// Undoes [`Self::save_as`], and then the claim.
    #[inline(always)]
    fn vacate_as(&self, save: Save) {
        // SAFETY: `save_as` filled the same area, which the claim has kept for this section.
        unsafe {
            match (save, platform::cpu()) {
                (Save::Stack, _) => arch::restore_vectors(self.area, self.saved.get()),
                (Save::PerCpuArea, Some(cpu)) => {
                    arch::restore_and_wipe_state(cpu.nested.get(), platform::layout());
                }
                _ => {}
            }
            if !HOSTED && self.trap_lifted.get() {
                platform::restore_fpu_trap();
            }
        }
        pinned(|cpu| cpu.status.update(|word| word.wrapping_sub(mark(save))));
    }

    /// Closes the section and opens it again in the same way, which is sound under any policy:
    /// the context is the same, and no section is open around it.
    pub fn pause(&self) {
        let Plan { save, hold: held } = self.plan;
        let alone = |cpu: &Cpu| cpu.status.get() & status::OPEN == status::ONE_SECTION;
        if (held == Hold::Nothing && !softirq_loop::pending()) || pinned(alone) == Some(false) {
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
