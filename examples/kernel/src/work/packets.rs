//! GCM. The softirq seals a packet and opens it again.

use spin::Mutex;

use super::{GCM, accepted};
use crate::counters::{PACKETS_BROKEN, PACKETS_EXCHANGED};
use crate::{pattern, report};

const MTU: usize = 1500;

/// Only the softirq takes this lock while the timer runs, so it need not mask anything.
static LINK: Mutex<Link> = Mutex::new(Link {
    payload: [0; MTU],
    sealed: 0,
    refused: 0,
    checksum: 0,
});

struct Link {
    payload: [u8; MTU],
    sealed: u64,
    refused: u64,
    checksum: u64,
}

/// The softirq handler.
pub fn exchange() {
    let link = &mut *LINK.lock();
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

pub fn is_busy() -> bool {
    LINK.is_locked()
}

pub(super) fn report() {
    let link = LINK.lock();
    report!(
        "packets.checksum={}",
        pattern::checksum(link.checksum, &link.payload)
    );
    report!("packets.sealed={}", link.sealed);
    report!("packets.refused={}", link.refused);
}
