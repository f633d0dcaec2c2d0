//! The few system calls that the bare probe makes.

use core::arch::asm;
use core::fmt;

const WRITE: usize = 64;
const EXIT: usize = 93;
const SIGACTION: usize = 134;
const MMAP: usize = 222;
const MPROTECT: usize = 226;

/// # Safety
/// The call must be sound with these arguments.
unsafe fn system_call(number: usize, arguments: [usize; 6]) -> isize {
    let [a, b, c, d, e, f] = arguments;
    let result;
    // SAFETY: the caller's promise; Linux changes only x0.
    unsafe {
        asm!("svc #0", in("x8") number, inlateout("x0") a => result, in("x1") b, in("x2") c,
            in("x3") d, in("x4") e, in("x5") f, options(nostack));
    }
    result
}

/// Standard output.
pub struct Output;

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let address = text.as_ptr().expose_provenance();
        // SAFETY: it only reads `text`.
        let written = unsafe { system_call(WRITE, [1, address, text.len(), 0, 0, 0]) };
        (written == text.len() as isize)
            .then_some(())
            .ok_or(fmt::Error)
    }
}

pub fn exit(status: usize) -> ! {
    loop {
        // SAFETY: it ends the process.
        unsafe { system_call(EXIT, [status, 0, 0, 0, 0, 0]) };
    }
}

/// Linux's `ucontext_t`, as far as the program counter.
#[repr(C)]
pub struct SignalContext {
    _before_registers: [u64; 23],
    pub registers: [u64; 31],
    _sp: u64,
    pub pc: *const u32,
}

/// Has `handler` called for each illegal instruction.
///
/// # Safety
/// The program must be sound when it resumes from the context that the handler leaves.
pub unsafe fn catch_illegal_instructions(handler: extern "C" fn(i32, usize, &mut SignalContext)) {
    const SIGILL: usize = 4;
    const SA_SIGINFO: usize = 4;
    const MASK_BYTES: usize = 8;
    let action = [handler as usize, SA_SIGINFO, 0, 0];
    let action = action.as_ptr().expose_provenance();
    // SAFETY: it only reads `action`, and the caller answers for the handler.
    let result = unsafe { system_call(SIGACTION, [SIGILL, action, 0, MASK_BYTES, 0, 0]) };
    assert_eq!(result, 0, "sigaction fails");
}

/// Memory with an inaccessible page on each side, whatever the page size.
pub fn guarded_pages() -> &'static mut [u8] {
    const SIZE: usize = 64 * 1024;
    const PRIVATE_ANONYMOUS: usize = 0x22;
    const READ_WRITE: usize = 3;
    // SAFETY: the mapping is new and never unmapped, and its middle third is made accessible.
    unsafe {
        let start = system_call(MMAP, [0, 3 * SIZE, 0, PRIVATE_ANONYMOUS, usize::MAX, 0]);
        let middle = usize::try_from(start).expect("mmap fails") + SIZE;
        assert_eq!(
            system_call(MPROTECT, [middle, SIZE, READ_WRITE, 0, 0, 0]),
            0
        );
        core::slice::from_raw_parts_mut(core::ptr::with_exposed_provenance_mut(middle), SIZE)
    }
}
