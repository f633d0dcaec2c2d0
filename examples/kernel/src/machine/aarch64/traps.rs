//! The exception vectors, and the frame that a trap leaves on the stack.

use core::arch::{asm, global_asm};

use crate::machine::Trap;

/// The vectors of one source, in order.
const EXCEPTION: usize = 0;
const IRQ: usize = 1;
const FIQ: usize = 2;

/// Classes of exception, in ESR_EL1.
const SUPERVISOR_CALL: usize = 0x15;
const USER_DATA_ABORT: usize = 0x24;
const KERNEL_DATA_ABORT: usize = 0x25;

global_asm!(
    include_str!("traps.s"),
    frame_size = const size_of::<Frame>(),
    fiq = const FIQ,
    handler = sym crate::interrupts::handle,
);

unsafe extern "C" {
    fn trap_vectors();
    fn trap_return();
}

/// Enters the kernel from user mode.
pub fn system_call(argument: usize) {
    // SAFETY: the kernel preserves every register.
    unsafe { asm!("svc #0", in("x0") argument) }
}

/// The interrupted code's integer registers.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub struct Frame {
    x: [usize; 31],
    sp_el0: usize,
    pub(super) elr: usize,
    spsr: usize,
    esr: usize,
    far: usize,
    vector: usize,
}

impl Frame {
    /// A frame that calls `function(argument)` in user mode, on the stack below `stack_top`.
    pub fn user_call(
        function: extern "C" fn(usize) -> !,
        argument: usize,
        stack_top: usize,
    ) -> Self {
        let mut frame = Self {
            elr: function as usize,
            sp_el0: stack_top & !15,
            ..Self::default()
        };
        frame.x[0] = argument;
        frame
    }

    /// Leaves the kernel for this frame.
    ///
    /// # Safety
    /// Interrupts are off, the frame's stack is the task's own, and it lies on the kernel stack.
    pub unsafe fn resume(&self) -> ! {
        // SAFETY: `trap_return` pops exactly one `Frame`.
        unsafe { asm!("mov sp, {}", "b {}", in(reg) self, sym trap_return, options(noreturn)) }
    }

    pub fn trap(&self) -> Trap {
        match (self.vector, self.esr >> 26 & 0x3f) {
            (IRQ, _) => Trap::Tick,
            (FIQ, _) => Trap::Nmi,
            (EXCEPTION, USER_DATA_ABORT | KERNEL_DATA_ABORT) => {
                Trap::PageFault { address: self.far }
            }
            (EXCEPTION, SUPERVISOR_CALL) => Trap::SystemCall,
            _ => Trap::Unexpected,
        }
    }

    /// What was passed to [`system_call`].
    pub fn argument(&self) -> usize {
        self.x[0]
    }

    pub fn user_stack_pointer(&self) -> usize {
        self.sp_el0
    }

    pub fn in_user_mode(&self) -> bool {
        self.spsr & 0xf == 0
    }

    /// Whether the trap stopped a kernel driver, with its vector registers live.
    ///
    /// The evidence owes nothing to kcrypt's bookkeeping: the next instruction is an AES step or
    /// a carry-less product, or a vector load or store if this is a page fault. So it undercounts.
    pub fn in_driver(&self) -> bool {
        // SAFETY: code is mapped.
        let code = unsafe { (self.elr as *const u32).read() };
        let aes = code & 0xffff_cc00 == 0x4e28_4800;
        let pmull = code & 0xbfe0_fc00 == 0x0ee0_e000;
        let vector_access = code & 0x0e00_0000 == 0x0c00_0000;
        !self.in_user_mode() && (aes || pmull || self.vector == EXCEPTION && vector_access)
    }
}

pub(super) fn init() {
    // SAFETY: `traps.s` lays the table out.
    unsafe { write_register!("vbar_el1", trap_vectors as *const ()) }
}
