//! Each CPU's two timers: the virtual one ticks as an IRQ, and the physical one raises FIQs.
//!
//! Both lines follow their timer, so the GIC needs no acknowledgement.

use core::arch::asm;

use super::write_device;

const DISTRIBUTOR: usize = 0x0800_0000;
const CPU_INTERFACE: usize = 0x0801_0000;
const TICK_LINE: usize = 27;
const NMI_LINE: usize = 30;
/// The speed that the emulator is set to.
const INSTRUCTIONS_PER_SECOND: usize = 1_000_000;

pub(super) fn init() {
    write_device(DISTRIBUTOR + 0x80, 1 << TICK_LINE); // group 1; the NMI stays in group 0
    write_device(DISTRIBUTOR + 0x400 + TICK_LINE - 3, 0x80 << 24); // a lower priority
    write_device(DISTRIBUTOR + 0x100, 1 << TICK_LINE | 1 << NMI_LINE); // enable
    write_device(DISTRIBUTOR, 0b11); // both groups
    write_device(CPU_INTERFACE + 4, 0xff); // every priority
    write_device(CPU_INTERFACE, 0b1011); // both groups, and group 0 as FIQs
    // SAFETY: the vectors are in place.
    unsafe { asm!("msr daifclr, #1", options(nostack, preserves_flags)) };
}

/// Asks for one timer interrupt on this CPU, after the machine has run about `instructions` more.
pub fn tick_after(instructions: u32) {
    let counts = instructions as usize * read_register!("cntfrq_el0") / INSTRUCTIONS_PER_SECOND;
    // SAFETY: the timer only raises an interrupt.
    unsafe {
        write_register!("cntv_tval_el0", counts);
        write_register!("cntv_ctl_el0", 1_usize);
    }
}

pub fn acknowledge_tick() {
    // SAFETY: this stops the timer.
    unsafe { write_register!("cntv_ctl_el0", 0_usize) }
}

/// Starts 16 NMIs a second on this CPU.
pub fn start_nmis() {
    acknowledge_nmi(1);
    // SAFETY: the timer only raises an interrupt.
    unsafe { write_register!("cntp_ctl_el0", 1_usize) }
}

/// Lets the next NMI come. The `cpus` that are running share the rate.
pub fn acknowledge_nmi(cpus: usize) {
    let counts = read_register!("cntfrq_el0") / 16 * cpus;
    // SAFETY: as above.
    unsafe { write_register!("cntp_tval_el0", counts) }
}
