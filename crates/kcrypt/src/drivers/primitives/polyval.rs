//! The hash of RFC 8452, under GCM-SIV and HCTR2.

use super::Block;
use crate::budget::SimdToken;
use crate::drivers::dispatch::{Primitive, dispatched, key_enum};
use crate::drivers::tiers::aes::Tier;

key_enum!(PolyvalKey, aes, for<'k> &'k Block);
// Few powers of the key: quicker to set up and to wipe, and slower on a long text.
key_enum!(CompactPolyvalKey, aes, for<'k> &'k Block);

dispatched!(
    [aes(PolyvalKey), aes(CompactPolyvalKey)],
    /// GCM-SIV sets one of these up for every message, so set-up has to be quick and the key small.
    pub(crate) trait PolyvalDriver {
        /// Continues the hash over `data`, padded with zeros to whole blocks.
        fn absorb(&self, simd: SimdToken<'_>, hash: &mut Block, data: &[u8]);

        /// The powers of the key, down to the first, if the driver keeps them as plain field elements.
        /// With these a cipher's driver can hash as it goes.
        #[allow(dead_code, reason = "only some architectures have such a driver")]
        fn powers(&self) -> &[Block] {
            &[]
        }
    }
);

dispatched!(
    [aes(Tier)],
    /// A hash of a few blocks under a key that is used once. A tier is its own driver.
    pub(crate) trait PolyvalOnceDriver {
        /// Hashes the `parts`, each padded with zeros, and then `block`, which the hash replaces.
        /// `tier` is this one.
        fn hash_once(
            &self,
            simd: SimdToken<'_>,
            tier: Tier,
            key: &Block,
            parts: [&[u8]; 2],
            block: &mut Block,
        ) {
            let mut polyval = CompactPolyvalKey::UNSET;
            polyval.set(simd, tier, key);
            let last = core::mem::take(block);
            for part in [parts[0], parts[1], &last] {
                polyval.absorb(simd, block, part);
            }
        }
    }
);

/// Multiplies by x in POLYVAL's field. GHASH is POLYVAL on byte-reversed blocks, under the
/// byte-reversed key times x (RFC 8452, appendix A).
#[inline]
#[allow(dead_code, reason = "some targets have no generic AES driver")]
pub(crate) fn times_x(element: u128) -> u128 {
    (element << 1) ^ (crate::secret::top_bit_spread(element) & (0xc2 << 120 | 1))
}
