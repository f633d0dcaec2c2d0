//! netstack's receive path, fed raw datagrams and those of a peer that has the key but may put
//! anything inside. Only an authentic, well-formed packet is delivered, and only once.

#![no_main]

// The module alone, which spares building netstack's command line under a sanitizer.
#[allow(dead_code, unused_imports)]
#[path = "../../examples/netstack/src/esp/mod.rs"]
mod esp;

use std::collections::BTreeSet;

use esp::{Association, Cipher, CipherKind, Direction, Inbound, Packet};
use kcrypt::algorithms::{ChaChaPoly, Esp, Gcm};
use kcrypt_tests::reference::AeadReference;
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;

const KEY: [u8; 36] = [7; 36];
const SPI: u32 = 0x0101_0101;

fuzz_target!(|data: &[u8]| {
    _ = check(Unstructured::new(data));
});

fn check(mut input: Unstructured<'_>) -> Result<()> {
    let kind = *input.choose(&[CipherKind::AesGcm, CipherKind::ChaCha20Poly1305])?;
    let extended_sequence = input.arbitrary()?;
    let last = if extended_sequence {
        u64::MAX
    } else {
        u32::MAX.into()
    };
    let start = *input.choose(&[0, 5000, u64::from(u32::MAX) - 40, last - 40])?;
    let cipher = Cipher::new(kind, &KEY).unwrap();
    let mut inbound = Inbound::new(
        Association {
            spi: SPI,
            kind,
            extended_sequence,
        },
        start,
    );
    let mut packet = [Packet::new(300)];
    let mut receive = |datagram: &[u8]| {
        packet[0].datagram_room()[..datagram.len()].copy_from_slice(datagram);
        inbound.admit(&mut packet[0], datagram.len()).ok()?;
        cipher.run(Direction::Open, &mut packet);
        let (next_header, payload) = inbound.accept(&packet[0]).ok()?;
        Some((next_header, payload.to_vec()))
    };

    let (mut sequence, mut highest, mut delivered) = (start, start, BTreeSet::new());
    while !input.is_empty() {
        let len = input.arbitrary::<u8>()?.into();
        let bytes = input.bytes(len)?;
        if input.arbitrary()? {
            assert_eq!(receive(bytes), None, "a raw datagram was delivered");
            continue;
        }
        sequence = sequence.wrapping_add_signed(input.arbitrary::<i16>()?.into()) & last;
        let mut datagram = seal(kind, extended_sequence, sequence, bytes);
        if input.ratio(1, 4)? {
            let at = input.choose_index(datagram.len())?;
            datagram[at] ^= input.arbitrary::<u8>()?.max(1);
            assert_eq!(receive(&datagram), None, "a damaged packet was delivered");
            continue;
        }
        let got = receive(&datagram);
        let must_arrive = (1..1 << 30).contains(&sequence.saturating_sub(highest));
        if got.is_some() || must_arrive {
            assert_eq!(got, contents(bytes), "packet {sequence}");
        }
        if got.is_some() {
            assert!(
                sequence > start && delivered.insert(sequence),
                "{sequence} was replayed"
            );
        }
        // An extended number far ahead gets the wrong high half, fails its tag, and moves nothing.
        if must_arrive || !extended_sequence {
            highest = highest.max(sequence);
        }
    }
    Ok(())
}

/// An authentic datagram round `text`, made by the independent implementations.
fn seal(kind: CipherKind, extended: bool, sequence: u64, text: &[u8]) -> Vec<u8> {
    let (spi, iv) = (SPI.to_be_bytes(), sequence.to_be_bytes());
    let aad = [&spi, &iv[if extended { 0 } else { 4 }..]].concat();
    let (ciphertext, tag) = match kind {
        CipherKind::AesGcm => Esp::<Gcm>::expected(&KEY, &iv, &aad, text),
        CipherKind::ChaCha20Poly1305 => Esp::<ChaChaPoly>::expected(&KEY, &iv, &aad, text),
        CipherKind::AesCbcHmacSha256 => unreachable!("only the AEADs are chosen"),
    };
    [&spi, &iv[4..], &iv, &ciphertext, &tag].concat()
}

/// The next header and the payload, if RFC 4303 has `text` delivered.
fn contents(text: &[u8]) -> Option<(u8, Vec<u8>)> {
    let (padded, &[pad_len, next_header]) = text.split_last_chunk()?;
    let payload = padded.strip_suffix(&Vec::from_iter(1..=pad_len)[..])?;
    (text.len().is_multiple_of(4) && next_header != 59).then(|| (next_header, payload.to_vec()))
}
