//! CRC32C as Linux registers it. Its key is not a secret, and setting one never needs a section.

use core::mem::MaybeUninit;

use super::{Descriptor, DriverKey, Hash, Sizes};
use crate::{Crc32c, Driver, Error, Lengths};

const DIGEST_LENGTHS: &Lengths = &Lengths::one_of(&[4]);

/// The key is the remainder to start from, little-endian. An empty one means all ones.
pub(super) struct SeededCrc32c(Crc32c);

impl SeededCrc32c {
    pub(super) const ALGORITHM: &str = Self::DRIVERS[0].algorithm();
    pub(super) const DRIVERS: &[Driver] = Crc32c::drivers();
}

pub(super) const fn seeded<K: Hash + DriverKey>() -> Descriptor {
    const KEY_LENGTHS: &Lengths = &Lengths::one_of(&[0, 4]);
    let sizes = Sizes::new(KEY_LENGTHS, &Lengths::NONE, DIGEST_LENGTHS);
    Descriptor::of_hash::<K>(SeededCrc32c::DRIVERS[0], sizes)
}

impl DriverKey for SeededCrc32c {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        let seed = key.try_into().map_or(!0, u32::from_le_bytes);
        Ok(slot.write(Self(Crc32c::on(descriptor.driver())?.continuing(!seed))))
    }
}

impl Hash for SeededCrc32c {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        Error::check_tag(digest.len(), DIGEST_LENGTHS)?;
        let mut crc = self.0.clone();
        data.iter().for_each(|piece| crc.update(piece));
        digest.copy_from_slice(&crc.value().to_le_bytes());
        Ok(())
    }
}
