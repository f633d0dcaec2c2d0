use aes::cipher::consts::{U1, U4, U7, U8, U10, U11, U12, U13, U16, U60, U128};
use aes_gcm::aead::{Aead, KeyInit, Payload};
use kcrypt::algorithms as a;

use super::any_aes::AnyAes;
use super::{AeadReference, Sealed};

/// The ciphertext with its tag appended.
pub(super) fn seal<A: Aead + KeyInit>(key: &[u8], nonce: &[u8], aad: &[u8], msg: &[u8]) -> Vec<u8> {
    seal_with(A::new_from_slice(key).unwrap(), nonce, aad, msg)
}

fn seal_on_aes<A: Aead + From<AnyAes>>(
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    msg: &[u8],
) -> Vec<u8> {
    seal_with(A::from(AnyAes::new(key)), nonce, aad, msg)
}

fn seal_with(aead: impl Aead, nonce: &[u8], aad: &[u8], msg: &[u8]) -> Vec<u8> {
    aead.encrypt(nonce.try_into().unwrap(), Payload { msg, aad })
        .unwrap()
}

pub(super) fn detach(mut sealed: Vec<u8>) -> Sealed {
    let tag = sealed.split_off(sealed.len() - 16);
    (sealed, tag.try_into().unwrap())
}

/// GCM with a nonce of 1, 12, 13, 16, 60 or 128 bytes.
#[must_use]
pub fn gcm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
    use aes_gcm::AesGcm;
    let seal = match nonce.len() {
        1 => seal_on_aes::<AesGcm<AnyAes, U1>>,
        12 => seal_on_aes::<AesGcm<AnyAes, U12>>,
        13 => seal_on_aes::<AesGcm<AnyAes, U13>>,
        16 => seal_on_aes::<AesGcm<AnyAes, U16>>,
        60 => seal_on_aes::<AesGcm<AnyAes, U60>>,
        _ => seal_on_aes::<AesGcm<AnyAes, U128>>,
    };
    detach(seal(key, nonce, aad, plaintext))
}

/// CCM with its tag appended, for nonce and tag lengths of 7 and 4, 10 and 10, 13 and 8, or 11
/// or 12 and 16.
#[must_use]
pub fn ccm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Vec<u8> {
    use ccm::Ccm;
    let seal = match nonce.len() {
        7 => seal_on_aes::<Ccm<AnyAes, U4, U7>>,
        10 => seal_on_aes::<Ccm<AnyAes, U10, U10>>,
        11 => seal_on_aes::<Ccm<AnyAes, U16, U11>>,
        13 => seal_on_aes::<Ccm<AnyAes, U8, U13>>,
        _ => seal_on_aes::<Ccm<AnyAes, U16, U12>>,
    };
    seal(key, nonce, aad, plaintext)
}

impl AeadReference for a::Gcm {
    const KEY_LENS: &[usize] = &[16, 24, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
        gcm(key, nonce, aad, plaintext)
    }
}

impl AeadReference for a::Esp<a::Gcm> {
    const KEY_LENS: &[usize] = &[20, 28, 36];

    fn expected(key: &[u8], iv: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
        let (key, salt) = key.split_at(key.len() - 4);
        gcm(key, &[salt, iv].concat(), aad, plaintext)
    }
}

impl AeadReference for a::Ccm {
    const KEY_LENS: &[usize] = &[16, 24, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
        detach(ccm(key, nonce, aad, plaintext))
    }
}

impl AeadReference for a::Esp<a::Ccm> {
    const KEY_LENS: &[usize] = &[19, 27, 35];

    fn expected(key: &[u8], iv: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
        let (key, salt) = key.split_at(key.len() - 3);
        detach(ccm(key, &[salt, iv].concat(), aad, plaintext))
    }
}

impl AeadReference for a::GcmSiv {
    const KEY_LENS: &[usize] = &[16, 32];

    fn expected(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) -> Sealed {
        let seal = match key.len() {
            16 => seal::<aes_gcm_siv::Aes128GcmSiv>,
            _ => seal::<aes_gcm_siv::Aes256GcmSiv>,
        };
        detach(seal(key, nonce, aad, plaintext))
    }
}
