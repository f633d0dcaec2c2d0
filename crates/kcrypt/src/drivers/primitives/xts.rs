//! XTS over whole blocks, and the stealing that ends a unit with a partial one.

use super::{AesKeyBytes, BLOCK, Block, Direction};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::dispatch::{dispatched, key_enum};
use crate::secret::{Secret, wiping_stack};

// From the data key and the tweak key, which have the same length.
key_enum!(XtsKey, aes, for<'k> [AesKeyBytes<'k>; 2]);

// The data key alone, for one direction: a third of the size. The other direction gives nonsense.
key_enum!(XtsDataKey, aes, for<'k> (AesKeyBytes<'k>, Direction));

dispatched!(
    [aes(XtsKey), aes(XtsDataKey)],
    /// What needs no tweak key.
    pub(crate) trait XtsDataDriver {
        /// Runs whole blocks from the middle of a data unit, and leaves the next block's mask.
        fn crypt(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            mask: &mut Block,
            blocks: InOut<'_>,
        );
    }
);

dispatched!(
    [aes(XtsKey)],
    pub(crate) trait XtsDriver: XtsDataDriver {
        /// Encrypts `tweak` under the tweak key, which gives the mask of a data unit's first block.
        fn first_mask(&self, simd: SimdToken<'_>, tweak: &Block, mask: &mut Block);

        /// Runs a data unit of whole blocks. This is the hot path.
        fn crypt_unit(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            tweak: &Block,
            blocks: InOut<'_>,
        ) {
            let mut mask = Secret::<BLOCK>::zeroed();
            self.first_mask(simd, tweak, &mut mask);
            self.crypt(simd, direction, &mut mask, blocks);
        }

        /// Runs a data unit of more than a block, whose last block is partial.
        fn stealing_unit(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            tweak: &Block,
            text: InOut<'_>,
        ) {
            let (mut text, mut mask) = (text, Secret::<BLOCK>::zeroed());
            self.first_mask(simd, tweak, &mut mask);
            let blocks = text.split_to(text.len() - text.len() % BLOCK - BLOCK);
            self.crypt(simd, direction, &mut mask, blocks);
            steal(self, simd, direction, &mask, text);
        }

        /// Runs the data units that `sectors` holds, each of `sector_len` bytes, a non-zero number of
        /// whole blocks. Their tweaks are `first`, `first + stride` and so on, little-endian, and none
        /// is past `u64::MAX`.
        fn crypt_sectors(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            first: u64,
            stride: u64,
            sector_len: usize,
            sectors: InOut<'_>,
        ) {
            sectors_one_by_one(self, simd, direction, first, stride, sector_len, sectors);
        }
    }
);

/// [`XtsDriver::crypt_sectors`], a unit at a time.
pub(crate) fn sectors_one_by_one(
    xts: &(impl XtsDriver + ?Sized),
    simd: SimdToken<'_>,
    direction: Direction,
    first: u64,
    stride: u64,
    sector_len: usize,
    mut sectors: InOut<'_>,
) {
    let mut number = first;
    while (1..=sectors.len()).contains(&sector_len) {
        let tweak = u128::from(number).to_le_bytes();
        xts.crypt_unit(simd, direction, &tweak, sectors.split_to(sector_len));
        number = number.wrapping_add(stride);
    }
}

/// Runs the last 17 to 31 bytes of a data unit, given the mask of their whole block.
///
/// That block is run, trades its start for the partial block, and is run again. Decryption uses
/// the two masks in the other order.
pub(crate) fn steal(
    xts: &(impl XtsDataDriver + ?Sized),
    simd: SimdToken<'_>,
    direction: Direction,
    mask: &Block,
    ends: InOut<'_>,
) {
    let [mut first, mut second] = [const { Secret::<BLOCK>::zeroed() }; 2];
    wiping_stack::<128>(|| {
        (*first, *second) = match direction {
            Direction::Encrypt => (*mask, times_alpha(mask)),
            Direction::Decrypt => (times_alpha(mask), *mask),
        };
    });
    let (whole, partial) = ends.into_slice().split_at_mut(BLOCK);
    xts.crypt(simd, direction, &mut first, InOut::in_place(whole));
    whole[..partial.len()].swap_with_slice(partial);
    xts.crypt(simd, direction, &mut second, InOut::in_place(whole));
}

/// The mask of the next block: a multiplication by x modulo x^128 + x^7 + x^2 + x + 1.
#[inline]
pub(crate) fn times_alpha(mask: &Block) -> Block {
    let mask = u128::from_le_bytes(*mask);
    ((mask << 1) ^ (crate::secret::top_bit_spread(mask) & 0x87)).to_le_bytes()
}
