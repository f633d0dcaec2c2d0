//! The hash of RFC 8452, under GCM-SIV and HCTR2.

use super::Block;
use crate::budget::SimdToken;
use crate::drivers::dispatch::{dispatched, key_enum};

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

/// Multiplies by x in POLYVAL's field. GHASH is POLYVAL on byte-reversed blocks, under the
/// byte-reversed key times x (RFC 8452, appendix A).
#[inline]
#[allow(dead_code, reason = "some targets have no generic AES driver")]
pub(crate) fn times_x(element: u128) -> u128 {
    (element << 1) ^ (crate::secret::top_bit_spread(element) & (0xc2 << 120 | 1))
}
