//! The typed keys behind the registry's interfaces, with Linux's conventions for IVs and AAD.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::hasher::state_of;
use super::{
    Aead, AeadRequest, Descriptor, DriverKey, Hash, HashRequest, Sizes, Skcipher, SkcipherRequest,
};
use crate::budget::Budget;
use crate::buffers::{Input, Meter, Unmetered};
use crate::drivers::{BLOCK, Block, Direction};
use crate::modes::{AeadMode, Ccm, CipherMode, HASH_STATE, HashMode, Mode};
use crate::request::{AeadBatch, AeadEntry, AeadParts, AfterBadTag, CipherEntry, HashEntry, Tag};
use crate::target::cold_path;
use crate::{Buffers, Driver, Error, Key, Lengths, Section};

/// Private, so that only a descriptor made from `A::DRIVERS` can set one up.
struct Registered<A, C = Plain>(Key<A>, PhantomData<fn() -> C>);

impl<A: Mode, C: 'static> DriverKey for Registered<A, C> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        let this = slot.write(Self(Key::UNKEYED, PhantomData));
        this.0.set(descriptor.driver(), key)?;
        Ok(this)
    }
}

/// Describes no driver yet: `builtin` makes a copy for each.
pub(super) const TEMPLATE: Driver = Driver::new("", "", 0);

pub(super) const fn skcipher<A: CipherMode>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, A::IV_LENGTHS, &Lengths::NONE);
    Descriptor::of_skcipher::<Registered<A>>(TEMPLATE, sizes)
}

pub(super) const fn aead<A: AeadMode, C: Convention<A>>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, C::IV_LENGTHS, A::TAG_LENGTHS);
    Descriptor::of_aead::<Registered<A, C>>(TEMPLATE, sizes)
}

pub(super) const fn hash<A: HashMode>() -> Descriptor {
    let sizes = Sizes::new(A::KEY_LENGTHS, &Lengths::NONE, A::DIGEST_LENGTHS);
    Descriptor::of_hash::<Registered<A>>(TEMPLATE, sizes)
}

impl<A: CipherMode> Registered<A> {
    #[inline(always)]
    fn crypt(&self, direction: Direction, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        Error::check_nonce(iv.len(), A::IV_LENGTHS)?;
        if let Some(next) = self.0.request().crypt(direction, iv, text, |next| next)? {
            iv.copy_from_slice(&next);
        }
        Ok(())
    }

    #[inline(never)]
    fn crypt_all(
        &self,
        direction: Direction,
        held: Option<&Section<'_>>,
        requests: &mut [SkcipherRequest<'_>],
    ) -> Result<(), Error> {
        self.0.request_in(held).batch().cipher(direction, requests)
    }
}

impl<A: CipherMode> Skcipher for Registered<A> {
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.crypt(Direction::Encrypt, iv, text)
    }

    fn decrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.crypt(Direction::Decrypt, iv, text)
    }

    fn encrypt_batch(&self, requests: &mut [SkcipherRequest<'_>]) -> Result<(), Error> {
        self.crypt_all(Direction::Encrypt, None, requests)
    }

    fn encrypt_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [SkcipherRequest<'_>],
    ) -> Result<(), Error> {
        self.crypt_all(Direction::Encrypt, Some(section), requests)
    }

    fn decrypt_batch(&self, requests: &mut [SkcipherRequest<'_>]) -> Result<(), Error> {
        self.crypt_all(Direction::Decrypt, None, requests)
    }

    fn decrypt_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [SkcipherRequest<'_>],
    ) -> Result<(), Error> {
        self.crypt_all(Direction::Decrypt, Some(section), requests)
    }
}

impl<A: CipherMode> CipherEntry<A> for SkcipherRequest<'_> {
    #[inline(always)]
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error> {
        Error::check_nonce(self.iv.len(), A::IV_LENGTHS)?;
        Ok((self.iv, self.text.reborrow()))
    }

    #[inline(always)]
    fn continue_with(&mut self, next_iv: &Block) {
        self.iv.copy_from_slice(next_iv);
    }
}

