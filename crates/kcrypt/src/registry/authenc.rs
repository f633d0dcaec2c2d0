//! CBC with HMAC as Linux registers it: both keys in one, and all that is authenticated in the AAD.

use core::mem::MaybeUninit;

use super::linux::{RequestTag, TEMPLATE};
use super::requests::one_at_a_time;
use super::{Aead, AeadRequest, Descriptor, DriverKey, Sizes};
use crate::budget::Budget;
use crate::buffers::{Input, Meter, Unmetered};
use crate::drivers::{AesKeyBytes, Compression, Direction};
use crate::modes::{Authenc, AuthencHash, Cbc, CipherMode, Covered};
use crate::request::{AuthencParts, Tag};
use crate::target::inline_on_bare_metal;
use crate::{Buffers, Driver, Error, Lengths, Section};

/// A netlink attribute's length and type, and then the cipher key's length.
const HEADER: usize = 8;
const ATTRIBUTE: [[u8; 2]; 2] = [(HEADER as u16).to_ne_bytes(), 1u16.to_ne_bytes()];
/// The MAC key may be empty.
const KEY_LENGTHS: &Lengths = &Lengths::between(HEADER as u64 + 16, u64::MAX);
/// The SPI, and the high half of the sequence number.
const ESN_AAD_LENGTHS: &Lengths = &Lengths::between(8, u64::MAX);

pub(super) type AuthencOf<H> = Row<H, false>;
pub(super) type AuthencEsnOf<H> = Row<H, true>;

/// Its work is in a type that rows of one compression function share.
pub(super) struct Row<H: AuthencHash, const ESN: bool>(Keyed<H::Tier>);

struct Keyed<C: Compression> {
    key: Authenc<C>,
    has_esn: bool,
}

impl<H: AuthencHash, const ESN: bool> Row<H, ESN> {
    pub(super) const ALGORITHM: &str = if ESN { H::AUTHENCESN } else { H::AUTHENC };
    pub(super) const DRIVERS: &[Driver] = if ESN {
        H::AUTHENCESN_DRIVERS
    } else {
        H::AUTHENC_DRIVERS
    };
}

pub(super) trait AnyRow: Aead + DriverKey {
    const SIZES: Sizes;
}

impl<H: AuthencHash, const ESN: bool> AnyRow for Row<H, ESN> {
    const SIZES: Sizes = Sizes::new(KEY_LENGTHS, Cbc::IV_LENGTHS, H::TAG_LENGTHS);
}

pub(super) const fn authenc<R: AnyRow>() -> Descriptor {
    Descriptor::of_aead::<R>(TEMPLATE, R::SIZES)
}

/// Makes the start of `key` into the header for an AES-256 key at its end.
#[inline]
pub(super) fn put_key_header(key: &mut [u8]) {
    key[..4].copy_from_slice(ATTRIBUTE.as_flattened());
    key[4..HEADER].copy_from_slice(&32u32.to_be_bytes());
}

/// The MAC key and the cipher key.
#[inline]
fn split_key(key: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    let (stated, keys) = (key.strip_prefix(ATTRIBUTE.as_flattened()))
        .and_then(<[u8]>::split_first_chunk)
        .ok_or(Error::AuthencKeyHeader)?;
    let (stated, room) = (u32::from_be_bytes(*stated), keys.len());
    if !AesKeyBytes::LENGTHS.contains(stated.into()) {
        return Err(Error::AuthencCipherKeyLength { stated });
    }
    let mac_len = room.checked_sub(stated as usize);
    Ok(keys.split_at(mac_len.ok_or(Error::AuthencKeyCutShort { stated, room })?))
}

impl<H: AuthencHash, const ESN: bool> DriverKey for Row<H, ESN> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        let (mac_key, cipher_key) = split_key(key)?;
        let row = slot.write(Self(Keyed {
            key: Authenc::unkeyed::<H>(descriptor.driver()),
            has_esn: ESN,
        }));
        row.0.key.set_keys(mac_key, cipher_key)?;
        Ok(row)
    }
}

impl<H: AuthencHash, const ESN: bool> Aead for Row<H, ESN> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        self.0
            .run(Direction::Encrypt, iv, aad, text, Tag::Writable(tag))
    }

    fn open(&self, iv: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error> {
        self.0
            .run(Direction::Decrypt, iv, aad, text, Tag::ReadOnly(tag))
    }

    fn seal_batch(&self, requests: &mut [AeadRequest<'_, &mut [u8]>]) -> Result<(), Error> {
        // Single calls take the least stack.
        if !Budget::has_spare_stack() {
            return one_at_a_time(requests, |it| {
                self.seal(it.iv, it.aad, it.text.reborrow(), it.tag)
            });
        }
        self.0.run_all(Direction::Encrypt, None, requests)
    }

    fn seal_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [AeadRequest<'_, &mut [u8]>],
    ) -> Result<(), Error> {
        self.0.run_all(Direction::Encrypt, Some(section), requests)
    }

    fn open_batch(&self, requests: &mut [AeadRequest<'_, &[u8]>]) -> Result<(), Error> {
        if !Budget::has_spare_stack() {
            return one_at_a_time(requests, |it| {
                self.open(it.iv, it.aad, it.text.reborrow(), it.tag)
            });
        }
        self.0.run_all(Direction::Decrypt, None, requests)
    }

    fn open_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [AeadRequest<'_, &[u8]>],
    ) -> Result<(), Error> {
        self.0.run_all(Direction::Decrypt, Some(section), requests)
    }
}

impl<C: Compression> Keyed<C> {
    inline_on_bare_metal!(
        fn run(
            &self,
            direction: Direction,
            iv: &[u8],
            aad: &[&[u8]],
            text: Buffers<'_>,
            tag: Tag<'_>,
        ) -> Result<(), Error> {
            let parts = &mut AuthencParts {
                iv,
                covered: self.covered(&mut Unmetered, aad)?,
                text,
                tag,
            };
            self.key.request_in(None).authenc(direction, parts)
        }
    );

    #[inline(never)]
    fn run_all(
        &self,
        direction: Direction,
        held: Option<&Section<'_>>,
        requests: &mut [AeadRequest<'_, impl RequestTag>],
    ) -> Result<(), Error> {
        (self.key.request_in(held)).authenc_batch(direction, requests, |it, budget| {
            let (iv, text, tag) = (it.iv, it.text.reborrow(), it.tag.as_tag());
            let covered = self.covered(budget, it.aad);
            let parts = covered.map(|covered| AuthencParts {
                iv,
                covered,
                text,
                tag,
            });
            (parts, &mut it.result)
        })
    }

    /// With ESN, bytes 4 to 7 of the AAD go after the ciphertext.
    #[inline(always)]
    fn covered<'a>(
        &self,
        meter: &mut impl Meter,
        aad: &'a [&[u8]],
    ) -> Result<Covered<Input<'a>>, Error> {
        let (mut rest, nothing) = (Input::gathered(meter, aad)?, Input::new(&[]));
        if !self.has_esn {
            // ESP's header and its IV may lie apart, and still share lanes.
            let first = rest.take_flat(meter).map_or(nothing, Input::new);
            return Ok([first, rest, nothing]);
        }
        Error::check_aad(rest.len() as u64, ESN_AAD_LENGTHS)?;
        let (spi, sequence_high) = (rest.split_to(meter, 4), rest.split_to(meter, 4));
        Ok([spi, rest, sequence_high])
    }
}
