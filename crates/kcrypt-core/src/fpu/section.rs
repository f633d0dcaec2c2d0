//! The section and its token.

use core::fmt;
use core::marker::PhantomData;

use super::SimdUnusable;
use super::float::FloatScope;
use super::frame::{self, Frame};
use super::word_copy::WordCopy;
use crate::guard::OnExit;
use crate::percpu::{Cpu, status};
use crate::platform::{self, HOSTED, softirq_loop};

/// Proof that a section is open, and so that the vector registers are the holder's.
///
/// It cannot outlive its closure,
///
/// ```compile_fail
/// let escaped = kcrypt_core::fpu::with_section(|section| section);
/// ```
///
/// ```compile_fail,E0521
/// let mut escaped = None;
/// kcrypt_core::fpu::with_section(|section| escaped = Some(section));
/// ```
///
/// move to another thread,
///
/// ```compile_fail,E0277
/// kcrypt_core::fpu::with_section(|section| {
///     std::thread::scope(|scope| drop(scope.spawn(move || section.yield_now())));
/// });
/// ```
///
/// be lent to one,
///
/// ```compile_fail,E0277
/// kcrypt_core::fpu::with_section(|section| {
///     std::thread::scope(|scope| drop(scope.spawn(|| section.yield_now())));
/// });
/// ```
///
/// or be copied.
///
/// ```compile_fail,E0382
/// kcrypt_core::fpu::with_section(|section| drop((section, section)));
/// ```
pub struct Section<'a> {
    /// `None` for a section that was opened inline.
    frame: Option<&'a Frame>,
    float: Option<&'a FloatScope>,
    this_cpu_only: PhantomData<*mut ()>,
}

impl<'a> Section<'a> {
    #[inline(always)]
    fn new(frame: Option<&'a Frame>) -> Self {
        Self {
            frame,
            float: None,
            this_cpu_only: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn with_float(self, float: &'a FloatScope) -> Self {
        Self {
            float: Some(float),
            ..self
        }
    }

    /// Lets pending softirqs, and on bare metal other tasks, run; then carries on. It cannot fail,
    /// and is nearly free if nothing waits. Vector registers do not keep their values across it.
    ///
    /// It does nothing while another section is open, inside this one or around it. Without
    /// per-CPU state that cannot be known, and it lets go of just what this section holds back.
    #[inline(always)]
    pub fn yield_now(&self) {
        if softirq_loop::pending() || platform::wants_yield() {
            pause(self.frame, self.float);
        }
    }
}

impl fmt::Debug for Section<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Section").finish_non_exhaustive()
    }
}

/// Runs `f` inside a section. Softirqs that it held back run as it ends, and unwinding ends it too.
///
/// `f` may use the vector registers of [`cpu::features`](crate::cpu::features). For floating
/// point see [`with_float_section`](super::with_float_section).
///
/// # Errors
/// If the [`Policy`](super::Policy) refuses SIMD in this context. `f` is then not called.
#[doc(alias("kernel_fpu_begin", "kernel_neon_begin"))]
#[inline(always)]
pub fn with_section<R>(f: impl FnOnce(Section<'_>) -> R) -> Result<R, SimdUnusable> {
    if HOSTED && let Some(cpu) = platform::cpu() {
        // The stores are of constants, so no dependency chain runs from one request to the next.
        if cpu.status.get() == 0 {
            cpu.status.set(status::INLINE);
            cpu.counters
                .inline_sections
                .update(|count| count.wrapping_add(1));
            let _close = OnExit(
                #[inline(always)]
                || close_inline(cpu),
            );
            return Ok(f(Section::new(None)));
        }
        cold_path();
        return WordCopy::send(
            f,
            #[inline(always)]
            |f| {
                frame::run(
                    #[inline(always)]
                    move |frame| f.take()(Section::new(Some(frame))),
                )
            },
        );
    }
    frame::run(
        #[inline(always)]
        move |frame| f(Section::new(Some(frame))),
    )
}

/// Marks the branch that calls it as rare. `core::hint::cold_path` needs Rust 1.95.
#[cold]
#[inline(always)]
fn cold_path() {}

#[inline(always)]
fn close_inline(cpu: &Cpu) {
    cpu.status.set(0);
    softirq_loop::poll();
}

#[cold]
fn pause(frame: Option<&Frame>, float: Option<&FloatScope>) {
    // The guards put the section back even if a softirq handler panics: the token may outlive that.
    let _float = float.map(FloatScope::suspend);
    match (frame, platform::cpu()) {
        (Some(frame), _) => frame.pause(),
        (None, Some(cpu)) if cpu.status.get() == status::INLINE => {
            let _reopen = OnExit(|| cpu.status.set(status::INLINE));
            close_inline(cpu);
        }
        (None, _) => {}
    }
}
