use aes::cipher::consts::{U1, U4, U7, U8, U10, U12, U13, U16, U60, U128};
use aes_gcm::aead::{Aead, KeyInit, Payload};
use kcrypt::algorithms as a;

use super::{AeadReference, with_aes};

/// The ciphertext with its tag appended.
pub(super) fn seal<A: Aead + KeyInit>(key: &[u8], nonce: &[u8], aad: &[u8], msg: &[u8]) -> Vec<u8> {
    let aead = A::new_from_slice(key).unwrap();
    aead.encrypt(nonce.try_into().unwrap(), Payload { msg, aad })
        .unwrap()
}

pub(super) fn detach(mut sealed: Vec<u8>) -> (Vec<u8>, [u8; 16]) {
    let tag = sealed.split_off(sealed.len() - 16);
    (sealed, tag.try_into().unwrap())
}

/// GCM with a nonce of 1, 12, 13, 16, 60 or 128 bytes.
#[must_use]
pub fn gcm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
    use aes_gcm::AesGcm;
    let seal = with_aes!(key.len(), Aes => match nonce.len() {
        1 => seal::<AesGcm<Aes, U1>>,
        12 => seal::<AesGcm<Aes, U12>>,
        13 => seal::<AesGcm<Aes, U13>>,
        16 => seal::<AesGcm<Aes, U16>>,
        60 => seal::<AesGcm<Aes, U60>>,
        _ => seal::<AesGcm<Aes, U128>>,
    });
    detach(seal(key, nonce, aad, plaintext))
}

/// CCM with its tag appended, for nonce and tag lengths of 7 and 4, 10 and 10, 13 and 8, or 12
/// and 16.
#[must_use]
pub fn ccm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
    use ccm::Ccm;
    let seal = with_aes!(key.len(), Aes => match nonce.len() {
        7 => seal::<Ccm<Aes, U4, U7>>,
        10 => seal::<Ccm<Aes, U10, U10>>,
        13 => seal::<Ccm<Aes, U8, U13>>,
        _ => seal::<Ccm<Aes, U16, U12>>,
    });
    seal(key, nonce, aad, plaintext)
}

impl AeadReference for a::Gcm {
    const KEY_LENS: &[usize] = &[16, 24, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
        gcm(key, nonce, aad, plaintext)
    }
}

impl AeadReference for a::Esp<a::Gcm> {
    const KEY_LENS: &[usize] = &[20, 28, 36];

    fn expected(key: &[u8], iv: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
        let (key, salt) = key.split_at(key.len() - 4);
        gcm(key, &[salt, iv].concat(), aad, plaintext)
    }
}

impl AeadReference for a::Ccm {
    const KEY_LENS: &[usize] = &[16, 24, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
        detach(ccm(key, nonce, aad, plaintext))
    }
}

impl AeadReference for a::GcmSiv {
    const KEY_LENS: &[usize] = &[16, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> (Vec<u8>, [u8; 16]) {
        let seal = match key.len() {
            16 => seal::<aes_gcm_siv::Aes128GcmSiv>,
            _ => seal::<aes_gcm_siv::Aes256GcmSiv>,
        };
        detach(seal(key, nonce, aad, plaintext))
    }
}
