//! QEMU's `virt` board with a GICv2, at EL1. The FIQ stands in for an NMI: the kernel's own masks
//! leave it on.

/// Reads a system register that has no effect when read.
macro_rules! read_register {
    ($name:literal) => {{
        let value: usize;
        // SAFETY: the read has no effect.
        unsafe { core::arch::asm!(concat!("mrs {}, ", $name), out(reg) value, options(nostack)) };
        value
    }};
}

/// Writes a system register, which is unsafe.
macro_rules! write_register {
    ($name:literal, $value:expr) => {
        core::arch::asm!(concat!("msr ", $name, ", {:x}"), "isb", in(reg) $value, options(nostack))
    };
}

pub mod cpu;
mod device_tree;
mod mmu;
pub mod registers;
pub(super) mod serial;
pub mod stacks;
pub mod timers;
pub mod traps;

use core::arch::{asm, global_asm};

pub use mmu::{MEMORY_START, flush_page, flush_tlb};

global_asm!(
    include_str!("boot.s"),
    first_cpu = sym first_cpu,
    second_cpu = sym second_cpu,
);

extern "C" fn first_cpu() -> ! {
    mmu::build_tables();
    set_up_cpu();
    crate::main(device_tree::command_line().unwrap_or(""))
}

extern "C" fn second_cpu() -> ! {
    set_up_cpu();
    crate::cpus::second_main()
}

fn set_up_cpu() {
    traps::init();
    mmu::enable();
    timers::init();
}

/// Ends the emulator.
pub fn power_off() -> ! {
    const SYSTEM_OFF: usize = 0x8400_0008;
    call_psci(SYSTEM_OFF, 0, 0);
    cpu::idle()
}

fn call_psci(function: usize, first: usize, second: usize) -> isize {
    let status;
    // SAFETY: the calls that this module makes only start a CPU at `second_boot`, or stop them all.
    unsafe {
        asm!("hvc #0", inout("x0") function => status, in("x1") first, in("x2") second,
            clobber_abi("C"));
    }
    status
}

fn write_device(address: usize, value: u32) {
    // SAFETY: no Rust object lives among the devices, and those that we drive cannot reach memory.
    unsafe { (address as *mut u32).write_volatile(value) }
}
