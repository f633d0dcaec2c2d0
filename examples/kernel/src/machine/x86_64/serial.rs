//! The first 16550.

use super::{read_port, write_port};

const DATA: u16 = 0x3f8;
const LINE_CONTROL: u16 = DATA + 3;
const LINE_STATUS: u16 = DATA + 5;
const ALL_SENT: u8 = 1 << 6;

pub(super) fn init() {
    write_port(LINE_CONTROL, 0x80); // the next byte is the divisor
    write_port(DATA, 1); // 115,200 baud
    write_port(LINE_CONTROL, 0x03); // 8N1
}

pub(super) fn flush() {
    while read_port(LINE_STATUS) & ALL_SENT == 0 {}
}

pub fn send(byte: u8) {
    flush();
    write_port(DATA, byte);
}
