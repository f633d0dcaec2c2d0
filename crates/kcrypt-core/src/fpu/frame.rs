//! A section under any policy: claim the registers, save them, and undo both.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem::MaybeUninit;

use super::SimdUnusable;
use super::entry::{Mask, Plan, Save};
use crate::arch::{self, SavedVectors, VectorArea};
use crate::guard::OnExit;
use crate::percpu::{Cpu, status};
use crate::platform::kernel_guard::{KernelGuard, TokenSlot};
use crate::platform::{self, HOSTED, softirq_loop, with_cpu};

/// An open section.
pub struct Frame {
    plan: Plan,
    /// A `VectorArea` or a `TokenSlot`, if the plan needs one. It is valid while the frame lives.
    area: *mut (),
    saved: Cell<SavedVectors>,
    trap_lifted: Cell<bool>,
}

/// Calls `body` inside a section, unless that is refused.
#[inline(never)]
pub(super) fn run<R>(body: impl FnOnce(&Frame) -> R) -> Result<R, SimdUnusable> {
    let plan = enter()?;
    // Here, so that the softirqs which it lets run do not find the save area still on the stack.
    let _unmask = OnExit(|| unmask(plan.mask));
    Ok(match plan.save {
        Save::Stack => run_with_area(plan.mask, body),
        _ if HOSTED => without_area(
            plan,
            #[inline(always)]
            |frame| call(body, frame),
        ),
        _ => run_without_area(plan, body),
    })
}

/// Out of line, so that a section with an area does not pay for this in stack too.
#[inline(never)]
fn run_without_area<R>(plan: Plan, body: impl FnOnce(&Frame) -> R) -> R {
    without_area(plan, body)
}

#[inline(always)]
fn without_area<R>(plan: Plan, body: impl FnOnce(&Frame) -> R) -> R {
    let mut token = TokenSlot::uninit();
    let frame = Frame::new(plan, token.as_mut_ptr().cast());
    frame.save();
    let _restore = OnExit(|| frame.restore());
    body(&frame)
}

/// Out of line, so that other policies do not pay for the area in stack.
#[inline(never)]
fn run_with_area<R>(mask: Mask, body: impl FnOnce(&Frame) -> R) -> R {
    let mut area = MaybeUninit::<VectorArea>::uninit();
    let frame = Frame::new(
        Plan {
            save: Save::Stack,
            mask,
        },
        area.as_mut_ptr().cast(),
    );
    frame.save_as(Save::Stack);
    let _restore = OnExit(
        #[inline(always)]
        || frame.restore_as(Save::Stack),
    );
    // On a kernel's stack, a frame saved is worth a second copy of the code.
    if HOSTED {
        call(body, &frame)
    } else {
        body(&frame)
    }
}

/// Under an OS, the one copy of `body` that all policies share. Going through `dyn` would copy its
/// captures, and that copy stalls on the stores that built them.
#[inline(never)]
fn call<R>(body: impl FnOnce(&Frame) -> R, frame: &Frame) -> R {
    body(frame)
}

/// Masks what the policy asks for, and claims the registers.
#[inline(always)]
fn enter() -> Result<Plan, SimdUnusable> {
    // What `enter_by_policy` would do, in constants.
    if HOSTED
        && let Some(cpu) = platform::cpu()
        && cpu.status.get() == status::ON_STACK
    {
        cpu.status.set(status::ON_STACK + status::ONE_SECTION);
        cpu.counters.sections.increment();
        cpu.counters.state_saves.increment();
        return Ok(Plan::on_stack());
    }
    enter_by_policy()
}

fn enter_by_policy() -> Result<Plan, SimdUnusable> {
    if platform::this_cpu().is_none() {
        return Plan::without_cpu_state().inspect(|plan| mask(plan.mask));
    }
    let interruptible = platform::interrupts_enabled();
    with_cpu(|cpu| enter_on(cpu, interruptible)).unwrap_or(Err(SimdUnusable::Offline))
}

#[inline(always)]
fn enter_on(cpu: &Cpu, interruptible: bool) -> Result<Plan, SimdUnusable> {
    let plan =
        Plan::for_cpu(cpu, interruptible).inspect_err(|_| cpu.counters.refusals.increment())?;
    mask(plan.mask);
    claim(cpu, plan.save);
    cpu.counters.sections.increment();
    if plan.save != Save::Task {
        cpu.counters.state_saves.increment();
    }
    Ok(plan)
}

