//! Measuring a call's stack: paint it, make the call, and see how much paint is left.

use core::arch::asm;
use core::cell::Cell;

use kcrypt::Error;

use crate::report;

/// Reports, when it is dropped, the deepest call that it has measured.
pub struct Meter {
    driver: &'static str,
    name: &'static str,
    deepest: Cell<usize>,
}

impl Meter {
    pub fn new(driver: &'static str, name: &'static str) -> Self {
        Self {
            driver,
            name,
            deepest: Cell::new(0),
        }
    }

    /// Makes `call`, with interrupts off. It must succeed, or else find a bad tag.
    pub fn measure<T>(&self, call: impl FnOnce() -> Result<T, Error>) {
        self.measure_keyed(&[], call);
    }

    /// The same for a call that sets `key` up, and must leave none of it on the stack.
    pub fn measure_keyed<T>(&self, key: &[u8], call: impl FnOnce() -> Result<T, Error>) {
        let (mut call, mut outcome) = (Some(call), Ok(()));
        let (depth, has_key) = inspect(key, &mut || {
            if let Some(call) = call.take() {
                outcome = call().map(drop);
            }
        });
        assert!(
            matches!(
                outcome,
                Ok(()) | Err(Error::BadTag | Error::PacketsFailed { .. })
            ),
            "{} {}: {outcome:?}",
            self.driver,
            self.name
        );
        assert!(!has_key, "{} {}: the key is left", self.driver, self.name);
        self.deepest.update(|deepest| deepest.max(depth));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        report!("stack.{} {}={}", self.driver, self.name, self.deepest.get());
    }
}

/// How deep `call` goes, and whether it leaves a word of `key` there. An AES schedule starts with
/// its key.
#[inline(never)]
fn inspect(key: &[u8], call: &mut dyn FnMut()) -> (usize, bool) {
    const PAINT: u64 = 0x5ca1_ab1e_5ca1_ab1e;
    const WORDS: usize = 1024;
    let (bottom, above_first_change): (usize, usize);
    // SAFETY: the stack below its pointer is free, since this target has no red zone.
    unsafe {
        asm!(
            "lea {bottom}, [rsp - {bytes}]",
            "mov rdi, {bottom}",
            "rep stosq",
            bottom = out(reg) bottom,
            bytes = const WORDS * 8,
            out("rdi") _,
            inout("rcx") WORDS => _,
            in("rax") PAINT,
        );
    }
    core::hint::black_box(call)();
    // SAFETY: this reads the memory painted above.
    unsafe {
        asm!("repe scasq", inout("rdi") bottom => _, inout("rcx") WORDS => above_first_change, in("rax") PAINT)
    };
    let (used, mut has_key) = (above_first_change + 1, false);
    for word in key.as_chunks::<8>().0 {
        let found: u8;
        // SAFETY: this reads the part of that memory which the call has used.
        unsafe {
            asm!(
                "repne scasq",
                "sete {found}",
                found = out(reg_byte) found,
                inout("rdi") bottom + (WORDS - used) * 8 => _,
                inout("rcx") used => _,
                in("rax") u64::from_ne_bytes(*word),
            );
        }
        has_key |= found != 0;
    }
    (used * 8, has_key)
}
