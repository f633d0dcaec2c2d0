//! The vector registers as plain data. Compiled code never uses them on this target.

use core::arch::global_asm;
use core::mem::offset_of;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use x86_64::registers::control::{Cr0, Cr0Flags, Cr4, Cr4Flags};
use x86_64::registers::xcontrol::{XCr0, XCr0Flags};

use super::traps::Frame;

global_asm!(include_str!("registers.s"), mxcsr = const offset_of!(Registers, mxcsr));

unsafe extern "C" {
    fn load_registers(from: *const Registers, width: usize);
    fn store_registers(to: *mut Registers, width: usize) -> bool;
    fn store_registers_failed();
}

static WIDTH: AtomicUsize = AtomicUsize::new(16);

/// Notes how wide the registers are, once they have been turned on.
pub fn measure() {
    if Cr4::read().contains(Cr4Flags::OSXSAVE) {
        for (component, width) in [(XCr0Flags::AVX, 32), (XCr0Flags::HI16_ZMM, 64)] {
            if XCr0::read().contains(component) {
                WIDTH.store(width, Relaxed);
            }
        }
    }
}

/// Makes vector instructions undefined, with CR0.EM.
pub fn turn_off() {
    // SAFETY: compiled code uses no vector instruction.
    unsafe { Cr0::update(|cr0| cr0.insert(Cr0Flags::EMULATE_COPROCESSOR)) }
}

/// Turns on the xmm registers alone, as some firmware does. The CPU must have XSAVE.
pub fn turn_on_without_avx() {
    // SAFETY: these bits only enable instructions.
    unsafe {
        Cr4::update(|cr4| cr4.insert(Cr4Flags::OSXSAVE | Cr4Flags::OSFXSR));
        XCr0::write(XCr0Flags::X87 | XCr0Flags::SSE);
    }
}

/// Sets whether vector instructions trap, as for lazy switching: CR0.TS.
pub fn set_trap(on: bool) {
    // SAFETY: compiled code uses no vector instruction.
    unsafe { Cr0::update(|cr0| cr0.set(Cr0Flags::TASK_SWITCHED, on)) }
}

pub fn is_trapping() -> bool {
    Cr0::read().contains(Cr0Flags::TASK_SWITCHED)
}

/// The size of a vector register, in bytes.
pub fn width() -> usize {
    WIDTH.load(Relaxed)
}

/// Every vector and mask register that the CPU has, packed, and MXCSR.
#[derive(Clone)]
#[repr(C)]
pub struct Registers {
    words: [u64; 32 * 8 + 8],
    mxcsr: u32,
}

impl Registers {
    /// What a new task starts with.
    pub const INITIAL: Self = Self {
        words: [0; _],
        mxcsr: 0x1f80,
    };

    /// A different value in every lane, and an MXCSR with odd rounding and exceptions unmasked.
    pub fn canaries(seed: u64) -> Self {
        Self {
            words: core::array::from_fn(|i| {
                (seed << 16 | i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }),
            mxcsr: 0x8000 | (seed as u32 % 3 + 1) << 13,
        }
    }

    /// Changes one lane, so that an older copy of these registers no longer passes for them.
    pub fn set_serial(&mut self, serial: u64) {
        self.words[0] = serial;
    }

    pub fn load(&self) {
        // SAFETY: the width is the CPU's, and the compiler keeps nothing in these registers.
        unsafe { load_registers(self, width()) }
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
        unsafe { store_registers(address, width()) }
    }

    /// If this page fault came from `try_store`, makes that fail, and returns true.
    pub fn abandon_store(frame: &mut Frame) -> bool {
        let [start, end] = [
            store_registers as *const (),
            store_registers_failed as *const (),
        ]
        .map(|f| f.addr());
        let ours = (start..end).contains(&frame.rip);
        if ours {
            frame.rip = end;
        }
        ours
    }
}

impl PartialEq for Registers {
    fn eq(&self, other: &Self) -> bool {
        // By words: this target's `memcmp` goes a byte at a time.
        let used = if width() == 64 {
            self.words.len()
        } else {
            2 * width()
        };
        let pairs = self.words[..used].iter().zip(&other.words);
        pairs.fold(0, |difference, (a, b)| difference | (a ^ b)) == 0 && self.mxcsr == other.mxcsr
    }
}
