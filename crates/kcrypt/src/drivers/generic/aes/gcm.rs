//! GCM's steps, as a counter pass and a hash pass.

use super::{EncryptKey, PolyvalKey, init_by_new};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::primitives::{
    AesEncrypt, AesKey, BLOCK, Block, Direction, Gcm, GcmState, OneShot, add_be32, crypt_in_steps,
    times_x,
};
use crate::secret::Secret;

pub(crate) struct GcmKey {
    aes: EncryptKey,
    hash: PolyvalKey,
}

impl GcmKey {
    fn new(key: AesKey<'_>) -> Self {
        let aes = EncryptKey::new(key);
        let mut hash_key = Secret::<BLOCK>::zeroed();
        aes.encrypt(&mut *hash_key);
        *hash_key = times_x(u128::from_be_bytes(*hash_key)).to_le_bytes();
        Self {
            aes,
            hash: PolyvalKey::new(&hash_key),
        }
    }
}

init_by_new!(GcmKey: dyn Gcm + 'static);

impl Gcm for GcmKey {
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

impl OneShot for GcmKey {
    fn seal(
        &self,
        simd: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    ) {
        crypt_in_steps(self, simd, Direction::Encrypt, nonce, aad, text, tag);
    }

    fn open(
        &self,
        simd: SimdToken<'_>,
        nonce: &[u8; 12],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    ) {
        crypt_in_steps(self, simd, Direction::Decrypt, nonce, aad, text, tag);
    }
}
