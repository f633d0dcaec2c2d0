//! GCM's own calls: a message in pieces, and GMAC.

use super::verify::verify_tag;
use super::{on_key_and_within, on_stream_and_within};
use crate::buffers::{Buffers, InOut};
use crate::drivers::{BLOCK, Block, Direction};
use crate::modes::{Gcm, GcmMessage, Gmac, opaque_debug};
use crate::request::AfterBadTag;
use crate::{Error, Key, Section};

impl Key<Gcm> {
    /// Starts sealing a message in pieces.
    #[must_use]
    pub fn begin_seal(&self, nonce: &[u8; 12]) -> GcmSealer<'_> {
        GcmSealer(Message::new(self, nonce, Direction::Encrypt))
    }

    /// Starts opening a message in pieces, which releases plaintext before its tag is checked.
    #[must_use]
    pub fn begin_open_unverified(&self, nonce: &[u8; 12]) -> GcmUnverifiedOpener<'_> {
        GcmUnverifiedOpener(Message::new(self, nonce, Direction::Decrypt))
    }
}

/// An AES-GCM message being sealed in pieces of any lengths: first its AAD, then its text.
///
/// A call that fails changes nothing, so it can be made again.
///
/// ```
/// use kcrypt::{AesGcm, Buffers};
///
/// let gcm = AesGcm::new(&[7; 16])?;
/// let mut text = *b"in two pieces";
/// let mut sealer = gcm.begin_seal(&[0; 12]);
/// sealer.aad(b"header")?;
/// for piece in text.chunks_mut(7) {
///     sealer.update(Buffers::in_place(piece))?;
/// }
/// let tag = sealer.finish()?;
///
/// gcm.open(&[0; 12], b"header", &mut text, &tag)?;
/// assert_eq!(&text, b"in two pieces");
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct GcmSealer<'k>(Message<'k>);

/// An AES-GCM message being opened in pieces of any lengths: first its AAD, then its text.
///
/// **Its output may be forged until [`verify`](Self::verify) succeeds**, and must not be acted on
/// or passed on before then. Any other call that fails changes nothing.
pub struct GcmUnverifiedOpener<'k>(Message<'k>);

opaque_debug!(GcmSealer<'_>);
opaque_debug!(GcmUnverifiedOpener<'_>);

on_stream_and_within! {
    impl[] GcmSealer<'_>, Within as |sealer, held| {
        /// Adds to the AAD.
        ///
        /// # Errors
        /// [`Error::AadAfterText`], [`Error::Finished`], [`Error::AadLength`] and
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn aad(aad: &[u8]) -> Result<(), Error> {
            sealer.0.aad(held, aad)
        }

        /// Encrypts the next piece.
        ///
        /// # Errors
        /// [`Error::Finished`], [`Error::TextLength`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn update(text: Buffers<'_>) -> Result<(), Error> {
            sealer.0.update(held, text)
        }

        /// Ends the message and returns its tag.
        ///
        /// # Errors
        /// [`Error::Finished`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn finish() -> Result<[u8; 16], Error> {
            let mut tag = [0; BLOCK];
            sealer.0.finish(held, &mut tag).map(|()| tag)
        }
    }
}

on_stream_and_within! {
    impl[] GcmUnverifiedOpener<'_>, Within as |opener, held| {
        /// Adds to the AAD.
        ///
        /// # Errors
        /// As [`GcmSealer::aad`].
        #[inline]
        pub fn aad(aad: &[u8]) -> Result<(), Error> {
            opener.0.aad(held, aad)
        }

        /// Decrypts the next piece, which is not yet known to be authentic.
        ///
        /// # Errors
        /// As [`GcmSealer::update`].
        #[inline]
        pub fn update_unverified(text: Buffers<'_>) -> Result<(), Error> {
            opener.0.update(held, text)
        }

        /// Ends the message and checks its tag. There is no second guess.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which the caller must discard all output; [`Error::Finished`]
        /// and [`Error::SimdUnusable`].
        #[inline]
        pub fn verify(tag: &[u8; 16]) -> Result<(), Error> {
            verify_tag(tag, |computed| opener.0.finish(held, computed))
        }
    }
}

struct Message<'k> {
    key: &'k Key<Gcm>,
    state: GcmMessage,
}

impl<'k> Message<'k> {
    fn new(key: &'k Key<Gcm>, nonce: &[u8; 12], direction: Direction) -> Self {
        Self {
            key,
            state: GcmMessage::new(nonce, direction),
        }
    }

    #[inline]
    fn aad(&mut self, held: Option<&Section<'_>>, aad: &[u8]) -> Result<(), Error> {
        self.state.check_aad(aad.len())?;
        let request = self.key.request_in(held);
        request.run(|gcm, budget| self.state.aad(gcm, budget, aad))
    }

    #[inline]
    fn update(&mut self, held: Option<&Section<'_>>, text: Buffers<'_>) -> Result<(), Error> {
        self.state.check_text(text.len())?;
        let request = self.key.request_in(held);
        request.run(|gcm, budget| self.state.update(gcm, budget, text))
    }

    #[inline]
    fn finish(&mut self, held: Option<&Section<'_>>, tag: &mut Block) -> Result<(), Error> {
        self.state.check_unfinished()?;
        let request = self.key.request_in(held);
        request.run(|gcm, budget| self.state.finish(gcm, budget, tag))
    }
}

on_key_and_within! {
    impl[] Gmac {
        /// Makes the tag of `data`. A nonce must never be used twice under one key.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[inline]
        pub fn authenticate(&self, nonce: &[u8; 12], data: &[u8]) -> Result<[u8; 16], Error> {
            self.request().of_part(|gmac| &gmac.0).seal_detached(nonce, data, InOut::in_place(&mut []))
        }

        /// Checks the tag of `data`, in constant time.
        ///
        /// # Errors
        /// [`Error::BadTag`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn verify(&self, nonce: &[u8; 12], data: &[u8], tag: &[u8; 16]) -> Result<(), Error> {
            let gcm = self.request().of_part(|gmac| &gmac.0);
            gcm.open_flat(nonce, data, InOut::in_place(&mut []), tag, AfterBadTag::Wipe)
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{AesGcm, Buffers, Error};

    #[test]
    fn limits_hold_across_calls() {
        let gcm = AesGcm::new(&[1; 16]).unwrap();
        let mut sealer = gcm.begin_seal(&[2; 12]);
        sealer.0.state.pretend_lengths((1 << 61) - 2, 0);
        sealer.aad(&[0]).unwrap();
        assert!(matches!(sealer.aad(&[0]), Err(Error::AadLength { got, .. }) if got == 1 << 61));

        sealer.0.state.pretend_lengths(0, (1 << 36) - 48);
        sealer.update(Buffers::in_place(&mut [0; 16])).unwrap();
        let mut one_more = [9];
        let refused = sealer.update(Buffers::in_place(&mut one_more));
        assert!(matches!(refused, Err(Error::TextLength { got, .. }) if got == (1 << 36) - 31));
        assert_eq!(one_more, [9]);
    }
}
