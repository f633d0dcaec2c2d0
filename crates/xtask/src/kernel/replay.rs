//! Repeats the kernel's work with RustCrypto, and compares checksums.
//!
//! Every run goes through the same ciphertexts, so each is computed only once.

use std::collections::BTreeMap;
use std::sync::Mutex;

use aes::Aes256;
use aes::cipher::KeyInit;
use aes_gcm::{AeadInOut, Aes256Gcm};
use anyhow::{Result, ensure};
use xts_mode::{Xts128, get_tweak_default};

use super::pattern::{bytes, checksum};
use super::report::Report;

/// Each kind of disk, with how many there are and their length in sectors.
const DISKS: [(&str, usize, usize); 6] = [
    ("task", 4, 1),
    ("volume", 4, 10),
    ("hardirq", CPUS, 1),
    ("nested", CPUS, 1),
    ("nmi", CPUS, 1),
    ("page-fault", CPUS, 1),
];
const CPUS: usize = 2;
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
pub fn compare(report: &Report) -> Result<(u64, Vec<String>)> {
    let (mut total, mut wrong) = (0, Vec::new());
    let mut judge = |stream: String, count, expected| {
        total += count;
        if report.number(&format!("{stream}.checksum"))? != expected {
            wrong.push(stream);
        }
        anyhow::Ok(())
    };
    for (kind, disks, sectors) in DISKS {
        for disk in (0..disks).map(|index| format!("{kind}{index}")) {
            let writes = report.number(&format!("{disk}.writes"))?;
            judge(disk, writes, disk_checksum(sectors, writes as usize))?;
        }
    }
    for cpu in 0..CPUS {
        let sealed = report.number(&format!("packets{cpu}.sealed"))?;
        judge(
            format!("packets{cpu}"),
            sealed,
            packet_checksum(sealed as usize),
        )?;
    }
    Ok((total, wrong))
}

/// A disk, as far as any run has taken it.
struct Replay {
    text: Vec<u8>,
    /// The checksum after each number of requests, from none.
    sums: Vec<u64>,
}

fn disk_checksum(sectors: usize, writes: usize) -> u64 {
    static REPLAYS: Mutex<BTreeMap<usize, Replay>> = Mutex::new(BTreeMap::new());
    let key = bytes::<64>(1);
    let half = |half| Aes256::new_from_slice(half).expect("32 bytes");
    let xts = Xts128::new(half(&key[..32]), half(&key[32..]));
    let mut replays = REPLAYS.lock().expect("nothing panics under the lock");
    let Replay { text, sums } = replays.entry(sectors).or_insert_with(|| {
        let text = vec![0; sectors * SECTOR];
        let sums = vec![checksum(0, &text)];
        Replay { text, sums }
    });
    for first_sector in sums.len() - 1..writes {
        xts.encrypt_area(text, SECTOR, first_sector as u128, get_tweak_default);
        sums.push(checksum(0, text));
    }
    sums[writes]
}

fn packet_checksum(sealed: usize) -> u64 {
    static SUMS: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    let gcm = Aes256Gcm::new(&bytes::<32>(2).into());
    let mut sums = SUMS.lock().expect("nothing panics under the lock");
    for number in sums.len()..sealed {
        let packet = &mut [0; MTU][..MTU - number * 37 % MTU];
        let (nonce, header) = (bytes::<12>(number as u64), (number as u64).to_be_bytes());
        let tag = gcm.encrypt_inout_detached(&nonce.into(), &header, packet.into());
        let sum = checksum(sums.last().copied().unwrap_or(0), packet);
        sums.push(checksum(sum, &tag.expect("the packet is short")));
    }
    checksum(sums[..sealed].last().copied().unwrap_or(0), &[0; MTU])
}
