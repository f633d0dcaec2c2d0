//! Seals packets with AES-GCM, opens them, and refuses one that was changed on the way.
//!
//! `cargo run --example packets`

use kcrypt::{AesGcm, Error};

/// The sequence number, which is authenticated but not encrypted.
const HEADER: usize = 8;
const TAG: usize = 16;

/// A key must never see a nonce twice, so the nonce comes from the sequence number.
fn nonce(header: &[u8]) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[4..].copy_from_slice(header);
    nonce
}

fn seal(key: &AesGcm, sequence: u64, payload: &[u8]) -> Result<Vec<u8>, Error> {
    let mut packet = [&sequence.to_be_bytes(), payload, &[0; TAG]].concat();
    let (header, body) = packet.split_at_mut(HEADER);
    key.seal_appended(&nonce(header), header, body)?;
    Ok(packet)
}

/// Decrypts in place, and returns the payload. A packet with no header counts as forged.
fn open<'a>(key: &AesGcm, packet: &'a mut [u8]) -> Result<&'a mut [u8], Error> {
    let (header, body) = packet.split_at_mut_checked(HEADER).ok_or(Error::BadTag)?;
    key.open_appended(&nonce(header), header, body)
}

fn main() -> Result<(), Error> {
    // A real key is random, and each direction has its own.
    let key = AesGcm::new(&[7; 32])?;
    println!("driver: {}", key.driver().name());

    for (sequence, payload) in (1..).zip(["attack at dawn", "", "bring sandwiches"]) {
        let mut packet = seal(&key, sequence, payload.as_bytes())?;

        let mut forged = packet.clone();
        forged[HEADER] ^= 1;
        assert_eq!(open(&key, &mut forged), Err(Error::BadTag));

        assert_eq!(open(&key, &mut packet)?, payload.as_bytes());
        println!("packet {sequence}: opened {payload:?}, and refused a forgery");
    }
    Ok(())
}
