//! A program for the guest. Linux takes ESP in UDP only while such a socket is open; normally an
//! IKE daemon holds it.

use std::net::UdpSocket;
use std::os::fd::AsRawFd;

const IPPROTO_UDP: i32 = 17;
const UDP_ENCAP: i32 = 100;
const UDP_ENCAP_ESPINUDP: i32 = 2;

unsafe extern "C" {
    fn setsockopt(fd: i32, level: i32, name: i32, value: &i32, len: u32) -> i32;
}

fn main() {
    let socket = UdpSocket::bind("0.0.0.0:4500").unwrap();
    let fd = socket.as_raw_fd();
    // SAFETY: the option's value is a four-byte integer.
    let result = unsafe { setsockopt(fd, IPPROTO_UDP, UDP_ENCAP, &UDP_ENCAP_ESPINUDP, 4) };
    assert_eq!(result, 0, "{}", std::io::Error::last_os_error());
    loop {
        std::thread::park();
    }
}
