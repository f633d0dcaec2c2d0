//! Output, on the first serial port. The scenarios let one CPU report at a time.

use core::fmt::{self, Write};

use super::arch::serial;
use super::without_interrupts;

/// Prints one line of the report that the host reads. By convention it is `name=value`.
#[macro_export]
macro_rules! report {
    ($($format:tt)*) => { $crate::machine::console::print_line(format_args!($($format)*)) };
}

struct Serial;

impl Write for Serial {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(serial::send);
        Ok(())
    }
}

pub fn print_line(line: fmt::Arguments) {
    let _ = without_interrupts(|| writeln!(Serial, "{line}"));
}
