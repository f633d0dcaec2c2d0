//! Repeats the kernel's work with RustCrypto, and compares checksums.

use aes::Aes256;
use aes::cipher::KeyInit;
use aes_gcm::{AeadInOut, Aes256Gcm};
use anyhow::{Result, ensure};
use xts_mode::{Xts128, get_tweak_default};

use super::pattern::{bytes, checksum};
use super::report::Report;

const DISKS: [&str; 7] = [
    "thread",
    "user1",
    "user2",
    "hardirq",
    "nested",
    "nmi",
    "page-fault",
];
const SECTOR: usize = 2048;
const MTU: usize = 1500;

/// Fails unless every ciphertext was right, and returns how many there were.
pub fn verify(report: &Report) -> Result<u64> {
    let (count, wrong) = compare(report)?;
    ensure!(
        wrong.is_empty(),
        "wrong ciphertext in: {}",
        wrong.join(", ")
    );
    Ok(count)
}

/// The number of ciphertexts, and the names of the streams that had a wrong one.
pub fn compare(report: &Report) -> Result<(u64, Vec<&'static str>)> {
    let mut writes = Vec::new();
    for disk in DISKS {
        writes.push(report.number(&format!("{disk}.writes"))?);
    }
    let sealed = report.number("packets.sealed")?;
    let sectors = sector_checksums(writes.iter().copied().max().unwrap_or(0));
    let disks = DISKS
        .into_iter()
        .zip(writes.iter().map(|&count| sectors[count as usize]));

    let mut wrong = Vec::new();
    for (name, expected) in disks.chain([("packets", packet_checksum(sealed))]) {
        if report.number(&format!("{name}.checksum"))? != expected {
            wrong.push(name);
        }
    }
    Ok((writes.iter().sum::<u64>() + sealed, wrong))
}

/// A disk's checksum after each number of writes, from none to `writes`.
fn sector_checksums(writes: u64) -> Vec<u64> {
    let key = bytes::<64>(1);
    let half = |half| Aes256::new_from_slice(half).expect("32 bytes");
    let xts = Xts128::new(half(&key[..32]), half(&key[32..]));
    let mut sector = [0; SECTOR];
    let mut sums = vec![checksum(0, &sector)];
    for number in 0..writes {
        xts.encrypt_sector(&mut sector, get_tweak_default(number.into()));
        sums.push(checksum(0, &sector));
    }
    sums
}

fn packet_checksum(sealed: u64) -> u64 {
    let gcm = Aes256Gcm::new(&bytes::<32>(2).into());
    let sum = (0..sealed).fold(0, |sum, number| {
        let packet = &mut [0; MTU][..MTU - (number * 37) as usize % MTU];
        let (nonce, header) = (bytes::<12>(number), number.to_be_bytes());
        let tag = gcm.encrypt_inout_detached(&nonce.into(), &header, packet.into());
        checksum(checksum(sum, packet), &tag.expect("the packet is short"))
    });
    checksum(sum, &[0; MTU])
}
