//! The PC underneath: one CPU, a serial port and two timers. Nothing here knows about kcrypt.

pub mod console;
pub mod paging;
pub mod registers;
pub mod segments;
pub mod timers;
pub mod traps;

use core::arch::global_asm;
use core::ffi::{CStr, c_char};

use x86_64::instructions::port::Port;

global_asm!(
    include_str!("boot.s"),
    pages = sym paging::PAGES,
    page_count = const paging::PAGE_COUNT,
    main = sym start,
);

/// The beginning of PVH's `hvm_start_info`.
#[repr(C)]
struct StartInfo {
    unused: [u64; 3],
    command_line: *const c_char,
}

extern "sysv64" fn start(info: &StartInfo) -> ! {
    console::init();
    segments::init();
    traps::init();
    timers::init();
    // SAFETY: the loader passes null or a C string, in memory that the kernel never reuses.
    let line = unsafe {
        info.command_line
            .as_ref()
            .map(|start| CStr::from_ptr(start))
    };
    crate::main(line.and_then(|line| line.to_str().ok()).unwrap_or(""))
}

/// Ends the emulator.
pub fn power_off() -> ! {
    const QEMU_EXIT: u16 = 0xf4;
    const BOCHS_SHUTDOWN: u16 = 0x8900;
    x86_64::instructions::interrupts::disable();
    console::flush();
    write_port(QEMU_EXIT, 0);
    b"Shutdown"
        .iter()
        .for_each(|&byte| write_port(BOCHS_SHUTDOWN, byte));
    loop {
        x86_64::instructions::hlt();
    }
}

fn write_port(port: u16, value: u8) {
    // SAFETY: none of the devices that this module drives can reach memory.
    unsafe { Port::new(port).write(value) }
}

fn read_port(port: u16) -> u8 {
    // SAFETY: as for `write_port`.
    unsafe { Port::new(port).read() }
}
