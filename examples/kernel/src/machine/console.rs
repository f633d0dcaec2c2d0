//! Output, on the first serial port.

use core::fmt::{self, Write};

use x86_64::instructions::interrupts::without_interrupts;

use super::{read_port, write_port};

const DATA: u16 = 0x3f8;
const LINE_CONTROL: u16 = DATA + 3;
const LINE_STATUS: u16 = DATA + 5;
const ALL_SENT: u8 = 1 << 6;

/// Prints one line of the report that the host reads. By convention it is `name=value`.
#[macro_export]
macro_rules! report {
    ($($format:tt)*) => { $crate::machine::console::print_line(format_args!($($format)*)) };
}

struct Serial;

impl Write for Serial {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            flush();
            write_port(DATA, byte);
        }
        Ok(())
    }
}

pub(super) fn init() {
    write_port(LINE_CONTROL, 0x80); // the next byte is the divisor
    write_port(DATA, 1); // 115,200 baud
    write_port(LINE_CONTROL, 0x03); // 8N1
}

pub(super) fn flush() {
    while read_port(LINE_STATUS) & ALL_SENT == 0 {}
}

pub fn print_line(line: fmt::Arguments) {
    let _ = without_interrupts(|| writeln!(Serial, "{line}"));
}