#[inline(always)]
fn mask(what: Mask) {
    match what {
        Mask::Nothing => {}
        Mask::Preemption => platform::disable_preemption(),
        Mask::Softirqs => platform::mask_softirqs(),
    }
}

#[inline(always)]
fn unmask(what: Mask) {
    if what == Mask::Nothing {
        softirq_loop::poll()
    } else {
        unmask_counted(what)
    }
}

fn unmask_counted(what: Mask) {
    // SAFETY: each call of `unmask` undoes one of `mask`.
    unsafe {
        if what == Mask::Softirqs {
            platform::unmask_softirqs()
        } else {
            platform::enable_preemption()
        }
    }
}

/// What a section adds to the status word.
#[inline(always)]
fn status_bits(save: Save) -> usize {
    status::ONE_SECTION
        + if save == Save::PerCpuArea {
            status::NESTED
        } else {
            0
        }
}

#[inline(always)]
pub fn claim(cpu: &Cpu, save: Save) {
    cpu.status
        .update(|word| word.wrapping_add(status_bits(save)));
}

impl Frame {
    #[inline(always)]
    pub fn new(plan: Plan, area: *mut ()) -> Self {
        Self {
            plan,
            area,
            saved: Cell::default(),
            trap_lifted: Cell::new(false),
        }
    }

    #[inline(never)]
    pub fn save(&self) {
        match self.kernel_guard() {
            // SAFETY: the guard allowed this plan, and `area` is its slot.
            Some(guard) => unsafe { (guard.begin)(self.area.cast()) },
            None => self.save_as(self.plan.save),
        }
    }

    #[inline(never)]
    pub fn restore(&self) {
        match self.kernel_guard() {
            // SAFETY: each call undoes one of `save`, which filled the slot.
            Some(guard) => unsafe { (guard.end)(self.area.cast()) },
            None => self.restore_as(self.plan.save),
        }
    }

    #[inline(always)]
    fn kernel_guard(&self) -> Option<&'static KernelGuard> {
        platform::kernel_guard().filter(|_| self.plan.save == Save::KernelGuard)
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
                (Save::Stack, _) => self.saved.set(arch::save_vectors(self.area.cast(), layout)),
                (Save::PerCpuArea, Some(cpu)) => arch::save_state(cpu.nested.get(), layout),
                _ => {}
            }
        }
    }

    /// Undoes [`Self::save_as`], and then the claim.
    #[inline(always)]
    fn restore_as(&self, save: Save) {
        // SAFETY: `save_as` filled the same area, which the claim has kept for this section.
        unsafe {
            match (save, platform::cpu()) {
                (Save::Stack, _) => arch::restore_vectors(self.area.cast(), self.saved.get()),
                (Save::PerCpuArea, Some(cpu)) => {
                    arch::restore_and_wipe_state(cpu.nested.get(), platform::layout());
                }
                _ => {}
            }
            if !HOSTED && self.trap_lifted.get() {
                platform::restore_fpu_trap();
            }
        }
        with_cpu(|cpu| {
            cpu.status
                .update(|word| word.wrapping_sub(status_bits(save)))
        });
    }

    /// Closes the section and opens it again in the same way, which is sound under any policy:
    /// the context is the same, and no section is open around it.
    #[inline(always)]
    pub fn pause(&self) {
        let Plan { save, mask: masked } = self.plan;
        let alone = |cpu: &Cpu| cpu.status.get() & status::OPEN == status::ONE_SECTION;
        let holds_nothing = masked == Mask::Nothing && self.kernel_guard().is_none();
        if (holds_nothing && !softirq_loop::pending()) || with_cpu(alone) == Some(false) {
            return;
        }
        // Beside a save area, a kernel's stack feels each further frame.
        let is_tight = !HOSTED && save == Save::Stack;
        if is_tight {
            self.restore_as(Save::Stack);
        } else {
            self.restore();
        }
        let _reopen = OnExit(
            #[inline(always)]
            || {
                mask(masked);
                with_cpu(|cpu| claim(cpu, save));
                if is_tight {
                    self.save_as(Save::Stack);
                } else {
                    self.save();
                }
            },
        );
        unmask(masked);
    }
}
