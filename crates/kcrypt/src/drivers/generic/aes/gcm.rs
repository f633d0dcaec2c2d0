//! GCM's steps, as a counter pass and a hash pass.

use super::cipher::EncryptKey;
use super::polyval::GenericPolyval;
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::{
    AesEncryptDriver, AesKeyBytes, BLOCK, Block, Direction, GcmDriver, GcmState, OneShotDriver,
    add_be32, times_x,
};
use crate::secret::Secret;

#[derive(Clone)]
pub(crate) struct GenericGcm {
    aes: EncryptKey,
    hash: GenericPolyval,
}

impl GenericGcm {
    pub(super) fn new(key: AesKeyBytes<'_>) -> Self {
        let aes = EncryptKey::new(key);
        let mut hash_key = Secret::<BLOCK>::zeroed();
        aes.encrypt(&mut *hash_key);
        *hash_key = times_x(u128::from_be_bytes(*hash_key)).to_le_bytes();
        Self {
            aes,
            hash: GenericPolyval::new(&hash_key),
        }
    }
}

impl GcmDriver for GenericGcm {
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        self.hash
            .absorb_as(hash, data, |block| u128::from_be_bytes(block).to_le_bytes());
    }

    fn crypt(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        state: &mut GcmState,
        mut text: InOut<'_>,
    ) {
        if direction == Direction::Decrypt {
            self.absorb(simd, &mut state.hash, text.source());
        }
        self.aes.ctr_be32(simd, &state.counter, text.reborrow());
        state.counter = add_be32(&state.counter, text.len().div_ceil(BLOCK) as u32);
        if direction == Direction::Encrypt {
            self.absorb(simd, &mut state.hash, text.output());
        }
    }
}

impl OneShotDriver for GenericGcm {
    fn one_shot(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut InOut<'_>,
        tag: &mut Block,
    ) {
        let first_counter = GcmState::first_counter(nonce);
        let lengths = [aad.len() as u64, text.len() as u64];
        let mut state = GcmState::start(&first_counter, nonce.len());
        self.absorb(simd, &mut state.hash, aad);
        self.crypt(simd, direction, &mut state, text.reborrow());
        self.finish(simd, &mut state.hash, &first_counter, lengths, tag);
    }
}
