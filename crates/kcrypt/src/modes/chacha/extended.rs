//! XChaCha20-Poly1305 (draft-irtf-cfrg-xchacha): the first 16 bytes of a 24-byte nonce derive a
//! key, under which the other eight are ChaCha20-Poly1305's nonce.

use super::ChaChaPoly;
use crate::budget::{Budget, SimdToken};
use crate::drivers::{BLOCK, ChaChaKey, Primitive};
use crate::modes::{AeadAlgorithm, AeadMode, mode, sized};
use crate::secret::Secret;

/// The algorithm of [`XChaCha20Poly1305`](crate::XChaCha20Poly1305).
#[derive(Clone)]
pub struct XChaChaPoly {
    key_generator: ChaChaPoly,
}

mode!(XChaChaPoly.key_generator: mode ChaChaPoly, "xchacha20poly1305", "xchacha20-poly1305");

impl AeadAlgorithm for XChaChaPoly {
    type Nonce = [u8; 24];
}

impl AeadMode for XChaChaPoly {
    type Base = ChaChaPoly;
    const NONCE_LEN: usize = 24;
    const DERIVES_KEY: bool = true;

    #[inline]
    fn base(&self) -> &ChaChaPoly {
        &self.key_generator
    }

    #[inline]
    fn base_nonce<'n>(&self, long: &'n [u8], nonce: &'n mut [u8; 12]) -> &'n [u8] {
        short_nonce(long, nonce)
    }

    /// Never inlined, so that its scratch is off the stack before a text is copied there.
    #[inline(never)]
    fn derive_key(&self, simd: SimdToken<'_>, nonce: &[u8], derived: &mut ChaChaPoly) {
        let (chacha, mut subkey) = (&self.key_generator.0, Secret::zeroed());
        chacha.derive_subkey(simd, sized(&nonce[..BLOCK]), &mut subkey);
        derived.0.set(simd, chacha.tier(), &subkey);
    }

    #[inline(always)]
    fn with_base_bytes<R>(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        nonce: &[u8],
        run: impl FnOnce(&mut Budget<'_>, &[u8], &[u8]) -> R,
    ) -> R {
        let (simd, mut subkey) = (budget.spend(0), Secret::zeroed());
        ChaChaKey::with_key(simd, tier, sized(key), |chacha| {
            chacha.derive_subkey(simd, sized(&nonce[..BLOCK]), &mut subkey);
        });
        run(budget, &*subkey, short_nonce(nonce, &mut [0; 12]))
    }
}

#[inline(always)]
fn short_nonce<'n>(long: &[u8], nonce: &'n mut [u8; 12]) -> &'n [u8; 12] {
    nonce[..4].fill(0);
    nonce[4..].copy_from_slice(sized::<8>(&long[BLOCK..]));
    nonce
}
