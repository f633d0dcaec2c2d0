//! Counter modes with a 128-bit counter: big-endian (SP 800-38A), little-endian, and XCTR.

use super::{
    CipherAlgorithm, CipherMode, KEYSTREAM_UNIT, SaltedKey, StreamAlgorithm, StreamMode, mode,
    sized,
};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::tiers::aes;
use crate::drivers::{AesEncryptDriver, AesEncryptKey, BLOCK, Block, Direction, drivers_of};
use crate::{Driver, Lengths};

/// The algorithm of [`AesCtr`](crate::AesCtr).
#[derive(Clone)]
pub struct Ctr(pub(super) AesEncryptKey);

mode!(Ctr.0: AesEncryptKey, "ctr(aes)", "ctr-aes");

impl SaltedKey for Ctr {
    const ESP_ALGORITHM: &'static str = "rfc3686(ctr(aes))";
    const ESP_DRIVERS: &'static [Driver] =
        drivers_of!("rfc3686(ctr(aes))", "rfc3686-ctr-aes", aes::Tier);
    const SALTED_KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[20, 28, 36]);
}

/// The algorithm of [`AesCtrLe`](crate::AesCtrLe).
#[derive(Clone)]
pub struct CtrLe(AesEncryptKey);

mode!(CtrLe.0: AesEncryptKey, "ctr-le(aes)", "ctr-le-aes");

/// The algorithm of [`AesXctr`](crate::AesXctr).
#[derive(Clone)]
pub struct Xctr(AesEncryptKey);

mode!(Xctr.0: AesEncryptKey, "xctr(aes)", "xctr-aes");

/// A count, which is public, and how it becomes the block that is encrypted.
#[derive(Clone, Copy)]
pub(super) enum Counter<'a> {
    BigEndian(u128),
    LittleEndian(u128),
    /// Little-endian, XORed with an IV that may be secret.
    Masked(u128, &'a Block),
}

impl<'a> Counter<'a> {
    #[inline]
    pub(super) fn big_endian(iv: &Block) -> Self {
        Self::BigEndian(u128::from_be_bytes(*iv))
    }

    #[inline]
    fn little_endian(iv: &Block) -> Self {
        Self::LittleEndian(u128::from_le_bytes(*iv))
    }

    #[inline]
    pub(super) fn xctr(iv: &'a Block) -> Self {
        Self::Masked(1, iv)
    }

    #[inline]
    pub(super) fn count(&mut self) -> &mut u128 {
        let (Self::BigEndian(count) | Self::LittleEndian(count) | Self::Masked(count, _)) = self;
        count
    }

    #[inline]
    fn skip(&mut self, blocks: u128) {
        *self.count() = self.count().wrapping_add(blocks);
    }

    /// The IV that starts here. XCTR has none.
    #[inline]
    fn as_iv(self) -> Option<Block> {
        match self {
            Self::BigEndian(count) => Some(count.to_be_bytes()),
            Self::LittleEndian(count) => Some(count.to_le_bytes()),
            Self::Masked(..) => None,
        }
    }

    /// Applies the keystream, and moves past the blocks used, a partial one included.
    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        aes: &impl AesEncryptDriver,
        budget: &mut Budget<'_>,
        text: Buffers<'_>,
    ) {
        self.each_run(
            budget,
            text,
            #[inline(always)]
            move |simd, counter, run| match counter {
                Self::BigEndian(count) => aes.ctr_be32(simd, &count.to_be_bytes(), run),
                Self::LittleEndian(count) => {
                    aes.ctr_le32(simd, &count.to_le_bytes(), &[0; BLOCK], run)
                }
                Self::Masked(count, iv) => aes.ctr_le32(simd, &count.to_le_bytes(), iv, run),
            },
        );
    }

    /// Cuts the text into runs that a driver can count through, and shows `step` each with its
    /// first counter.
    #[inline(always)]
    pub(super) fn each_run(
        &mut self,
        budget: &mut Budget<'_>,
        text: Buffers<'_>,
        mut step: impl FnMut(SimdToken<'_>, Self, InOut<'_>),
    ) {
        let (mut counter, blocks) = (*self, text.len().div_ceil(BLOCK));
        text.walk_blocks(
            budget,
            #[inline(always)]
            move |simd, mut text| {
                // Drivers count in 32 bits, so a carry out of those starts another run. A slice is too
                // short to have two.
                let until_carry = u64::from(!(*counter.count() as u32)) + 1;
                if until_carry * (BLOCK as u64) < text.len() as u64 {
                    crate::target::cold_path();
                    step(simd, counter, text.split_to(until_carry as usize * BLOCK));
                    counter.skip(until_carry.into());
                }
                let blocks = text.len() / BLOCK;
                step(simd, counter, text);
                counter.skip(blocks as u128);
            },
        );
        self.skip(blocks as u128);
    }
}

/// Implements a counter mode, given the [`Counter`] that its IV starts.
macro_rules! counter_mode {
    ($mode:ident, $start:path) => {
        impl CipherAlgorithm for $mode {
            type Iv = [u8; 16];
        }

        impl StreamAlgorithm for $mode {}

        impl CipherMode for $mode {
            const TEXT_LENGTHS: &'static Lengths = &Lengths::ANY;

            #[inline(always)]
            fn crypt(
                &self,
                budget: &mut Budget<'_>,
                _: Direction,
                iv: &[u8],
                text: Buffers<'_>,
            ) -> Option<Block> {
                let mut counter = $start(sized(iv));
                counter.apply(&self.0, budget, text);
                counter.as_iv()
            }
        }

        impl StreamMode for $mode {
            #[inline]
            fn apply_at(
                &self,
                budget: &mut Budget<'_>,
                iv: &Block,
                units: u128,
                text: Buffers<'_>,
            ) {
                let mut counter = $start(iv);
                counter.skip(units.wrapping_mul((KEYSTREAM_UNIT / BLOCK) as u128));
                counter.apply(&self.0, budget, text);
            }
        }
    };
}

counter_mode!(Ctr, Counter::big_endian);
counter_mode!(CtrLe, Counter::little_endian);
counter_mode!(Xctr, Counter::xctr);
