//! GCM. Each CPU's softirq seals a packet and opens it again.

use spin::Mutex;

use super::{GCM, accepted};
use crate::counters::{PACKETS_BROKEN, PACKETS_EXCHANGED};
use crate::cpus::PerCpu;
use crate::{pattern, report};

const MTU: usize = 1500;

/// Only a CPU's softirq takes its lock while its timer runs, so that need not mask anything.
static LINKS: PerCpu<Mutex<Link>> = PerCpu(
    [const {
        Mutex::new(Link {
            payload: [0; MTU],
            sealed: 0,
            refused: 0,
            checksum: 0,
        })
    }; _],
);

struct Link {
    payload: [u8; MTU],
    sealed: u64,
    refused: u64,
    checksum: u64,
}

/// The softirq handler.
pub fn exchange() {
    let link = &mut *LINKS.get().lock();
    let gcm = GCM.get().expect("keys are set up first");
    let nonce = pattern::bytes::<12>(link.sealed);
    let header = link.sealed.to_be_bytes();
    let packet = &mut link.payload[..MTU - (link.sealed * 37) as usize % MTU];

    let Some(tag) = accepted(gcm.seal(&nonce, &header, packet)) else {
        link.refused += 1;
        return;
    };
    link.sealed += 1;
    PACKETS_EXCHANGED.count();
    link.checksum = pattern::checksum(pattern::checksum(link.checksum, packet), &tag);
    // A wrong plaintext would show in the next ciphertext.
    if gcm.open(&nonce, &header, packet, &tag).is_err() {
        PACKETS_BROKEN.count();
    }
}

/// Whether this CPU's softirq is in the middle of its work.
pub fn is_busy() -> bool {
    LINKS.get().is_locked()
}

pub(super) fn report() {
    for (cpu, link) in LINKS.0.iter().enumerate() {
        let link = link.lock();
        let checksum = pattern::checksum(link.checksum, &link.payload);
        report!("packets{cpu}.checksum={checksum}");
        report!("packets{cpu}.sealed={}", link.sealed);
        report!("packets{cpu}.refused={}", link.refused);
    }
}
