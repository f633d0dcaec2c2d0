//! An AEAD that does a whole short message in one call: the path of every packet.

use super::{Block, ChaChaKey, Direction, GcmKey};
use crate::budget::SimdToken;
use crate::buffers::{BOUNCE, Buffers, InOut};
use crate::drivers::dispatch::dispatched;
use crate::target::inline_unless_bare_metal;

dispatched!(
    [aes(GcmKey), chacha(ChaChaKey)],
    pub(crate) trait OneShotDriver {
        /// Encrypts or decrypts `text`, and writes the tag that goes with it. The text is a reference,
        /// so that each tier is handed the caller's own and not a copy. With the AAD it has at most
        /// [`SLICE`](crate::budget::SLICE) bytes.
        fn one_shot(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            nonce: &[u8; 12],
            aad: &[u8],
            text: &mut InOut<'_>,
            tag: &mut Block,
        );

        /// The longest text that [`Self::scattered`] takes. A copy needs `spare_stack`.
        fn longest_scattered(&self, spare_stack: bool) -> usize {
            if spare_stack { BOUNCE } else { 0 }
        }

        /// Seals or opens a text that is not flat. Unless the driver walks segments, it is copied.
        fn scattered(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            nonce: &[u8; 12],
            aad: &[u8],
            text: &mut Buffers<'_>,
            tag: &mut Block,
        ) {
            through_copy(self, simd, direction, nonce, aad, text, tag);
        }
    }
);

inline_unless_bare_metal!(
    fn through_copy(
        driver: &(impl OneShotDriver + ?Sized),
        simd: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        text.in_one_piece(direction == Direction::Decrypt, |mut text| {
            driver.one_shot(simd, direction, nonce, aad, &mut text, tag);
        });
    }
);
