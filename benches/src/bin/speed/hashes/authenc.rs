//! Sealing ESP packets with AES-256-CBC and HMAC-SHA-256.

use std::hint::black_box;

use arrayvec::ArrayVec;
use kcrypt::{AesCbcHmacSha256, Buffers, CbcHmacPacket};
use kcrypt_bench::data::{self, IV};

use super::SINGLE;
use super::messages::Messages;
use crate::Setting;
use crate::comparison::Candidate;
use crate::peers::cipher::{self, Cipher, Direction::Encrypt};
use crate::peers::hash::{self, Hash};
use crate::peers::{AWS_LC, IPSEC_MB, KCRYPT, OPENSSL, rustcrypto};
use crate::traffic::BATCH;
use crate::work::openssl_cipher;

/// The bytes of a frame before its text, which end in the header.
pub const ROOM: usize = 64;
const AAD: usize = 8;
/// The AAD and the IV.
const HEADER: usize = AAD + 16;

/// The header and the text, with the IV in its place.
#[inline(always)]
fn packet(frame: &mut [u8]) -> &mut [u8] {
    frame[ROOM - 16..ROOM].copy_from_slice(&IV);
    &mut frame[ROOM - HEADER..]
}

pub fn candidates(packets: Messages, setting: &Setting) -> Option<Vec<Candidate>> {
    let (mac_key, key) = (&data::key(1, 32), &data::key(0, 32));
    let driver = setting.driver(AesCbcHmacSha256::drivers())?;
    let [own, single] =
        [(); 2].map(|()| AesCbcHmacSha256::with_driver(driver, mac_key, key).unwrap());
    let mut candidates = vec![
        packets.together(KCRYPT, move |frames, tags| {
            let mut list = ArrayVec::<_, BATCH>::new();
            for (frame, tag) in frames.zip(tags.chunks_exact_mut(16)) {
                let (header, text) = packet(frame).split_at_mut(HEADER);
                let text = Buffers::in_place(text);
                list.push(CbcHmacPacket::new(
                    black_box(&IV),
                    &header[..AAD],
                    text,
                    tag,
                ));
            }
            own.seal_batch(&mut list).unwrap();
        }),
        packets.together(SINGLE, move |frames, tags| {
            for (frame, tag) in frames.zip(tags.chunks_exact_mut(16)) {
                let (header, text) = packet(frame).split_at_mut(HEADER);
                single
                    .seal(black_box(&IV), &header[..AAD], text, tag)
                    .unwrap();
            }
        }),
        in_turn(
            AWS_LC,
            packets,
            cipher::aws_lc_cbc_encrypt(key),
            hash::aws_lc_hmac(mac_key),
        ),
        in_turn(
            rustcrypto(),
            packets,
            cipher::rustcrypto_cbc(key, Encrypt),
            hash::rustcrypto_mac::<hmac::Hmac<sha2::Sha256>>(mac_key),
        ),
    ];
    candidates.extend(setting.openssl.hmac_sha256(mac_key).map(|mac| {
        in_turn(
            OPENSSL,
            packets,
            openssl_cipher(c"AES-256-CBC", key, Encrypt, setting),
            mac,
        )
    }));
    for library in setting.ipsec_mb_managers() {
        candidates.extend([false, true].map(|in_bursts| {
            let keys = (library.round_keys(key), library.hmac_key(mac_key));
            packets.together(IPSEC_MB, move |frames, tags| {
                let packets = frames.map(packet).zip(tags.as_chunks_mut().0);
                library.authenc(&keys, in_bursts, HEADER, packets);
            })
        }));
    }
    Some(candidates)
}

/// A library with no call for both encrypts a packet, and then authenticates it.
fn in_turn(
    name: &'static str,
    packets: Messages,
    mut encrypt: impl Cipher,
    mut mac: impl Hash,
) -> Candidate {
    packets.together(name, move |frames, tags| {
        for (packet, tag) in frames.map(packet).zip(tags.chunks_exact_mut(16)) {
            let mut whole = [0; 32];
            encrypt(black_box(&IV), &mut packet[HEADER..]);
            mac(packet, &mut whole);
            tag.copy_from_slice(&whole[..16]);
        }
    })
}
