//! Two sources of interrupts: the PIT for the tick, and the real-time clock for NMIs.

use super::traps::TIMER;
use super::{read_port, write_port};

/// The length of one count of the PIT.
pub const PIT_NANOS: u64 = 838;

const IO_APIC: usize = 0xfec0_0000;
const LOCAL_APIC: usize = 0xfee0_0000;
const PIT_PIN: u32 = 2;
const CLOCK_PIN: u32 = 8;
const AS_NMI: u32 = 0b100 << 8;
const MASKED: u32 = 1 << 16;

pub(super) fn init() {
    write_port(0x21, 0xff); // silence both legacy interrupt controllers
    write_port(0xa1, 0xff);
    write_register(LOCAL_APIC + 0xf0, 0x1ff); // enable
}

/// Asks for one timer interrupt after `delay` counts.
pub fn tick_after(delay: u16) {
    write_port(0x43, 0x30); // channel 0, one shot
    delay
        .to_le_bytes()
        .into_iter()
        .for_each(|byte| write_port(0x40, byte));
}

pub fn start_ticks(first_delay: u16) {
    tick_after(first_delay);
    route(PIT_PIN, TIMER.into());
}

pub fn acknowledge_tick() {
    write_register(LOCAL_APIC + 0xb0, 0);
}

/// Starts 16 NMIs a second.
pub fn start_nmis() {
    route(CLOCK_PIN, AS_NMI);
    for (register, value) in [(0x0a, 0x2c), (0x0b, 0x42)] {
        write_port(0x70, register);
        write_port(0x71, value);
    }
    // The register stays selected, so that acknowledging is one read, which cannot race.
    write_port(0x70, 0x0c);
    acknowledge_nmi();
}

pub fn acknowledge_nmi() {
    read_port(0x71);
}

pub fn stop() {
    route(PIT_PIN, MASKED);
    route(CLOCK_PIN, MASKED);
}

fn route(pin: u32, entry: u32) {
    write_register(IO_APIC, 0x10 + 2 * pin);
    write_register(IO_APIC + 0x10, entry);
}

fn write_register(address: usize, value: u32) {
    // SAFETY: `boot.s` maps both controllers, and no Rust object lives there.
    unsafe { (address as *mut u32).write_volatile(value) }
}
