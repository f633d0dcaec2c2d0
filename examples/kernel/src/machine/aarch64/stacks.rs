//! Moving between tasks' kernel stacks.

use core::arch::naked_asm;

/// What [`switch`] must find on a new stack, to call `entry(argument)`.
pub fn first_frame(entry: extern "C" fn(usize) -> !, argument: usize) -> [usize; 12] {
    [argument, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, entry as usize]
}

/// Traps from user mode arrive on SP_EL1, which the way out left on the task's kernel stack.
///
/// # Safety
/// It has no conditions on this architecture.
pub unsafe fn set_kernel_stack(_top: usize) {}

/// Parks the caller's stack pointer in `from` and continues on `to`.
///
/// # Safety
/// Interrupts are off. `to` was parked here or points to a [`first_frame`], and no CPU is using it.
#[unsafe(naked)]
pub unsafe extern "C" fn switch(from: *mut usize, to: usize) {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!",
        "stp x27, x28, [sp, #-16]!",
        "stp x25, x26, [sp, #-16]!",
        "stp x23, x24, [sp, #-16]!",
        "stp x21, x22, [sp, #-16]!",
        "stp x19, x20, [sp, #-16]!",
        "mov x2, sp",
        "str x2, [x0]",
        "mov sp, x1",
        "ldp x19, x20, [sp], #16",
        "ldp x21, x22, [sp], #16",
        "ldp x23, x24, [sp], #16",
        "ldp x25, x26, [sp], #16",
        "ldp x27, x28, [sp], #16",
        "ldp x29, x30, [sp], #16",
        "mov x0, x19", // the argument, for a new task
        "ret",
    )
}
