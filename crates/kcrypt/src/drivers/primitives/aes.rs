//! The block cipher, and the loops around it that only a driver can make fast.

use super::{Block, Chains, LaneKey, NARROW_CHAINS, PolyvalDriver, PolyvalKey};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::dispatch::{dispatched, key_enum};
use crate::{Error, Lengths};

/// An AES key of 16, 24 or 32 bytes.
#[derive(Clone, Copy)]
pub(crate) struct AesKeyBytes<'k>(&'k [u8]);

impl<'k> AesKeyBytes<'k> {
    pub(crate) const LENGTHS: &'static Lengths = &Lengths::one_of(&[16, 24, 32]);

    #[inline]
    pub(crate) fn new(bytes: &'k [u8]) -> Result<Self, Error> {
        Error::check_key(bytes.len(), Self::LENGTHS).map(|()| Self(bytes))
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'k [u8] {
        self.0
    }
}

key_enum!(AesEncryptKey, aes, for<'k> AesKeyBytes<'k>);
key_enum!(AesKey, aes, for<'k> AesKeyBytes<'k>);

dispatched!(
    [aes(AesEncryptKey), aes(AesKey.forward)],
    /// AES in the forward direction only, which is all that counter modes and CBC-MAC need.
    ///
    /// GCM-SIV sets one of these up for every message, so set-up has to be quick.
    pub(crate) trait AesEncryptDriver {
        /// Encrypts whole blocks, each on its own. A single block is a common case.
        fn ecb_encrypt(&self, simd: SimdToken<'_>, blocks: InOut<'_>);

        /// Encrypts whole blocks in CBC mode, and leaves the last ciphertext block in `iv`.
        fn cbc_encrypt(&self, simd: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>);

        /// For each block of `data`, padded with zeros, `mac = AES(mac ^ block)`.
        fn cbc_mac(&self, simd: SimdToken<'_>, mac: &mut Block, data: &[u8]);

        /// The key for [`Self::run_chains`], if the driver has lanes.
        fn lane_key(&self) -> Option<LaneKey<'_, AesEncryptKey>> {
            None
        }

        /// The most chains that it takes, under one key or under several.
        fn chain_lanes(&self, _has_one_key: bool) -> usize {
            NARROW_CHAINS
        }

        /// [`Self::cbc_encrypt`] or [`Self::cbc_mac`] for each chain, under its own key.
        fn run_chains(&self, _simd: SimdToken<'_>, _chains: Chains<'_>) {
            unreachable!("it gave no lane key")
        }

        /// XORs block `i` of the text with `AES(counter + i)`. The addition is on the last four
        /// bytes, big-endian, and wraps without carrying; modes that carry split the text.
        fn ctr_be32(&self, simd: SimdToken<'_>, counter: &Block, text: InOut<'_>);

        /// XORs block `i` of the text with `AES((counter + i) ^ mask)`. The addition is on the first
        /// four bytes, little-endian, and wraps without carrying. XCTR passes its IV as the mask.
        fn ctr_le32(&self, simd: SimdToken<'_>, counter: &Block, mask: &Block, text: InOut<'_>);

        /// [`Self::ctr_le32`], and then [`PolyvalDriver::absorb`] over its output.
        fn ctr_le32_and_absorb(
            &self,
            simd: SimdToken<'_>,
            counter: &Block,
            mask: &Block,
            text: InOut<'_>,
            polyval: &PolyvalKey,
            hash: &mut Block,
        ) {
            let mut text = text;
            self.ctr_le32(simd, counter, mask, text.reborrow());
            polyval.absorb(simd, hash, text.output());
        }
    }
);

dispatched!(
    [aes(AesKey)],
    /// AES in the inverse direction. Its key has the other in a field, `forward`.
    pub(crate) trait AesDriver {
        /// Decrypts whole blocks, each on its own.
        fn ecb_decrypt(&self, simd: SimdToken<'_>, blocks: InOut<'_>);

        /// Decrypts whole blocks in CBC mode, and leaves the last ciphertext block in `iv`.
        fn cbc_decrypt(&self, simd: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>);
    }
);
