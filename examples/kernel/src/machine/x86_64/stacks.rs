//! Moving between tasks' kernel stacks.

use core::arch::naked_asm;

pub use super::segments::set_kernel_stack;

/// What [`switch`] must find on a new stack, to call `entry(argument)`.
pub fn first_frame(entry: extern "C" fn(usize) -> !, argument: usize) -> [usize; 8] {
    // The last slot gives `entry` an aligned stack.
    [argument, 0, 0, 0, 0, 0, entry as usize, 0]
}

/// Parks the caller's stack pointer in `from` and continues on `to`.
///
/// # Safety
/// Interrupts are off. `to` was parked here or points to a [`first_frame`], and no CPU is using it.
#[unsafe(naked)]
pub unsafe extern "C" fn switch(from: *mut usize, to: usize) {
    naked_asm!(
        ".irp register, r15, r14, r13, r12, rbp, rbx",
        "push \\register",
        ".endr",
        "mov [rdi], rsp",
        "mov rsp, rsi",
        ".irp register, rbx, rbp, r12, r13, r14, r15",
        "pop \\register",
        ".endr",
        "mov rdi, rbx", // the argument, for a new task
        "ret",
    )
}
