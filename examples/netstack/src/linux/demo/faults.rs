//! A wire that adds bad packets.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use netstack::esp::Packet;

use super::traffic::PAYLOAD;
use crate::linux::stack::Wire;

/// One datagram in ten on this wire is a corrupted, truncated or replayed copy. The original always
/// goes too, so the receiver must drop exactly the copies.
pub struct FaultyWire {
    pub socket: UdpSocket,
    pub random: fastrand::Rng,
    pub injected: Arc<AtomicU64>,
}

impl Wire for FaultyWire {
    fn send(&mut self, datagram: &[u8]) -> io::Result<usize> {
        if self.random.u8(..9) == 0 {
            let copy = &mut [0; PAYLOAD + Packet::OVERHEAD][..datagram.len()];
            copy.copy_from_slice(datagram);
            let place = self.random.usize(..copy.len());
            self.injected.fetch_add(1, Relaxed);
            // The damaged copy goes first, where it could spoil the replay window for the original.
            self.socket.send(match self.random.u8(..3) {
                0 => {
                    copy[place] ^= 1 << self.random.u8(..8);
                    copy
                }
                1 => &copy[..place],
                _ => copy,
            })?;
        }
        self.socket.send(datagram)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.recv(buffer)
    }
}
