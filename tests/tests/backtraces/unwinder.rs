//! The unwinder that panics, `backtrace` and in-process profilers use.

use std::ffi::{c_int, c_void};

type Visitor<'a> = &'a mut dyn FnMut(&Frame) -> bool;

#[expect(improper_ctypes, reason = "the visitor is only passed back")]
unsafe extern "C" {
    fn _Unwind_Backtrace(
        each: extern "C" fn(Frame, &mut Visitor<'_>) -> c_int,
        visitor: &mut Visitor<'_>,
    ) -> c_int;
    fn _Unwind_GetCFA(frame: *mut c_void) -> u64;
    #[cfg(target_arch = "x86_64")]
    fn _Unwind_GetIP(frame: *mut c_void) -> u64;
    #[cfg(target_arch = "x86_64")]
    fn _Unwind_GetGR(frame: *mut c_void, number: c_int) -> u64;
}

/// A function's state, as it would be once its callee had returned.
#[repr(transparent)]
pub struct Frame(*mut c_void);

impl Frame {
    pub fn stack_pointer(&self) -> u64 {
        // SAFETY: a frame is only lent out while the unwinder stands at it.
        unsafe { _Unwind_GetCFA(self.0) }
    }

    #[cfg(target_arch = "x86_64")]
    pub fn address(&self) -> u64 {
        // SAFETY: as in `stack_pointer`.
        unsafe { _Unwind_GetIP(self.0) }
    }

    /// rbx, rbp and r12 to r15.
    #[cfg(target_arch = "x86_64")]
    pub fn callee_saved(&self) -> [u64; 6] {
        // SAFETY: as in `stack_pointer`, and these DWARF numbers have a value in every frame.
        [3, 6, 12, 13, 14, 15].map(|number| unsafe { _Unwind_GetGR(self.0, number) })
    }
}

/// Walks up the stack, and gives the first thing that `pick` finds. It does not allocate.
pub fn find<T>(pick: impl Fn(&Frame) -> Option<T>) -> Option<T> {
    extern "C" fn each(frame: Frame, is_last: &mut Visitor<'_>) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 4;
        if is_last(&frame) { STOP } else { GO_ON }
    }
    let mut found = None;
    let mut is_last: Visitor<'_> = &mut |frame| {
        found = pick(frame);
        found.is_some()
    };
    // SAFETY: the visitor outlives the call, and is only passed on to `each`.
    unsafe { _Unwind_Backtrace(each, &mut is_last) };
    found
}
