//! A volume's cipher, over sectors that are numbered from zero.

use kcrypt::{AesCbcEssiv, AesXts, Buffers, CipherPacket};

use crate::Result;

pub const SECTOR: usize = 512;

pub enum Cipher {
    Xts(Box<AesXts>),
    CbcEssiv(Box<AesCbcEssiv>),
}

impl Cipher {
    pub fn new(name: &str, key: &[u8]) -> Result<Self> {
        Ok(match name {
            "aes-xts-plain64" => Self::Xts(AesXts::new(key)?.into()),
            "aes-cbc-essiv:sha256" => Self::CbcEssiv(AesCbcEssiv::new(key)?.into()),
            _ => return Err(format!("the cipher {name} is not supported").into()),
        })
    }

    pub fn encrypt(&self, sectors: &mut [u8]) -> Result<()> {
        Ok(match self {
            Self::Xts(key) => key.encrypt_sectors(0, SECTOR, sectors),
            Self::CbcEssiv(key) => as_batch(sectors, |batch| key.encrypt_batch(batch)),
        }?)
    }

    pub fn decrypt(&self, sectors: &mut [u8]) -> Result<()> {
        Ok(match self {
            Self::Xts(key) => key.decrypt_sectors(0, SECTOR, sectors),
            Self::CbcEssiv(key) => as_batch(sectors, |batch| key.decrypt_batch(batch)),
        }?)
    }
}

fn as_batch<R>(sectors: &mut [u8], run: impl FnOnce(&mut [CipherPacket<[u8; 16]>]) -> R) -> R {
    let sectors = sectors.chunks_mut(SECTOR).map(Buffers::in_place);
    let ivs = Vec::from_iter((0..).take(sectors.len()).map(u128::to_le_bytes));
    let packets = ivs
        .iter()
        .zip(sectors)
        .map(|(iv, sector)| CipherPacket::new(iv, sector));
    run(&mut Vec::from_iter(packets))
}
