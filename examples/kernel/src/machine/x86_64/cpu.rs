//! The CPU that runs the caller, and starting the other.

use core::arch::asm;

use x86_64::instructions::hlt;
pub use x86_64::instructions::interrupts::{
    are_enabled as interrupts_enabled, disable as disable_interrupts, enable as enable_interrupts,
};

use super::{LOCAL_APIC, segments, write_apic};

/// The number of this CPU. It is out of date at once, unless the caller cannot migrate.
pub fn number() -> usize {
    let selector: usize;
    // SAFETY: reading the task register has no effect.
    unsafe { asm!("str {:e}", out(reg) selector, options(nostack, preserves_flags)) };
    segments::owner_of_task_state(selector)
}

/// Does nothing but take interrupts, if they are on.
pub fn idle() -> ! {
    loop {
        hlt();
    }
}

pub fn start_second() {
    /// A page that real mode can reach, and that the loaders leave free.
    const START_PAGE: usize = 0x7_0000;
    const INIT: u32 = 0x4500;
    const START_UP: u32 = 0x4600 | (START_PAGE >> 12) as u32;
    unsafe extern "C" {
        safe static real_mode_entry: [u8; 64];
    }
    // SAFETY: the page is mapped, and no Rust object lives there.
    unsafe { (START_PAGE as *mut [u8; 64]).write_volatile(real_mode_entry) };
    for command in [INIT, START_UP] {
        write_apic(LOCAL_APIC + 0x310, 1 << 24); // to APIC 1
        write_apic(LOCAL_APIC + 0x300, command);
    }
}
