//! The PL011. QEMU's needs no setting up, and is never full.

const DATA: usize = 0x0900_0000;

pub fn send(byte: u8) {
    super::write_device(DATA, byte.into());
}
