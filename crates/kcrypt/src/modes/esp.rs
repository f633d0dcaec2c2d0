//! IPsec's framing of an AEAD (RFC 4106, 4543 and 7634): the key ends in a four-byte salt, which
//! precedes each packet's eight-byte IV in the nonce.

use super::{AeadAlgorithm, AeadMode, BaseAead, Mode, sized};
use crate::budget::{Budget, SimdToken};
use crate::drivers::prefetch;
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

const SALT: usize = 4;

/// An AEAD with a 12-byte nonce that IPsec has a transform for.
pub(crate) trait EspTransform: BaseAead {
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

    #[inline]
    fn prefetch(&self) {
        self.aead.prefetch();
        prefetch::start_of(&self.salt);
    }
}

impl<A: EspTransform + AeadAlgorithm> AeadAlgorithm for Esp<A> {
    type Nonce = [u8; 8];
}

impl<A: EspTransform> AeadMode for Esp<A> {
    type Base = A;
    const NONCE_LEN: usize = 8;
    const TAG_LENGTHS: &'static Lengths = A::ESP_TAG_LENGTHS;

    #[inline]
    fn base(&self) -> &A {
        &self.aead
    }

    #[inline]
    fn base_nonce<'n>(&self, iv: &'n [u8], nonce: &'n mut [u8; 12]) -> &'n [u8] {
        salted(&self.salt, iv, nonce)
    }

    #[inline(always)]
    fn with_base_bytes<R>(
        budget: &mut Budget<'_>,
        _: Self::Tier,
        key: &[u8],
        iv: &[u8],
        run: impl FnOnce(&mut Budget<'_>, &[u8], &[u8; 12]) -> R,
    ) -> R {
        let (key, salt) = key.split_at(key.len() - SALT);
        run(budget, key, salted(sized(salt), iv, &mut Secret::zeroed()))
    }
}

#[inline(always)]
fn salted<'n>(salt: &[u8; SALT], iv: &[u8], nonce: &'n mut [u8; 12]) -> &'n [u8; 12] {
    nonce[..SALT].copy_from_slice(salt);
    nonce[SALT..].copy_from_slice(sized::<8>(iv));
    nonce
}
