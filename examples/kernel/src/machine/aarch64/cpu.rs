//! The CPU that runs the caller, and starting the other.

use core::arch::asm;

/// The number of this CPU. It is out of date at once, unless the caller cannot migrate.
pub fn number() -> usize {
    read_register!("mpidr_el1") & 0xff
}

pub fn interrupts_enabled() -> bool {
    read_register!("daif") & 1 << 7 == 0
}

pub fn disable_interrupts() {
    // SAFETY: masking IRQs breaks no invariant.
    unsafe { asm!("msr daifset, #2", options(nostack, preserves_flags)) }
}

pub fn enable_interrupts() {
    // SAFETY: the vectors are in place from boot.
    unsafe { asm!("msr daifclr, #2", options(nostack, preserves_flags)) }
}

/// Does nothing but take interrupts, if they are on.
pub fn idle() -> ! {
    loop {
        // SAFETY: it only waits.
        unsafe { asm!("wfi", options(nostack, preserves_flags)) }
    }
}

pub fn start_second() {
    const CPU_ON: usize = 0xc400_0003;
    unsafe extern "C" {
        fn second_boot();
    }
    let status = super::call_psci(CPU_ON, 1, (second_boot as *const ()).addr());
    assert_eq!(status, 0, "there is no second CPU");
}
