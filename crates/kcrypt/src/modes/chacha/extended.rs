//! XChaCha20-Poly1305 (draft-irtf-cfrg-xchacha): the first 16 bytes of a 24-byte nonce derive a
//! key, under which the other eight are ChaCha20-Poly1305's nonce.

use super::aead::ChaChaPoly;
use crate::algorithms::AeadAlgorithm;
use crate::budget::{Budget, SimdToken};
use crate::buffers::Buffers;
use crate::drivers::{BLOCK, Block, Primitive};
use crate::keys::crypt_aead;
use crate::modes::{AeadMode, Header, Mode, mode, sized};
use crate::secret::Secret;
use crate::{Error, Lengths};

pub(crate) const NONCE_LENGTHS: &Lengths = &Lengths::one_of(&[24]);

mode! {
    /// The algorithm of [`XChaCha20Poly1305`](crate::XChaCha20Poly1305).
    XChaChaPoly(ChaChaKey): "xchacha20poly1305", "xchacha20-poly1305", 32
}

impl XChaChaPoly {
    /// Seals, or opens if there is a `received` tag.
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        received: Option<&[u8]>,
        tag: &mut Block,
    ) {
        let mut aead = ChaChaPoly::UNKEYED;
        let nonce = &self.derive(budget.spend(0), header.nonce, &mut aead);
        crypt_aead(
            &aead,
            budget,
            &Header { nonce, ..*header },
            text,
            received,
            tag,
        );
    }

    /// Sets the message's key up, and returns the nonce that goes with it. Never inlined, so that
    /// its scratch is off the stack before a text is copied there.
    #[inline(never)]
    fn derive(&self, simd: SimdToken<'_>, long_nonce: &[u8], derived: &mut ChaChaPoly) -> [u8; 12] {
        let (for_key, rest) = long_nonce.split_at(BLOCK);
        let mut subkey = Secret::zeroed();
        self.0.derive_subkey(simd, sized(for_key), &mut subkey);
        derived.0.set(simd, self.0.tier(), &subkey);
        let mut nonce = [0; 12];
        nonce[4..].copy_from_slice(sized::<8>(rest));
        nonce
    }
}

impl AeadAlgorithm for XChaChaPoly {
    type Nonce = [u8; 24];
}

impl AeadMode for XChaChaPoly {
    #[inline]
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(header.nonce.len(), NONCE_LENGTHS)?;
        ChaChaPoly::check(
            &Header {
                nonce: &[0; 12],
                ..*header
            },
            text_len,
        )
    }

    fn seal(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        mut text: Buffers<'_>,
        tag: &mut Block,
    ) {
        self.crypt(budget, header, &mut text, None, tag);
    }

    fn open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        mut text: Buffers<'_>,
        received: &[u8],
        tag: &mut Block,
    ) {
        self.crypt(budget, header, &mut text, Some(received), tag);
    }

    fn undo_open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        received: &[u8],
    ) {
        let mut aead = ChaChaPoly::UNKEYED;
        let nonce = &self.derive(budget.spend(0), header.nonce, &mut aead);
        aead.undo_open(budget, &Header { nonce, ..*header }, text, received);
    }
}
