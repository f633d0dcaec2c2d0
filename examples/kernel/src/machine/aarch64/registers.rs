//! The vector registers as plain data. Compiled code never uses them on this target.

use core::arch::global_asm;

use super::traps::Frame;

global_asm!(include_str!("registers.s"));

unsafe extern "C" {
    fn load_registers(from: *const Registers);
    fn store_registers(to: *mut Registers) -> bool;
    fn store_registers_failed();
}

const FPEN: usize = 0b11 << 20;

/// NEON has one width.
pub fn measure() {}

/// The size of a vector register, in bytes.
pub fn width() -> usize {
    16
}

/// The trap is the only way to turn vector instructions off.
pub fn turn_off() {
    set_trap(true);
}

/// Sets whether vector instructions trap, as for lazy switching: CPACR_EL1.FPEN.
pub fn set_trap(on: bool) {
    let others = read_register!("cpacr_el1") & !FPEN;
    // SAFETY: compiled code uses no vector instruction.
    unsafe { write_register!("cpacr_el1", others | if on { 0 } else { FPEN }) }
}

pub fn is_trapping() -> bool {
    read_register!("cpacr_el1") & FPEN == 0
}

/// Every vector register, FPCR and FPSR.
#[derive(Clone)]
#[repr(C)]
pub struct Registers {
    words: [u64; 32 * 2],
    fpcr: u64,
    fpsr: u64,
}

impl Registers {
    /// What a new task starts with.
    pub const INITIAL: Self = Self {
        words: [0; _],
        fpcr: 0,
        fpsr: 0,
    };

    /// A different value in every lane, odd rounding, and some exception flags.
    pub fn canaries(seed: u64) -> Self {
        Self {
            words: core::array::from_fn(|i| {
                (seed << 16 | i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }),
            fpcr: (seed % 3 + 1) << 22,
            fpsr: seed % 31 + 1,
        }
    }

    /// Changes one lane, so that an older copy of these registers no longer passes for them.
    pub fn set_serial(&mut self, serial: u64) {
        self.words[0] = serial;
    }

    pub fn load(&self) {
        // SAFETY: the compiler keeps nothing in these registers.
        unsafe { load_registers(self) }
    }

    pub fn store(&mut self) {
        // SAFETY: a reference is valid for writes.
        unsafe { Self::try_store(self) };
    }

    /// Stores the registers straight to `address`. False means that a page was not there.
    ///
    /// # Safety
    /// Whatever is mapped at `address` may be overwritten.
    pub unsafe fn try_store(address: *mut Self) -> bool {
        // SAFETY: by the caller's promise, and `abandon_store` for what is not mapped.
        unsafe { store_registers(address) }
    }

    /// If this page fault came from `try_store`, makes that fail, and returns true.
    pub fn abandon_store(frame: &mut Frame) -> bool {
        let [start, end] = [
            store_registers as *const (),
            store_registers_failed as *const (),
        ]
        .map(|f| f.addr());
        let ours = (start..end).contains(&frame.elr);
        if ours {
            frame.elr = end;
        }
        ours
    }
}

impl PartialEq for Registers {
    fn eq(&self, other: &Self) -> bool {
        // By words: this target's `memcmp` goes a byte at a time.
        let pairs = self.words.iter().zip(&other.words);
        pairs.fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
            && (self.fpcr, self.fpsr) == (other.fpcr, other.fpsr)
    }
}
