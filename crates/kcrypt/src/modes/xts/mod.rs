//! XTS (IEEE 1619, SP 800-38E).

mod sectors;

pub(crate) use sectors::Sectors;

use super::{CipherAlgorithm, CipherMode, Mode, aes_key, sized};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesEncryptDriver, AesEncryptKey, AesKeyBytes, BLOCK, Block, Direction, Primitive,
    XtsDataDriver, XtsDataKey, XtsDriver, XtsKey, drivers_of, steal,
};
use crate::secret::{self, Secret};
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesXts`](crate::AesXts). With its parameter set, it is
/// [`XtsAllowingEqualHalves`](crate::algorithms::XtsAllowingEqualHalves).
#[derive(Clone)]
pub struct Xts<const ALLOW_EQUAL_HALVES: bool = false>(pub(crate) XtsKey);

impl<const ALLOW_EQUAL_HALVES: bool> core::fmt::Debug for Xts<ALLOW_EQUAL_HALVES> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Xts").finish_non_exhaustive()
    }
}

/// The algorithm of [`AesXtsAllowingEqualHalves`](crate::AesXtsAllowingEqualHalves).
pub type XtsAllowingEqualHalves = Xts<true>;

/// The standard allows a data unit at most 2^20 blocks.
const UNIT_LENGTHS: &Lengths = &Lengths::between(BLOCK as u64, (BLOCK as u64) << 20);

impl<const ALLOW_EQUAL_HALVES: bool> Mode for Xts<ALLOW_EQUAL_HALVES> {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "xts(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("xts(aes)", "xts-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[32, 48, 64]);
    const UNKEYED: Self = Self(Primitive::UNSET);

    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        Self::check_key(key)?;
        let (data, tweak) = key.split_at(key.len() / 2);
        self.0.set(
            simd,
            tier,
            [AesKeyBytes::new(data)?, AesKeyBytes::new(tweak)?],
        );
        Ok(())
    }
}

impl<const ALLOW_EQUAL_HALVES: bool> CipherAlgorithm for Xts<ALLOW_EQUAL_HALVES> {
    type Iv = [u8; 16];
}

impl<const ALLOW_EQUAL_HALVES: bool> CipherMode for Xts<ALLOW_EQUAL_HALVES> {
    const TEXT_LENGTHS: &'static Lengths = UNIT_LENGTHS;

    #[inline(always)]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        tweak: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        crypt_unit(&self.0, budget, direction, sized(tweak), text);
        None
    }

    #[inline]
    fn check_key(key: &[u8]) -> Result<(), Error> {
        let (data, tweak) = key.split_at(key.len() / 2);
        if !ALLOW_EQUAL_HALVES && secret::equal(data, tweak) {
            return Err(Error::EqualKeyHalves);
        }
        Ok(())
    }

    /// The tweak key is gone before the data key is set up, for this direction alone.
    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: aes::Tier,
        key: &[u8],
        direction: Direction,
        tweak: &[u8],
        mut text: InOut<'_>,
    ) {
        let (data_key, tweak_key) = key.split_at(key.len() / 2);
        let (simd, mut mask) = (budget.spend(0), Secret::<BLOCK>::zeroed());
        AesEncryptKey::with_key(simd, tier, aes_key(tweak_key), |aes| {
            aes.ecb_encrypt(simd, InOut::block(sized(tweak), &mut mask));
        });
        let mut xts = XtsDataKey::UNSET;
        xts.set(simd, tier, (aes_key(data_key), direction));
        text.split_to(unstolen_len(text.len())).walk(
            budget,
            #[inline(always)]
            |simd, blocks| xts.crypt(simd, direction, &mut mask, blocks),
        );
        if text.len() > 0 {
            steal(&xts, budget.spend(text.len()), direction, &mask, text);
        }
    }
}

/// The whole blocks of a data unit, short of the one that a partial block steals from.
#[inline]
fn unstolen_len(len: usize) -> usize {
    match len % BLOCK {
        0 => len,
        partial => len - BLOCK - partial,
    }
}

#[inline(always)]
fn crypt_unit(
    xts: &XtsKey,
    budget: &mut Budget<'_>,
    direction: Direction,
    tweak: &Block,
    mut text: Buffers<'_>,
) {
    if let Some(text) = text.one_slice() {
        let simd = budget.spend(text.len());
        return if text.len().is_multiple_of(BLOCK) {
            xts.crypt_unit(simd, direction, tweak, text)
        } else {
            xts.stealing_unit(simd, direction, tweak, text)
        };
    }
    crypt_unit_in_pieces(xts, budget, direction, tweak, text);
}

#[inline(never)]
fn crypt_unit_in_pieces(
    xts: &XtsKey,
    budget: &mut Budget<'_>,
    direction: Direction,
    tweak: &Block,
    mut text: Buffers<'_>,
) {
    let mut mask = Secret::<BLOCK>::zeroed();
    xts.first_mask(budget.spend(0), tweak, &mut mask);
    text.split_to(budget, unstolen_len(text.len()))
        .walk::<BLOCK>(budget, |simd, blocks| {
            xts.crypt(simd, direction, &mut mask, blocks)
        });
    text.walk::<{ 2 * BLOCK }>(budget, |simd, ends| {
        steal(xts, simd, direction, &mask, ends)
    });
}