impl<A: AeadMode, C: Convention<A>> Aead for Registered<A, C> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        mut text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        let (nonce, aad) = C::unpack(&mut Unmetered, iv, aad)?;
        self.0.request().seal(nonce, aad, &mut text, tag)
    }

    fn open(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        mut text: Buffers<'_>,
        tag: &[u8],
    ) -> Result<(), Error> {
        let (nonce, aad) = C::unpack(&mut Unmetered, iv, aad)?;
        let request = self.0.request();
        request.open(nonce, aad, &mut text, tag, AfterBadTag::Restore)
    }

    fn seal_batch(&self, requests: &mut [AeadRequest<'_, &mut [u8]>]) -> Result<(), Error> {
        self.run_all(None, requests)
    }

    fn seal_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [AeadRequest<'_, &mut [u8]>],
    ) -> Result<(), Error> {
        self.run_all(Some(section), requests)
    }

    fn open_batch(&self, requests: &mut [AeadRequest<'_, &[u8]>]) -> Result<(), Error> {
        self.run_all(None, requests)
    }

    fn open_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [AeadRequest<'_, &[u8]>],
    ) -> Result<(), Error> {
        self.run_all(Some(section), requests)
    }
}

impl<A: AeadMode, C: Convention<A>> Registered<A, C> {
    #[inline(never)]
    fn run_all<T: RequestTag>(
        &self,
        held: Option<&Section<'_>>,
        requests: &mut [AeadRequest<'_, T>],
    ) -> Result<(), Error> {
        self.0
            .request_in(held)
            .batch()
            .aead::<_, C>(T::BATCH, requests)
    }
}

/// The tag of an [`AeadRequest`], whose type says which way it goes.
pub(super) trait RequestTag {
    const BATCH: AeadBatch;

    fn as_tag(&mut self) -> Tag<'_>;
}

impl RequestTag for &mut [u8] {
    const BATCH: AeadBatch = AeadBatch::Seal;

    #[inline(always)]
    fn as_tag(&mut self) -> Tag<'_> {
        Tag::Writable(self)
    }
}

impl RequestTag for &[u8] {
    const BATCH: AeadBatch = AeadBatch::Open(AfterBadTag::Restore);

    #[inline(always)]
    fn as_tag(&mut self) -> Tag<'_> {
        Tag::ReadOnly(self)
    }
}

impl<A: AeadMode, C: Convention<A>, T: RequestTag> AeadEntry<A, C> for AeadRequest<'_, T> {
    #[inline(always)]
    fn has_long_list(&self) -> bool {
        // ESP's header and its IV may lie apart.
        self.aad.len() > 2
    }

    #[inline(always)]
    fn parts(&mut self, meter: &mut impl Meter) -> Result<AeadParts<'_>, Error> {
        let (nonce, aad) = C::unpack(meter, self.iv, self.aad)?;
        Ok(AeadParts {
            nonce,
            aad,
            text: self.text.reborrow(),
            tag: self.tag.as_tag(),
        })
    }
}

impl<A: HashMode> Hash for Registered<A> {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        Error::check_tag(digest.len(), A::DIGEST_LENGTHS)?;
        let (request, data) = (self.0.request(), Input::gathered(&mut Unmetered, data)?);
        request.run(|mode, budget| mode.digest(budget, data, digest))
    }

    fn digest_batch(&self, requests: &mut [HashRequest<'_>]) -> Result<(), Error> {
        self.digest_all(None, requests)
    }

    fn digest_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [HashRequest<'_>],
    ) -> Result<(), Error> {
        self.digest_all(Some(section), requests)
    }

    fn start_digest(&self, state: &mut [u8]) -> Result<(), Error> {
        state_of::<HASH_STATE>(state).map(|state| state.fill(0))
    }

    fn continue_digest(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        data: &[u8],
    ) -> Result<(), Error> {
        let (request, state) = (self.0.request_in(held), state_of(state)?);
        request.run(|mode, budget| mode.update(budget, state, Input::new(data)))
    }

    fn finish_digest(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        digest: &mut [u8],
    ) -> Result<(), Error> {
        Error::check_tag(digest.len(), A::DIGEST_LENGTHS)?;
        let (request, state) = (self.0.request_in(held), state_of(state)?);
        request.run(|mode, budget| mode.finish(budget, state, digest))
    }
}

