//! The running tunnel's promises: no nonce twice, and no bad packet let in or able to stop it.
//!
//! Two tunnels take turns on loopback, and this check is the peer of both.

use std::collections::BTreeMap;
use std::net::UdpSocket;

use anyhow::{Result, ensure};
use xtask::paths;
use xtask::process::TIMEOUT;

use super::namespace;
use super::netstack::{self, TunnelConfig, key_file, random_association, write_keys};

const LOCAL: &str = "127.0.0.1:4500";
const PEER: &str = "127.0.0.1:4501";
/// The sender's and the receiver's addresses inside the tunnel.
const SENDER: &str = "10.0.0.1/24";
const RECEIVER: &str = "10.0.0.2/24";
const INNER_DESTINATION: &str = "10.0.0.2:7000";

pub fn run() -> Result<()> {
    namespace::isolate("tunnel", netstack::build, check)
}

fn check() -> Result<()> {
    let folder = paths::empty_scratch("interop-tunnel")?;
    let (there, back) = (
        random_association(0x1001, 36)?,
        random_association(0x1002, 36)?,
    );
    let config = |name, outbound, inbound| -> Result<_> {
        let keys = write_keys(
            &folder,
            name,
            &key_file("aes-gcm", false, outbound, inbound),
        )?;
        Ok(TunnelConfig {
            keys,
            state: folder.join("state"),
            local: LOCAL,
            peer: PEER,
        })
    };
    let peer = UdpSocket::bind(PEER)?;
    peer.set_read_timeout(Some(TIMEOUT))?;
    peer.connect(LOCAL)?;

    let sender = config("sender", &there, &back)?;
    let packets = nonces_never_repeat(&sender, &config("copy", &there, &back)?, &peer)?;
    it_outlives_its_terminal_but_not_its_device(&sender, &peer)?;
    it_stops_before_the_wrap(&sender, &peer)?;
    bad_packets_are_dropped(&config("receiver", &back, &there)?, &peer, &packets)
}

/// Puts `payload` into the running tunnel, and returns the ESP packet that comes out.
fn capture(peer: &UdpSocket, payload: &[u8]) -> Result<Vec<u8>> {
    UdpSocket::bind("10.0.0.1:0")?.send_to(payload, INNER_DESTINATION)?;
    receive(peer)
}

fn receive(socket: &UdpSocket) -> Result<Vec<u8>> {
    let mut buffer = [0; 2048];
    let len = socket.recv(&mut buffer)?;
    Ok(buffer[..len].to_vec())
}

/// Returns the packets sent, whose payloads are their indices.
fn nonces_never_repeat(
    sender: &TunnelConfig<'_>,
    copy: &TunnelConfig<'_>,
    peer: &UdpSocket,
) -> Result<Vec<Vec<u8>>> {
    let mut packets = Vec::new();
    for crashes in [false, true, true, false, false] {
        let tunnel = sender.start(SENDER)?;
        for _ in 0..3 {
            packets.push(capture(peer, &[packets.len() as u8])?);
        }
        let mut second = copy.launch()?;
        second.expect("another tunnel is using this key")?;
        ensure!(
            !second.wait()?.success(),
            "a second tunnel ran on the same key"
        );
        if !crashes {
            tunnel.stop()?;
        }
    }
    for (field, bytes) in [("sequence numbers", 4..8), ("IVs", 8..16)] {
        let values = packets.iter().map(|packet| &packet[bytes.clone()]);
        ensure!(
            values.is_sorted_by(|a, b| a < b),
            "the {field} did not always rise"
        );
    }
    println!(
        "sequence numbers and IVs rose over 2 restarts and 2 crashes; a second tunnel was refused"
    );
    Ok(packets)
}

fn it_outlives_its_terminal_but_not_its_device(
    sender: &TunnelConfig<'_>,
    peer: &UdpSocket,
) -> Result<()> {
    let mut tunnel = sender.start(SENDER)?.0;
    tunnel.signal("HUP")?;
    capture(peer, b"still here")?;
    namespace::ip("link delete esp0")?;
    tunnel.expect("cannot read the TUN device")?;
    ensure!(
        !tunnel.wait()?.success(),
        "losing the device was not an error"
    );
    println!("it ran on after a hang-up, and stopped when its device was deleted");
    Ok(())
}

fn it_stops_before_the_wrap(sender: &TunnelConfig<'_>, peer: &UdpSocket) -> Result<()> {
    sender.skip_to(u64::from(u32::MAX) - 1)?;
    let mut tunnel = sender.start(SENDER)?.0;
    ensure!(
        capture(peer, b"last")?[4..8] == [0xFF; 4],
        "the last number was not used"
    );
    tunnel.expect("no sequence numbers left")?;
    ensure!(!tunnel.wait()?.success(), "running out was not an error");
    sender.launch()?.expect("no sequence numbers left")?;
    println!("it stopped at the last sequence number, and would not start again");
    Ok(())
}

fn bad_packets_are_dropped(
    receiver: &TunnelConfig<'_>,
    peer: &UdpSocket,
    good: &[Vec<u8>],
) -> Result<()> {
    let flipped = |index: usize| {
        let mut packet = good[1].clone();
        packet[index] ^= 1;
        packet
    };
    // Only the last packet of a round is good, so its arrival shows that the rest were handled.
    let round = |packets: &[&[u8]], payload: u8, expected: &[(&str, u64)]| {
        let tunnel = receiver.start(RECEIVER)?;
        let inner = UdpSocket::bind(INNER_DESTINATION)?;
        inner.set_read_timeout(Some(TIMEOUT))?;
        UdpSocket::bind("127.0.0.1:0")?.send_to(&good[14], LOCAL)?;
        for packet in packets {
            peer.send(packet)?;
        }
        ensure!(
            receive(&inner)? == [payload],
            "a bad packet, or a stranger's, was delivered"
        );
        let counted = tunnel.stop()?;
        let expected = expected.iter().map(|&(name, count)| (name.into(), count));
        ensure!(
            counted == BTreeMap::from_iter(expected),
            "wrong counts: {counted:?}"
        );
        println!("counted {counted:?}");
        Ok(())
    };
    round(
        &[
            &[],
            &[0xFF],
            &[0; 40],
            &good[1][..30],
            &flipped(3),
            &flipped(20),
            &good[1],
        ],
        1,
        &[
            ("delivered", 1),
            ("malformed", 2),
            ("keepalive", 1),
            ("not_esp", 1),
            ("unknown_spi", 1),
            ("bad_tag", 1),
        ],
    )?;
    // A restart does not let old packets in again.
    round(
        &[&good[1], &good[0], &good[9]],
        9,
        &[("delivered", 1), ("replayed", 2)],
    )
}
