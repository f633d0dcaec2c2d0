//! Two sources of interrupts: each CPU's local APIC for its tick, and the real-time clock for NMIs.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::traps::TIMER;
use super::{LOCAL_APIC, cpu, read_port, write_apic, write_port};

const END_OF_INTERRUPT: usize = LOCAL_APIC + 0xb0;
const INITIAL_COUNT: usize = LOCAL_APIC + 0x380;
const CURRENT_COUNT: usize = LOCAL_APIC + 0x390;
const IO_APIC: usize = 0xfec0_0000;
const CLOCK_PIN: u32 = 8;
const AS_NMI: u32 = 0b100 << 8;

static COUNTS_PER_INSTRUCTION: AtomicU32 = AtomicU32::new(0);

pub(super) fn init() {
    write_port(0x21, 0xff); // silence both legacy interrupt controllers
    write_port(0xa1, 0xff);
    write_apic(LOCAL_APIC + 0xf0, 0x1ff); // enable
    write_apic(LOCAL_APIC + 0x3e0, 0b1011); // divide by one
    write_apic(LOCAL_APIC + 0x320, TIMER.into()); // one shot
}

/// The emulators' APICs count at very different rates.
pub(super) fn calibrate() {
    const INSTRUCTIONS: u32 = 2000;
    write_apic(INITIAL_COUNT, u32::MAX);
    // SAFETY: the loop touches no memory, and `boot.s` maps the register.
    let left = unsafe {
        asm!("2: dec {:e}", "jnz 2b", inout(reg) INSTRUCTIONS / 2 => _);
        (CURRENT_COUNT as *const u32).read_volatile()
    };
    write_apic(INITIAL_COUNT, 0);
    COUNTS_PER_INSTRUCTION.store(((u32::MAX - left) / INSTRUCTIONS).max(1), Relaxed);
}

/// Asks for one timer interrupt on this CPU, after the machine has run about `instructions` more.
pub fn tick_after(instructions: u32) {
    let counts = instructions * COUNTS_PER_INSTRUCTION.load(Relaxed);
    write_apic(INITIAL_COUNT, counts);
}

pub fn acknowledge_tick() {
    write_apic(END_OF_INTERRUPT, 0);
}

/// Starts 16 NMIs a second. There is one clock, so the first CPU does it for both.
pub fn start_nmis() {
    if cpu::number() == 0 {
        write_io_apic(0x10 + 2 * CLOCK_PIN, AS_NMI);
        for (register, value) in [(0x0a, 0x2c), (0x0b, 0x42)] {
            write_port(0x70, register);
            write_port(0x71, value);
        }
        // The register stays selected, so that acknowledging is one read, which cannot race.
        write_port(0x70, 0x0c);
        read_port(0x71);
    }
}

/// Lets the next NMI come, to the next of the `cpus` that are running.
pub fn acknowledge_nmi(cpus: usize) {
    let next = (cpu::number() + 1) % cpus;
    write_io_apic(0x11 + 2 * CLOCK_PIN, (next as u32) << 24);
    read_port(0x71);
}

fn write_io_apic(register: u32, value: u32) {
    write_apic(IO_APIC, register);
    write_apic(IO_APIC + 0x10, value);
}
