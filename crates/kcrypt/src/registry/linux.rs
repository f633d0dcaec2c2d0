//! The typed keys behind the registry's interfaces, with Linux's conventions for IVs and AAD.

use core::mem::MaybeUninit;

use super::{Aead, Descriptor, DriverKey, Hash, Sizes, Skcipher};
use crate::algorithms::{Ccm, ChaChaPoly, Esp, Gcm, GcmSiv, Gmac, PolyvalHash, XChaChaPoly};
use crate::buffers::{Input, Unmetered};
use crate::drivers::{BLOCK, Direction};
use crate::keys::AfterBadTag;
use crate::modes::esp::{self, EspTransform};
use crate::modes::{AeadMode, CipherMode, FULL_TAG, Mode, ccm, chacha, gcm};
use crate::{Buffers, Driver, Error, Key, Lengths};

/// Private, so that only a descriptor made from `A::DRIVERS` can set one up.
pub(super) struct Registered<A>(pub(super) Key<A>);

impl<A: Mode> DriverKey for Registered<A> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        let this = slot.write(Self(Key::UNKEYED));
        this.0.set(descriptor.driver(), key)?;
        Ok(this)
    }
}

/// Describes no driver yet: `builtin` makes a copy for each.
const TEMPLATE: Driver = Driver::new("", "", 0);

pub(super) const fn skcipher<A: CipherMode>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, A::IV_LENGTHS, &Lengths::NONE);
    Descriptor::of_skcipher::<Registered<A>>(TEMPLATE, sizes)
}

pub(super) const fn aead<A: AeadConvention>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, A::IV_LENGTHS, A::TAG_LENGTHS);
    Descriptor::of_aead::<Registered<A>>(TEMPLATE, sizes)
}

pub(super) const fn hash<A: HashConvention>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, &Lengths::NONE, A::DIGEST_LENGTHS);
    Descriptor::of_hash::<Registered<A>>(TEMPLATE, sizes)
}

impl<A: CipherMode> Registered<A> {
    #[inline(always)]
    fn crypt(&self, direction: Direction, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        Error::check_nonce(iv.len(), A::IV_LENGTHS)?;
        if let Some(next) = self.0.request().crypt(direction, iv, text)? {
            iv.copy_from_slice(&next);
        }
        Ok(())
    }
}

impl<A: CipherMode> Skcipher for Registered<A> {
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.crypt(Direction::Encrypt, iv, text)
    }

    fn decrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.crypt(Direction::Decrypt, iv, text)
    }
}

/// How Linux passes an AEAD its IV and AAD.
pub(super) trait AeadConvention: AeadMode {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[12]);
    const TAG_LENGTHS: &'static Lengths = FULL_TAG;
    const AAD_LENGTHS: &'static Lengths = &Lengths::ANY;
    /// The bytes at the end of the AAD that are not authenticated: ESP's copy of the IV.
    const AAD_TRAILER: usize = 0;

    /// The nonce in an IV of an accepted length.
    #[inline]
    fn nonce(iv: &[u8]) -> Result<&[u8], Error> {
        Ok(iv)
    }

    #[inline(always)]
    fn unpack<'a>(iv: &'a [u8], aad: &'a [&[u8]]) -> Result<(&'a [u8], Input<'a>), Error> {
        Error::check_nonce(iv.len(), Self::IV_LENGTHS)?;
        let mut aad = if let [flat] = aad {
            Input::new(flat)
        } else {
            Input::gathered(aad)?
        };
        Error::check_aad(aad.len() as u64, Self::AAD_LENGTHS)?;
        if Self::AAD_TRAILER > 0 {
            aad = aad.split_to(&mut Unmetered, aad.len() - Self::AAD_TRAILER);
        }
        Ok((Self::nonce(iv)?, aad))
    }

    /// The same for a request that is valid and has at most one piece of AAD.
    #[inline(always)]
    fn unpack_flat<'a>(iv: &'a [u8], aad: &'a [&[u8]]) -> Option<(&'a [u8], &'a [u8])> {
        let one: &[&[u8]; 1] = if aad.is_empty() {
            &[&[]]
        } else {
            aad.as_array()?
        };
        let (nonce, aad) = Self::unpack(iv, one).ok()?;
        Some((nonce, aad.flat()?))
    }
}

