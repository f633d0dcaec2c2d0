//! Linux as a peer, on a tap device.

use std::path::Path;

use anyhow::Result;
use xtask::guest::{ESP_MODULES, Flavour, Guest, Kernel, Root};
use xtask::paths;

use super::namespace::ip;

/// The two ends of the tap.
pub const HOST: &str = "192.0.2.1";
pub const ADDRESS: &str = "192.0.2.2";

const FOLDER: &str = "interop-guest";

/// Fetches the kernel, and builds the root file system.
pub fn prepare() -> Result<()> {
    let root = Root::new(&paths::empty_scratch(FOLDER)?, &[])?;
    root.compile("crates/xtask/src/interop/udp_encap.rs", "udp-encap")?;
    let modules = format!("virtio_pci virtio_net {ESP_MODULES}");
    root.pack(&Kernel::fetch(Flavour::Cloud)?, &modules)
}

/// Boots it, with all its traffic written to `pcap`.
pub fn boot(pcap: &Path) -> Result<Guest> {
    ip("tuntap add tap0 mode tap")?;
    ip(&format!("address add {HOST}/24 dev tap0"))?;
    ip("link set tap0 up")?;
    let file = pcap.display().to_string().replace(',', ",,");
    let dump = format!("filter-dump,id=dump,netdev=net,file={file}");
    let network = [
        ["-netdev", "tap,id=net,ifname=tap0,script=no,downscript=no"],
        ["-device", "virtio-net-pci,netdev=net,romfile="],
        ["-object", &dump],
    ];
    let folder = paths::scratch(FOLDER)?;
    let mut guest = Guest::boot(&folder, "cryptomgr.notests", network.as_flattened())?;
    guest.run("/sbin/ip link set eth0 up")?;
    guest.run(&format!("/sbin/ip address add {ADDRESS}/24 dev eth0"))?;
    // 1194 is port 4500.
    guest.run("udp-encap & until grep -q :1194 /proc/net/udp; do sleep 0.1; done")?;
    Ok(guest)
}
