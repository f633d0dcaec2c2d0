//! QUIC packet and header protection (RFC 9001, section 5).

use std::marker::PhantomData;

use rustls::Error;
use rustls::crypto::cipher::{AeadKey, Iv, Nonce};
use rustls::quic::{Algorithm, HeaderProtectionKey, PacketKey, Tag};

use crate::cipher::{BoxedKey, Cipher, TAG_LEN};
use crate::record::Protection;

pub(crate) struct Quic<C>(pub(crate) PhantomData<C>);

impl<C: Cipher> Algorithm for Quic<C> {
    fn packet_key(&self, key: AeadKey, iv: Iv) -> Box<dyn PacketKey> {
        Box::new(Protection::<C>::new(&key, iv))
    }

    fn header_protection_key(&self, key: AeadKey) -> Box<dyn HeaderProtectionKey> {
        Box::new(HeaderKey::<C>(BoxedKey::new(&key)))
    }

    fn aead_key_len(&self) -> usize {
        C::KEY_LEN
    }
}

impl<C: Cipher> PacketKey for Protection<C> {
    fn encrypt_in_place(
        &self,
        number: u64,
        header: &[u8],
        payload: &mut [u8],
    ) -> Result<Tag, Error> {
        self.encrypt_in_place_for_path(0, number, header, payload)
    }

    fn encrypt_in_place_for_path(
        &self,
        path: u32,
        number: u64,
        header: &[u8],
        payload: &mut [u8],
    ) -> Result<Tag, Error> {
        let nonce = Nonce::for_path(path, &self.iv, number).0;
        self.key
            .with(|key| key.seal(&nonce, header, payload))
            .map(|tag| Tag::from(&tag[..]))
    }

    fn decrypt_in_place<'a>(
        &self,
        number: u64,
        header: &[u8],
        payload: &'a mut [u8],
    ) -> Result<&'a [u8], Error> {
        self.decrypt_in_place_for_path(0, number, header, payload)
    }

    fn decrypt_in_place_for_path<'a>(
        &self,
        path: u32,
        number: u64,
        header: &[u8],
        payload: &'a mut [u8],
    ) -> Result<&'a [u8], Error> {
        self.open(&Nonce::for_path(path, &self.iv, number).0, header, payload)
    }

    fn tag_len(&self) -> usize {
        TAG_LEN
    }

    fn confidentiality_limit(&self) -> u64 {
        C::PACKET_LIMIT
    }

    fn integrity_limit(&self) -> u64 {
        C::FORGERY_LIMIT
    }
}

struct HeaderKey<C: Cipher>(BoxedKey<C::HeaderCipher>);

impl<C: Cipher> HeaderKey<C> {
    /// Masks or unmasks a header. The packet number's length is in the unprotected first byte.
    fn apply(
        &self,
        sample: &[u8],
        first: &mut u8,
        number: &mut [u8],
        is_protected: bool,
    ) -> Result<(), Error> {
        let sample = sample
            .try_into()
            .map_err(|_| Error::General("a header sample has 16 bytes".into()))?;
        if number.len() > 4 {
            return Err(Error::General("a packet number has at most 4 bytes".into()));
        }
        let mask = self.0.with(|key| C::header_mask(key, sample))?;
        let is_long_header = *first & 0x80 != 0;
        let before = *first;
        *first ^= mask[0] & if is_long_header { 0x0f } else { 0x1f };
        let last_index = if is_protected { *first } else { before } & 3;
        for (index, (byte, mask)) in (0..).zip(number.iter_mut().zip(&mask[1..])) {
            // The length is secret, so later bytes get a zero mask instead of being skipped.
            let is_past = (last_index.wrapping_sub(index).cast_signed() >> 7).cast_unsigned();
            *byte ^= mask & !std::hint::black_box(is_past);
        }
        Ok(())
    }
}

impl<C: Cipher> HeaderProtectionKey for HeaderKey<C> {
    fn encrypt_in_place(
        &self,
        sample: &[u8],
        first: &mut u8,
        number: &mut [u8],
    ) -> Result<(), Error> {
        self.apply(sample, first, number, false)
    }

    fn decrypt_in_place(
        &self,
        sample: &[u8],
        first: &mut u8,
        number: &mut [u8],
    ) -> Result<(), Error> {
        self.apply(sample, first, number, true)
    }

    fn sample_len(&self) -> usize {
        16
    }
}
