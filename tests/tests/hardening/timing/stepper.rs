//! Single-stepping with the trap flag.

use std::arch::asm;
use std::cell::Cell;
use std::sync::Once;
use std::{mem, ptr};

/// The general registers, in the order of their encodings, and the next instruction's address.
#[derive(Clone, Copy)]
pub struct State {
    pub registers: [u64; 16],
    pub rip: u64,
}

type Visitor<'a> = &'a mut dyn FnMut(&State);

thread_local! {
    /// Points to a [`Visitor`].
    static VISITOR: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

extern "C" fn on_trap(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    use libc::*;
    const ORDER: [c_int; 16] = [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9,
        REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    ];
    // SAFETY: the kernel passes a context, and only `run` sets the flag, while its visitor lives.
    let (context, visit) = unsafe {
        (
            &*context.cast::<ucontext_t>(),
            &mut *VISITOR.get().cast::<Visitor<'_>>(),
        )
    };
    let value = |register: c_int| context.uc_mcontext.gregs[register as usize] as u64;
    visit(&State {
        registers: ORDER.map(value),
        rip: value(REG_RIP),
    });
}

/// Shows `visit` the state before each instruction of `step`. Only one of the two may allocate.
#[inline(never)]
pub fn run(step: &mut dyn FnMut(), mut visit: Visitor<'_>) {
    static HANDLER: Once = Once::new();
    // SAFETY: zeros are a valid action, and the handler has the signature that its flag promises.
    HANDLER.call_once(|| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_trap as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO;
        assert_eq!(libc::sigaction(libc::SIGTRAP, &action, ptr::null_mut()), 0);
    });
    VISITOR.set((&raw mut visit).cast());
    // SAFETY: the trap flag only makes the handler run, and the stack is left as it was.
    unsafe {
        asm!("pushfq; bts qword ptr [rsp], 8; popfq");
        step();
        asm!("pushfq; btr qword ptr [rsp], 8; popfq");
    }
}
