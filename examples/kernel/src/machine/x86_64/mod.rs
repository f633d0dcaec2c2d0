//! A PC, entered through PVH.

pub mod cpu;
pub mod registers;
mod segments;
pub(super) mod serial;
pub mod stacks;
pub mod timers;
pub mod traps;

use core::arch::global_asm;
use core::ffi::{CStr, c_char};

use x86_64::VirtAddr;
use x86_64::instructions::{port::Port, tlb};

use super::paging;

pub(super) const MEMORY_START: usize = 0;
const LOCAL_APIC: usize = 0xfee0_0000;

global_asm!(
    include_str!("boot.s"),
    pages = sym paging::PAGES,
    page_count = const paging::PAGE_COUNT,
    first_cpu = sym first_cpu,
    second_cpu = sym second_cpu,
);

/// The beginning of PVH's `hvm_start_info`.
#[repr(C)]
struct StartInfo {
    unused: [u64; 3],
    command_line: *const c_char,
}

extern "C" fn first_cpu(info: &StartInfo) -> ! {
    serial::init();
    set_up_cpu(0);
    timers::calibrate();
    // SAFETY: the loader passes null or a C string, in memory that the kernel never reuses.
    let line = unsafe {
        info.command_line
            .as_ref()
            .map(|start| CStr::from_ptr(start))
    };
    crate::main(line.and_then(|line| line.to_str().ok()).unwrap_or(""))
}

extern "C" fn second_cpu() -> ! {
    set_up_cpu(1);
    crate::cpus::second_main()
}

fn set_up_cpu(number: usize) {
    segments::init(number);
    traps::init();
    timers::init();
}

/// Ends the emulator.
pub fn power_off() -> ! {
    const QEMU_EXIT: u16 = 0xf4;
    const BOCHS_SHUTDOWN: u16 = 0x8900;
    cpu::disable_interrupts();
    serial::flush();
    write_port(QEMU_EXIT, 0);
    b"Shutdown"
        .iter()
        .for_each(|&byte| write_port(BOCHS_SHUTDOWN, byte));
    cpu::idle()
}

pub fn flush_tlb() {
    tlb::flush_all();
}

pub(super) fn flush_page(address: usize) {
    tlb::flush(VirtAddr::new(address as u64));
}

fn write_port(port: u16, value: u8) {
    // SAFETY: none of the devices that this module drives can reach memory.
    unsafe { Port::new(port).write(value) }
}

fn read_port(port: u16) -> u8 {
    // SAFETY: as for `write_port`.
    unsafe { Port::new(port).read() }
}

fn write_apic(address: usize, value: u32) {
    // SAFETY: `boot.s` maps both interrupt controllers, and no Rust object lives there.
    unsafe { (address as *mut u32).write_volatile(value) }
}
