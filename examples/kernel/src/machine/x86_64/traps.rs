//! The interrupt descriptor table, and the frame that a trap leaves on the stack.

use core::arch::{asm, global_asm};

use spin::Once;
use x86_64::registers::control::Cr2;
use x86_64::structures::idt::InterruptDescriptorTable;
use x86_64::{PrivilegeLevel, VirtAddr};

use super::segments::{NMI_STACK_INDEX, USER_CODE, USER_DATA};
use crate::machine::Trap;

const NMI: u8 = 2;
const PAGE_FAULT: u8 = 14;
pub(super) const TIMER: u8 = 32;
const SYSTEM_CALL: u8 = 33;

const INTERRUPTS_ON: usize = 1 << 9;

global_asm!(
    include_str!("traps.s"),
    vectors = const SYSTEM_CALL + 1,
    handler = sym crate::interrupts::handle,
);

unsafe extern "C" {
    fn trap_stubs();
    fn trap_return();
}

/// Enters the kernel from user mode.
pub fn system_call(argument: usize) {
    // SAFETY: the kernel preserves every register.
    unsafe { asm!("int {}", const SYSTEM_CALL, in("rdi") argument) }
}

/// The interrupted code's integer registers.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Frame {
    rax: usize,
    rdi: usize,
    others: [usize; 13],
    vector: usize,
    error: usize,
    pub(super) rip: usize,
    cs: usize,
    flags: usize,
    rsp: usize,
    ss: usize,
}

impl Frame {
    /// A frame that calls `function(argument)` in user mode, on the stack below `stack_top`.
    pub fn user_call(
        function: extern "C" fn(usize) -> !,
        argument: usize,
        stack_top: usize,
    ) -> Self {
        Self {
            rip: function as usize,
            rdi: argument,
            rsp: (stack_top & !15) - 8,
            cs: USER_CODE.0.into(),
            ss: USER_DATA.0.into(),
            flags: INTERRUPTS_ON,
            ..Self::default()
        }
    }

    /// Leaves the kernel for this frame.
    ///
    /// # Safety
    /// Interrupts are off, and the frame's stack is the task's own.
    pub unsafe fn resume(&self) -> ! {
        // SAFETY: `trap_return` pops exactly one `Frame`.
        unsafe { asm!("mov rsp, {}", "jmp {}", in(reg) self, sym trap_return, options(noreturn)) }
    }

    /// It must be asked before anything else can fault.
    pub fn trap(&self) -> Trap {
        match self.vector as u8 {
            TIMER => Trap::Tick,
            NMI => Trap::Nmi,
            PAGE_FAULT => Trap::PageFault {
                address: Cr2::read_raw() as usize,
            },
            SYSTEM_CALL => Trap::SystemCall,
            _ => Trap::Unexpected,
        }
    }

    /// What was passed to [`system_call`].
    pub fn argument(&self) -> usize {
        self.rdi
    }

    pub fn user_stack_pointer(&self) -> usize {
        self.rsp
    }

    pub fn in_user_mode(&self) -> bool {
        self.cs & 3 == 3
    }

    /// Whether the trap stopped a kernel driver, with its vector registers live.
    ///
    /// The evidence owes nothing to kcrypt's bookkeeping: the next instruction is an AES round or
    /// a carry-less product, or a vector load if this is a page fault. So it undercounts.
    pub fn in_driver(&self) -> bool {
        // SAFETY: code is mapped, and is followed by more of the image.
        let code = unsafe { (self.rip as *const [u8; 5]).read() };
        let (map, opcode) = match code {
            [0x62, map, _, _, opcode] | [0xc4, map, _, opcode, _] => (map & 3, opcode),
            [0xc5, _, opcode, ..] => (1, opcode),
            [0x66 | 0xf3, 0x40..=0x4f, 0x0f, first, second]
            | [0x66 | 0xf3, 0x0f, first, second, _] => match first {
                0x38 => (2, second),
                0x3a => (3, second),
                _ => (1, first),
            },
            [0x40..=0x4f, 0x0f, opcode @ 0x10, ..] | [0x0f, opcode @ 0x10, ..] => (1, opcode),
            _ => return false,
        };
        let cipher = matches!((map, opcode), (2, 0xdc..=0xdf) | (3, 0x44));
        !self.in_user_mode() && (cipher || self.vector == PAGE_FAULT.into())
    }
}

pub(super) fn init() {
    static IDT: Once<InterruptDescriptorTable> = Once::new();
    let stub = |vector: u8| VirtAddr::from_ptr(trap_stubs as *const ()) + 16 * u64::from(vector);
    let idt = IDT.call_once(|| {
        let mut idt = InterruptDescriptorTable::new();
        // SAFETY: each stub handles the vector that it is given, and NMIs do not nest.
        unsafe {
            // Any exception without an entry arrives as a protection fault.
            idt.general_protection_fault.set_handler_addr(stub(13));
            idt.page_fault.set_handler_addr(stub(PAGE_FAULT));
            idt[TIMER].set_handler_addr(stub(TIMER));
            idt[NMI]
                .set_handler_addr(stub(NMI))
                .set_stack_index(NMI_STACK_INDEX);
            let system_call = idt[SYSTEM_CALL].set_handler_addr(stub(SYSTEM_CALL));
            system_call.set_privilege_level(PrivilegeLevel::Ring3);
        }
        idt
    });
    idt.load();
}
