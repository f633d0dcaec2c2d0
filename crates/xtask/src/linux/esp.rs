//! ESP over a veth pair, between kcrypt and a namespace that has Linux's own drivers.

use anyhow::{Context, Result, ensure};
use xtask::guest::{Flavour, Guest};

use super::counters::Counters;

/// Each has a subnet, and a connection, of its own.
const CIPHERS: [&str; 2] = ["rfc4106(gcm(aes))", "rfc7539esp(chacha20,poly1305)"];

/// The last byte of its addresses, and `ip` for its namespace. Both have an interface `veth`.
#[derive(Clone, Copy)]
struct Side(usize, &'static str);

const OURS: Side = Side(1, "/sbin/ip");
const PEER: Side = Side(2, "/sbin/ip -n peer");

impl Side {
    fn address(self, subnet: usize) -> String {
        format!("10.0.{subnet}.{}", self.0)
    }

    /// An association keeps the driver that was best when it was made.
    fn configure(self, guest: &mut Guest, other: Self) -> Result<()> {
        let ip = self.1;
        let mut commands = vec!["link set veth up".to_string()];
        for (subnet, cipher) in CIPHERS.iter().enumerate() {
            commands.push(format!("address add {}/24 dev veth", self.address(subnet)));
            for (direction, from, to) in [("out", self, other), ("in", other, self)] {
                let ends = format!("src {} dst {}", from.address(subnet), to.address(subnet));
                let spi = 0x100 + 16 * subnet + from.0;
                let key: String = (spi..spi + 36)
                    .map(|n| format!("{:02x}", n as u8))
                    .collect();
                commands.extend([
                    format!("xfrm state add {ends} proto esp spi {spi} aead {cipher} 0x{key} 128"),
                    format!("xfrm policy add {ends} dir {direction} tmpl proto esp"),
                ]);
            }
        }
        let script = commands.join("\\n");
        guest
            .run(&format!("printf '{script}\\n' | {ip} -batch -"))
            .map(drop)
    }
}

/// To be called before the module is loaded.
pub fn set_up_peer(guest: &mut Guest, flavour: Flavour) -> Result<()> {
    guest.run("mkdir -p /var/run /run && /sbin/ip netns add peer")?;
    guest.run("/sbin/ip link add veth type veth peer name veth netns peer")?;
    guest.run(match flavour {
        // Packets are steered to CPU 1 by an interrupt, whose softirq can land in a section there.
        Flavour::Cloud => "echo 2 >/sys/class/net/veth/queues/rx-0/rps_cpus",
        // Here steering ends in a thread, outside any softirq. With these two settings veth polls
        // from the NET_RX softirq instead, as a network card does.
        Flavour::RealTime => {
            "/sbin/ethtool -K veth gro on && /sbin/ip netns exec peer /sbin/ethtool -K veth tso off"
        }
    })?;
    PEER.configure(guest, OURS)
}

/// Starts the connections, and returns once they are established.
pub fn start(guest: &mut Guest, flavour: Flavour) -> Result<()> {
    OURS.configure(guest, PEER)?;
    // Either way, it is CPU 1 that decrypts.
    let cpu = usize::from(flavour == Flavour::RealTime);
    for subnet in 0..CIPHERS.len() {
        let address = OURS.address(subnet);
        guest.run(&format!(
            "taskset -c 0 traffic echo {address} >/tmp/echo{subnet} 2>&1 &"
        ))?;
        guest.run(&format!(
            "(/sbin/ip netns exec peer taskset -c {cpu} traffic ask {address} /tmp/stop \
                >/tmp/asking{subnet} 2>&1; mv /tmp/asking{subnet} /tmp/asked{subnet}) &"
        ))?;
    }
    // State 01 is ESTABLISHED.
    let (connections, count) = ("$(grep -c ':0007 .* 01 ' /proc/net/tcp)", CIPHERS.len());
    guest.run(&format!(
        "until [ {connections} = {count} ]; do cat /tmp/asked* 2>/dev/null && exit 1; sleep 0.1; done"
    ))?;
    Ok(())
}

/// Fails if a connection has ended by itself.
pub fn check_running(guest: &mut Guest) -> Result<()> {
    let ended = guest.run("! cat /tmp/asked* 2>/dev/null");
    ended.map(drop).context("the traffic failed")
}

/// Ends the connections and our associations. `before` was read before [`start`].
pub fn finish(guest: &mut Guest, before: &Counters) -> Result<()> {
    guest.run("touch /tmp/stop")?;
    for subnet in 0..CIPHERS.len() {
        let file = format!("/tmp/asked{subnet}");
        let said = guest.run(&format!(
            "until [ -e {file} ]; do sleep 0.1; done; cat {file}"
        ))?;
        ensure!(
            said.trim().parse::<u64>().is_ok(),
            "the traffic failed:\n{said}"
        );
    }
    guest.run("while pidof traffic >/dev/null; do sleep 0.1; done; /sbin/ip link set veth down")?;

    // TCP would hide a bad packet by sending it again.
    for side in [OURS, PEER] {
        let states = guest.run(&format!("{} -s xfrm state", side.1))?;
        let clean = states.matches("replay 0 failed 0").count();
        ensure!(
            clean == 2 * CIPHERS.len(),
            "packets were refused:\n{states}"
        );
    }
    let counters = before.since(guest)?;
    for (subnet, cipher) in CIPHERS.iter().enumerate() {
        let received = packets_to(guest, &OURS.address(subnet))?;
        let [encrypted, decrypted] = counters.requests(cipher)?;
        let in_softirq = counters.get(&format!("{cipher} decrypted in softirq"))?;
        // So the peer's packets were not decrypted by kcrypt too.
        ensure!(
            decrypted == received,
            "kcrypt decrypted {decrypted} packets of {cipher}, but {received} came in"
        );
        println!(
            "ESP with {cipher}: {encrypted} packets encrypted, {decrypted} decrypted, \
                {in_softirq} of them in softirq context"
        );
    }
    guest
        .run("/sbin/ip xfrm policy flush && /sbin/ip xfrm state flush")
        .map(drop)
}

/// The fewest packets of any cipher that kcrypt has decrypted in softirq context.
pub fn least_in_softirq(counters: &Counters) -> Result<u64> {
    CIPHERS.iter().try_fold(u64::MAX, |least, cipher| {
        Ok(least.min(counters.get(&format!("{cipher} decrypted in softirq"))?))
    })
}

/// By xfrm's own count.
fn packets_to(guest: &mut Guest, address: &str) -> Result<u64> {
    let state = guest.run(&format!("/sbin/ip -s xfrm state list dst {address}"))?;
    let count = || {
        let (_, current) = state.split_once("lifetime current:")?;
        let (_, packets) = current.split_once("(bytes), ")?;
        packets.split_once("(packets)")?.0.parse().ok()
    };
    count().with_context(|| format!("cannot read the association:\n{state}"))
}
