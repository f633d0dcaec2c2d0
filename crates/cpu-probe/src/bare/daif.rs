//! A stand-in for the interrupt masks in DAIF. A process faults when it touches the real ones, so
//! the signal handler carries each such instruction out on a variable.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::linux::{self, SignalContext};

pub const FIQ: u64 = 1 << 6;
pub const IRQ: u64 = 1 << 7;
pub const SERROR: u64 = 1 << 8;

static DAIF: AtomicU64 = AtomicU64::new(0);

pub fn get() -> u64 {
    DAIF.load(Relaxed)
}

pub fn set(masks: u64) {
    DAIF.store(masks, Relaxed);
}

pub fn emulate() {
    // SAFETY: the handler does what the instruction would have done, or panics.
    unsafe { linux::catch_illegal_instructions(carry_out) };
}

extern "C" fn carry_out(_signal: i32, _info: usize, context: &mut SignalContext) {
    const MRS_DAIF: u32 = 0xd53b_4220;
    const MSR_DAIFSET: u32 = 0xd503_40df;
    const MSR_DAIFCLR: u32 = 0xd503_40ff;
    const REGISTER: u32 = 0x1f;
    const IMMEDIATE: u32 = 0xf00;
    // SAFETY: the CPU has just fetched it, and the program's code is readable.
    let instruction = unsafe { context.pc.read() };
    let masks = u64::from(instruction & IMMEDIATE) >> 8 << 6;
    match instruction & !IMMEDIATE {
        MSR_DAIFSET => set(get() | masks),
        MSR_DAIFCLR => set(get() & !masks),
        _ if instruction & !REGISTER == MRS_DAIF => {
            context.registers[(instruction & REGISTER) as usize] = get();
        }
        _ => panic!("illegal instruction {instruction:#010x}"),
    }
    context.pc = context.pc.wrapping_add(1);
}
