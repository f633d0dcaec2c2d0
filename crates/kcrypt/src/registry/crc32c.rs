//! CRC32C as Linux registers it. Its key is not a secret, and setting one never needs a section.

use core::mem::MaybeUninit;

use super::hasher::state_of;
use super::requests::one_at_a_time;
use super::{Descriptor, DriverKey, Hash, HashRequest, Sizes};
use crate::{Crc32c, Driver, Error, Lengths, Section};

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

impl SeededCrc32c {
    #[inline]
    fn digest_in(
        &self,
        held: Option<&Section<'_>>,
        data: &[&[u8]],
        digest: &mut [u8],
    ) -> Result<(), Error> {
        Error::check_tag(digest.len(), DIGEST_LENGTHS)?;
        let mut crc = self.0.clone();
        data.iter().for_each(|piece| crc.update_in(held, piece));
        digest.copy_from_slice(&crc.value().to_le_bytes());
        Ok(())
    }
}

/// The state of a digest in progress is the digest so far.
impl Hash for SeededCrc32c {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        self.digest_in(None, data, digest)
    }

    fn digest_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [HashRequest<'_>],
    ) -> Result<(), Error> {
        one_at_a_time(requests, |it| {
            self.digest_in(Some(section), it.data, it.digest)
        })
    }

    fn start_digest(&self, state: &mut [u8]) -> Result<(), Error> {
        self.digest(&[], state_of::<4>(state)?)
    }

    fn continue_digest(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        data: &[u8],
    ) -> Result<(), Error> {
        let state = state_of(state)?;
        Self(self.0.continuing(u32::from_le_bytes(*state))).digest_in(held, &[data], state)
    }

    fn finish_digest(
        &self,
        _: Option<&Section<'_>>,
        state: &mut [u8],
        digest: &mut [u8],
    ) -> Result<(), Error> {
        Error::check_tag(digest.len(), DIGEST_LENGTHS)?;
        digest.copy_from_slice(state_of::<4>(state)?);
        Ok(())
    }
}