impl<A: HashMode> Registered<A> {
    fn digest_all(
        &self,
        held: Option<&Section<'_>>,
        requests: &mut [HashRequest<'_>],
    ) -> Result<(), Error> {
        self.0.request_in(held).batch().hash(requests)
    }
}

impl HashEntry for HashRequest<'_> {
    #[inline(always)]
    fn flat<A: HashMode>(&self) -> Option<&[u8]> {
        match self.data {
            [flat] if A::DIGEST_LENGTHS.contains(self.digest.len() as u64) => Some(flat),
            _ => None,
        }
    }

    #[inline(always)]
    fn parts(&mut self, budget: &mut Budget<'_>) -> Result<(Input<'_>, &mut [u8]), Error> {
        Ok((Input::gathered(budget, self.data)?, self.digest))
    }

    #[inline(always)]
    fn digest(&mut self) -> &mut [u8] {
        self.digest
    }
}

/// How Linux passes an AEAD its IV and AAD.
pub(super) trait Convention<A: AeadMode>: 'static {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[A::NONCE_LEN]);
    const AAD_LENGTHS: &'static Lengths = &Lengths::ANY;
    /// The bytes at the end of the AAD that are not authenticated: ESP's copy of the IV.
    const AAD_TRAILER: usize = 0;

    /// The nonce in an IV of an accepted length.
    #[inline]
    fn nonce(iv: &[u8]) -> Result<&[u8], Error> {
        Ok(iv)
    }

    #[inline(always)]
    fn unpack<'a>(
        meter: &mut impl Meter,
        iv: &'a [u8],
        aad: &'a [&[u8]],
    ) -> Result<(&'a [u8], Input<'a>), Error> {
        Error::check_nonce(iv.len(), Self::IV_LENGTHS)?;
        let mut aad = match aad {
            [] => Input::new(&[]),
            [flat] => Input::new(flat),
            _ => {
                cold_path();
                Input::gathered(meter, aad)?
            }
        };
        Error::check_aad(aad.len() as u64, Self::AAD_LENGTHS)?;
        if Self::AAD_TRAILER > 0 {
            aad = aad.split_to(meter, aad.len() - Self::AAD_TRAILER);
        }
        Ok((Self::nonce(iv)?, aad))
    }
}

/// The IV is the usual nonce, and all of the AAD is authenticated.
pub(super) struct Plain;

impl<A: AeadMode> Convention<A> for Plain {}

/// The SPI, a 32- or 64-bit sequence number, and the IV.
const ESP_HEADER_LENGTHS: &Lengths = &Lengths::one_of(&[16, 20]);

/// RFC 4309's CCM is passed in the same way.
pub(super) struct Rfc4106;

impl<A: AeadMode> Convention<A> for Rfc4106 {
    const AAD_LENGTHS: &'static Lengths = ESP_HEADER_LENGTHS;
    const AAD_TRAILER: usize = 8;
}

pub(super) struct Rfc4543;

impl<A: AeadMode> Convention<A> for Rfc4543 {
    const AAD_LENGTHS: &'static Lengths = ESP_HEADER_LENGTHS;
}

pub(super) struct Rfc7634;

impl<A: AeadMode> Convention<A> for Rfc7634 {
    const AAD_LENGTHS: &'static Lengths = &Lengths::between(8, u64::MAX);
    const AAD_TRAILER: usize = 8;
}

/// The IV is CCM's counter block: its first byte is 14 less the length of the nonce that follows.
pub(super) struct CounterBlock;

impl Convention<Ccm> for CounterBlock {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);

    #[inline]
    fn nonce(iv: &[u8]) -> Result<&[u8], Error> {
        let len = 14usize.saturating_sub(iv[0].into());
        Error::check_nonce(len, Ccm::NONCE_LENGTHS).map(|()| &iv[1..=len])
    }
}
