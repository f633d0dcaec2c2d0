//! IPsec's framing of an AEAD (RFC 4106, 4309, 4543 and 7634) and of CTR (RFC 3686): the key ends
//! in a salt, which precedes each packet's eight-byte IV in the nonce.

use super::ctr::Counter;
use super::{AeadAlgorithm, AeadMode, BaseAead, CipherAlgorithm, CipherMode, Ctr, Mode, sized};
use crate::budget::{Budget, SimdToken};
use crate::buffers::Buffers;
use crate::drivers::{BLOCK, Block, Direction, prefetch};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

const LONGEST_SALT: usize = 4;
const IV: usize = 8;

/// An algorithm that IPsec has a transform for.
pub(crate) trait SaltedKey: Mode {
    const ESP_ALGORITHM: &'static str;
    const ESP_DRIVERS: &'static [Driver];
    const SALTED_KEY_LENGTHS: &'static Lengths;
    const SALT_LEN: usize = LONGEST_SALT;
}

/// One that is an AEAD.
pub(crate) trait EspTransform: SaltedKey + BaseAead {
    const ESP_TAG_LENGTHS: &'static Lengths;
}

/// The algorithm `A` as IPsec's ESP uses it, as in [`AesGcmEsp`](crate::AesGcmEsp).
#[derive(Clone)]
pub struct Esp<A> {
    inner: A,
    salt: Secret<LONGEST_SALT>,
}

impl<A> core::fmt::Debug for Esp<A> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Esp").finish_non_exhaustive()
    }
}

impl<A: SaltedKey> Mode for Esp<A> {
    type Tier = A::Tier;
    const ALGORITHM: &'static str = A::ESP_ALGORITHM;
    const DRIVERS: &'static [Driver] = A::ESP_DRIVERS;
    const KEY_LENGTHS: &'static Lengths = A::SALTED_KEY_LENGTHS;
    const UNKEYED: Self = Self {
        inner: A::UNKEYED,
        salt: Secret::zeroed(),
    };

    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        let (key, salt) = key.split_at(key.len() - A::SALT_LEN);
        self.inner.set_key(simd, tier, key)?;
        self.salt[..A::SALT_LEN].copy_from_slice(salt);
        Ok(())
    }

    #[inline]
    fn prefetch(&self) {
        self.inner.prefetch();
        prefetch::start_of(&self.salt);
    }
}

impl<A: EspTransform + AeadAlgorithm> AeadAlgorithm for Esp<A> {
    type Nonce = [u8; 8];
}

impl<A: EspTransform> AeadMode for Esp<A> {
    type Base = A;
    const NONCE_LEN: usize = IV;
    const TAG_LENGTHS: &'static Lengths = A::ESP_TAG_LENGTHS;

    #[inline]
    fn base(&self) -> &A {
        &self.inner
    }

    #[inline]
    fn base_nonce<'n>(&self, iv: &'n [u8], nonce: &'n mut [u8; 12]) -> &'n [u8] {
        salted(&self.salt[..A::SALT_LEN], iv, nonce)
    }

    #[inline(always)]
    fn with_base_bytes<R>(
        budget: &mut Budget<'_>,
        _: Self::Tier,
        key: &[u8],
        iv: &[u8],
        run: impl FnOnce(&mut Budget<'_>, &[u8], &[u8]) -> R,
    ) -> R {
        let (key, salt) = key.split_at(key.len() - A::SALT_LEN);
        run(budget, key, salted(salt, iv, &mut Secret::zeroed()))
    }

    /// CCM's longest text depends on the length of the whole nonce.
    #[inline]
    fn check(iv_len: usize, tag_len: usize, aad_len: u64, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(iv_len, Self::NONCE_LENGTHS)?;
        Error::check_tag(tag_len, Self::TAG_LENGTHS)?;
        A::check_payload(A::SALT_LEN + IV, aad_len, text_len)
    }
}

#[inline(always)]
fn salted<'n>(salt: &[u8], iv: &[u8], nonce: &'n mut [u8; 12]) -> &'n [u8] {
    let nonce = &mut nonce[..salt.len() + IV];
    nonce[..salt.len()].copy_from_slice(salt);
    nonce[salt.len()..].copy_from_slice(sized::<IV>(iv));
    nonce
}

impl CipherAlgorithm for Esp<Ctr> {
    type Iv = [u8; IV];
}

impl CipherMode for Esp<Ctr> {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[IV]);
    /// The block counter has 32 bits and starts at 1.
    const TEXT_LENGTHS: &'static Lengths = &Lengths::between(0, u32::MAX as u64 * BLOCK as u64);

    #[inline(always)]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        _: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        let salt = u128::from(u32::from_be_bytes(*self.salt));
        let iv = u128::from(u64::from_be_bytes(*sized(iv)));
        Counter::BigEndian(salt << 96 | iv << 32 | 1).apply(&self.inner.0, budget, text);
        None
    }
}
