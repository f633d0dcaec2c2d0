//! LUKS1's header. Its numbers are big-endian.

use crate::Result;

const LEN: usize = 592;
const MAGIC_AND_VERSION: &[u8] = b"LUKS\xba\xbe\0\x01";
const ACTIVE_SLOT: usize = 0x00ac_71f3;

pub struct Header {
    /// As dm-crypt names it, such as `aes-cbc-essiv:sha256`.
    pub cipher: String,
    pub hash: String,
    pub payload_sector: usize,
    pub key_len: usize,
    /// PBKDF2 of the volume key.
    pub key_digest: Vec<u8>,
    pub key_digest_derivation: Derivation,
    /// Those that are in use.
    pub slots: Vec<Slot>,
}

/// PBKDF2's parameters.
pub struct Derivation {
    pub salt: Vec<u8>,
    pub iterations: u32,
}

/// A copy of the volume key, split into stripes and encrypted under one passphrase.
pub struct Slot {
    pub derivation: Derivation,
    pub sector: usize,
    pub stripes: usize,
}

impl Header {
    pub fn parse(image: &[u8]) -> Result<Self> {
        let header = image
            .get(..LEN)
            .filter(|it| it.starts_with(MAGIC_AND_VERSION));
        let header = header.ok_or("it is not a LUKS1 image")?;
        let number = |at: usize| {
            (header[at..][..4].iter()).fold(0, |high, &byte| high << 8 | usize::from(byte))
        };
        let name = |at: usize| {
            String::from_iter(
                header[at..][..32]
                    .iter()
                    .take_while(|&&byte| byte != 0)
                    .map(|&byte| char::from(byte)),
            )
        };
        let derivation = |salt: usize, iterations| Derivation {
            salt: header[salt..][..32].into(),
            iterations: number(iterations) as u32,
        };
        let slots = (208..LEN)
            .step_by(48)
            .filter(|&at| number(at) == ACTIVE_SLOT);
        let slots = slots.map(|at| Slot {
            derivation: derivation(at + 8, at + 4),
            sector: number(at + 40),
            stripes: number(at + 44),
        });
        Ok(Self {
            cipher: format!("{}-{}", name(8), name(40)),
            hash: name(72),
            payload_sector: number(104),
            key_len: number(108),
            key_digest: header[112..132].into(),
            key_digest_derivation: derivation(132, 164),
            slots: slots.collect(),
        })
    }
}