/// A flat packet with a full tag goes straight to the driver. Other shapes and all errors are out
/// of line, which spares it their stack frame.
impl<A: AeadConvention> Aead for Registered<A> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        mut text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        if let Some((nonce, aad)) = A::unpack_flat(iv, aad)
            && let Some(text) = text.flat()
            && let Some(tag) = tag.as_mut_array::<BLOCK>()
            && let Some(done) = self.0.request().seal_in_one_call(nonce, aad, text, tag)
        {
            return done;
        }
        self.seal_any(iv, aad, &mut text, tag)
    }

    fn open(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        mut text: Buffers<'_>,
        tag: &[u8],
    ) -> Result<(), Error> {
        if let Some((nonce, aad)) = A::unpack_flat(iv, aad)
            && let Some(text) = text.flat()
            && let Some(tag) = tag.as_array::<BLOCK>()
            && let Some(done) =
                (self.0.request()).open_in_one_call(nonce, aad, text, tag, AfterBadTag::Restore)
        {
            return done;
        }
        self.open_any(iv, aad, &mut text, tag)
    }
}

impl<A: AeadConvention> Registered<A> {
    #[inline(never)]
    fn seal_any(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: &mut Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        let (nonce, aad) = A::unpack(iv, aad)?;
        self.0.request().seal(nonce, aad, text, tag)
    }

    #[inline(never)]
    fn open_any(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: &mut Buffers<'_>,
        tag: &[u8],
    ) -> Result<(), Error> {
        let (nonce, aad) = A::unpack(iv, aad)?;
        self.0
            .request()
            .open(nonce, aad, text, tag, AfterBadTag::Restore)
    }
}

impl AeadConvention for Gcm {
    const TAG_LENGTHS: &'static Lengths = gcm::TAG_LENGTHS;
}

impl AeadConvention for GcmSiv {}

/// The SPI, a 32- or 64-bit sequence number, and the IV.
const ESP_HEADER_LENGTHS: &Lengths = &Lengths::one_of(&[16, 20]);

impl AeadConvention for Esp<Gcm> {
    const IV_LENGTHS: &'static Lengths = esp::IV_LENGTHS;
    const TAG_LENGTHS: &'static Lengths = Gcm::ESP_TAG_LENGTHS;
    const AAD_LENGTHS: &'static Lengths = ESP_HEADER_LENGTHS;
    const AAD_TRAILER: usize = 8;
}

impl AeadConvention for Esp<Gmac> {
    const IV_LENGTHS: &'static Lengths = esp::IV_LENGTHS;
    const AAD_LENGTHS: &'static Lengths = ESP_HEADER_LENGTHS;
}

impl AeadConvention for ChaChaPoly {}

impl AeadConvention for Esp<ChaChaPoly> {
    const IV_LENGTHS: &'static Lengths = esp::IV_LENGTHS;
    const AAD_LENGTHS: &'static Lengths = &Lengths::between(8, u64::MAX);
    const AAD_TRAILER: usize = 8;
}

impl AeadConvention for XChaChaPoly {
    const IV_LENGTHS: &'static Lengths = chacha::extended::NONCE_LENGTHS;
}

impl AeadConvention for Ccm {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);
    const TAG_LENGTHS: &'static Lengths = ccm::TAG_LENGTHS;

    /// The IV is a counter block: its first byte is 14 less the length of the nonce that follows.
    fn nonce(iv: &[u8]) -> Result<&[u8], Error> {
        let len = 14usize.saturating_sub(iv[0].into());
        Error::check_nonce(len, ccm::NONCE_LENGTHS).map(|()| &iv[1..=len])
    }
}

/// How a hash's digest is made and laid out.
pub(super) trait HashConvention: Mode {
    const DIGEST_LENGTHS: &'static Lengths;

    /// `digest` has an accepted length.
    fn digest(key: &Key<Self>, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error>;
}

impl<A: HashConvention> Hash for Registered<A> {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        Error::check_tag(digest.len(), A::DIGEST_LENGTHS)?;
        A::digest(&self.0, data, digest)
    }
}

impl HashConvention for PolyvalHash {
    const DIGEST_LENGTHS: &'static Lengths = FULL_TAG;

    fn digest(key: &Key<Self>, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        let mut hash = crate::secret::Secret::<BLOCK>::zeroed();
        key.request().absorb(&mut hash, Input::gathered(data)?)?;
        digest.copy_from_slice(&*hash);
        Ok(())
    }
}
