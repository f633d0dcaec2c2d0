//! GCM's counter and hash, in a single pass.

use super::{AesKey, BLOCK, Block, Direction, OneShot, Primitive};
use crate::budget::SimdToken;
use crate::buffers::InOut;

/// The steps serve long, gathered and incremental messages; [`OneShot`] serves the rest.
pub(crate) trait Gcm: OneShot {
    /// Continues GHASH over `data`, padded with zeros to whole blocks.
    fn absorb(&self, simd: SimdToken<'_>, hash: &mut Block, data: &[u8]);

    /// Runs the counter over `text`, and continues GHASH over the ciphertext, padded with zeros.
    /// The counter advances by the number of blocks, a partial one included.
    fn crypt(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        state: &mut GcmState,
        text: InOut<'_>,
    );

    /// Hashes the lengths, and masks the hash to give the tag.
    fn finish(
        &self,
        simd: SimdToken<'_>,
        hash: &mut Block,
        first_counter: &Block,
        [aad_len, text_len]: [u64; 2],
        tag: &mut Block,
    ) {
        let lengths = u128::from(aad_len) << 67 | u128::from(text_len) << 3;
        self.absorb(simd, hash, &lengths.to_be_bytes());
        let masked = InOut::block(hash, tag);
        self.crypt(
            simd,
            Direction::Encrypt,
            &mut GcmState::at(first_counter),
            masked,
        );
    }
}

impl Primitive for dyn Gcm {
    type Material<'k> = AesKey<'k>;
}

/// A message in progress. Both fields are in the byte order of SP 800-38D.
#[repr(C)]
pub(crate) struct GcmState {
    /// The next counter block. Its last four bytes count, big-endian, and wrap without carrying.
    /// It is secret when the nonce is not 12 bytes long.
    pub(crate) counter: Block,
    pub(crate) hash: Block,
}

impl GcmState {
    /// The block J0 of a 12-byte nonce.
    #[inline]
    pub(crate) fn first_counter(nonce: &[u8; 12]) -> Block {
        let mut counter = 1u128.to_be_bytes();
        counter[..12].copy_from_slice(nonce);
        counter
    }

    /// The state before the AAD of the message whose J0 is `first_counter`.
    #[inline]
    pub(crate) fn start(first_counter: &Block) -> Self {
        Self::at(&super::add_be32(first_counter, 1))
    }

    #[inline]
    pub(crate) fn at(counter: &Block) -> Self {
        Self {
            counter: *counter,
            hash: [0; BLOCK],
        }
    }
}

impl Drop for GcmState {
    #[inline]
    fn drop(&mut self) {
        // A hash of known data gives the hash key away.
        crate::secret::wipe(&mut self.counter);
        crate::secret::wipe(&mut self.hash);
    }
}

/// [`OneShot`] for a driver that has only the steps.
#[allow(dead_code, reason = "some targets have no generic AES driver")]
pub(crate) fn crypt_in_steps(
    gcm: &impl Gcm,
    simd: SimdToken<'_>,
    direction: Direction,
    nonce: &[u8; 12],
    aad: &[u8],
    text: InOut<'_>,
    tag: &mut Block,
) {
    let first_counter = GcmState::first_counter(nonce);
    let lengths = [aad.len() as u64, text.len() as u64];
    let mut state = GcmState::start(&first_counter);
    gcm.absorb(simd, &mut state.hash, aad);
    gcm.crypt(simd, direction, &mut state, text);
    gcm.finish(simd, &mut state.hash, &first_counter, lengths, tag);
}
