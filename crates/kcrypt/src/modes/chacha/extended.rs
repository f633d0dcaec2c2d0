//! XChaCha20-Poly1305 (draft-irtf-cfrg-xchacha): the first 16 bytes of a 24-byte nonce derive a
//! key, under which the other eight are ChaCha20-Poly1305's nonce.

use super::KEY_LENGTHS;
use super::aead::ChaChaPoly;
use crate::algorithms::AeadAlgorithm;
use crate::budget::{Budget, SimdToken};
use crate::buffers::Buffers;
use crate::drivers::drivers_of;
use crate::drivers::primitives::{BLOCK, Block, ChaCha};
use crate::drivers::{CHACHA, Keyed, KeyedChaCha, Setup, Usable};
use crate::keys::crypt_aead;
use crate::modes::{AeadMode, Header, Mode, opaque_debug, sized};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

pub(crate) const NONCE_LENGTHS: &Lengths = &Lengths::one_of(&[24]);

/// The algorithm of [`XChaCha20Poly1305`](crate::XChaCha20Poly1305).
#[derive(Clone)]
pub struct XChaChaPoly {
    key_generator: KeyedChaCha,
    driver: Option<Usable<dyn ChaCha>>,
}

opaque_debug!(XChaChaPoly);

impl Mode for XChaChaPoly {
    const ALGORITHM: &'static str = "xchacha20poly1305";
    const DRIVERS: &'static [Driver] =
        drivers_of!("xchacha20poly1305", "xchacha20-poly1305", CHACHA);
    const KEY_LENGTHS: &'static Lengths = KEY_LENGTHS;
    const UNKEYED: Self = Self {
        key_generator: Keyed::empty(),
        driver: None,
    };

    fn set_key(&mut self, simd: SimdToken<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        let driver = Setup::select(CHACHA, driver)?;
        self.key_generator.set(driver, simd, sized(key));
        self.driver = Some(driver);
        Ok(())
    }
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
        self.key_generator
            .get()
            .derive_subkey(simd, sized(for_key), &mut subkey);
        let driver = self.driver.expect("a key is set before it is used");
        derived.0.0.set(driver, simd, &subkey);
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
