//! IPsec's framing of an AEAD (RFC 4106, 4543 and 7634): the key ends in a four-byte salt, which
//! precedes each packet's eight-byte IV in the nonce.

use super::{AeadMode, Header, Mode, sized};
use crate::algorithms::AeadAlgorithm;
use crate::budget::{Budget, SimdToken};
use crate::buffers::Buffers;
use crate::drivers::{Block, OneShotDriver};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

const SALT: usize = 4;
pub(crate) const IV_LENGTHS: &Lengths = &Lengths::one_of(&[8]);

/// An AEAD with a 12-byte nonce that IPsec has a transform for.
pub(crate) trait EspTransform: AeadMode {
    const ESP_ALGORITHM: &'static str;
    const ESP_DRIVERS: &'static [Driver];
    const SALTED_KEY_LENGTHS: &'static Lengths;
    const ESP_TAG_LENGTHS: &'static Lengths;
}

/// The algorithm `A` as IPsec's ESP uses it, as in [`AesGcmEsp`](crate::AesGcmEsp).
#[derive(Clone)]
pub struct Esp<A> {
    aead: A,
    salt: Secret<SALT>,
}

impl<A> core::fmt::Debug for Esp<A> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Esp").finish_non_exhaustive()
    }
}

impl<A> Esp<A> {
    #[inline]
    fn nonce<'n>(&self, iv: &[u8], room: &'n mut [u8; 12]) -> &'n [u8; 12] {
        room[..SALT].copy_from_slice(&*self.salt);
        room[SALT..].copy_from_slice(sized::<8>(iv));
        room
    }
}

impl<A: EspTransform> Mode for Esp<A> {
    type Tier = A::Tier;
    const ALGORITHM: &'static str = A::ESP_ALGORITHM;
    const DRIVERS: &'static [Driver] = A::ESP_DRIVERS;
    const KEY_LENGTHS: &'static Lengths = A::SALTED_KEY_LENGTHS;
    const UNKEYED: Self = Self {
        aead: A::UNKEYED,
        salt: Secret::zeroed(),
    };

    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        let (key, salt) = key.split_at(key.len() - SALT);
        self.aead.set_key(simd, tier, key)?;
        self.salt.copy_from_slice(salt);
        Ok(())
    }
}

impl<A: EspTransform + AeadAlgorithm> AeadAlgorithm for Esp<A> {
    type Nonce = [u8; 8];
}

impl<A: EspTransform> AeadMode for Esp<A> {
    #[inline]
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(header.nonce.len(), IV_LENGTHS)?;
        Error::check_tag(header.tag_len, A::ESP_TAG_LENGTHS)?;
        A::check(
            &Header {
                nonce: &[0; 12],
                ..*header
            },
            text_len,
        )
    }

    fn seal(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        tag: &mut Block,
    ) {
        self.aead.seal(
            budget,
            &Header {
                nonce: self.nonce(header.nonce, &mut [0; 12]),
                ..*header
            },
            text,
            tag,
        );
    }

    fn open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        received: &[u8],
        tag: &mut Block,
    ) {
        let room = &mut [0; 12];
        let header = Header {
            nonce: self.nonce(header.nonce, room),
            ..*header
        };
        self.aead.open(budget, &header, text, received, tag);
    }

    fn undo_open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        received: &[u8],
    ) {
        let room = &mut [0; 12];
        let header = Header {
            nonce: self.nonce(header.nonce, room),
            ..*header
        };
        self.aead.undo_open(budget, &header, text, received);
    }

    #[inline]
    fn one_shot<'n>(
        &self,
        iv: &'n [u8],
        room: &'n mut [u8; 12],
    ) -> Option<(&dyn OneShotDriver, &'n [u8; 12])> {
        let nonce = self.nonce(<&[u8; 8]>::try_from(iv).ok()?, room);
        let (driver, _) = self.aead.one_shot(nonce, &mut [0; 12])?;
        Some((driver, nonce))
    }
}
