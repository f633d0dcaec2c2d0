//! The TUN device as the stack's host.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

use netstack::esp::DropReason;

use crate::linux::stack::Host;

const IPV4: u8 = 4;
const IPV6: u8 = 41;

pub struct Device {
    tun: File,
    /// Why it cannot be read any more, as when it has been deleted.
    pub failure: Option<io::Error>,
}

impl Device {
    pub fn new(tun: File) -> Self {
        Self { tun, failure: None }
    }
}

/// The next header that says what `packet` is, if it is IP.
fn protocol_of(packet: &[u8]) -> Option<u8> {
    match packet.first()? >> 4 {
        4 => Some(IPV4),
        6 => Some(IPV6),
        _ => None,
    }
}

impl Host for Device {
    /// The largest MTU, so that a read never cuts a packet short.
    const LONGEST_PAYLOAD: usize = 65_535;

    fn take(&mut self, buffer: &mut [u8]) -> Option<(u8, usize)> {
        loop {
            match self.tun.read(buffer) {
                Ok(len) if let Some(protocol) = protocol_of(&buffer[..len]) => {
                    return Some((protocol, len));
                }
                // Only a raw socket can put something else on the device.
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                Err(error) => {
                    self.failure = Some(error);
                    return None;
                }
            }
        }
    }

    fn deliver(&mut self, next_header: u8, payload: &[u8]) -> Result<(), DropReason> {
        if protocol_of(payload) != Some(next_header) {
            return Err(DropReason::BadPayload);
        }
        let written = self.tun.write(payload);
        written.map(drop).map_err(|_| DropReason::IoError)
    }
}
