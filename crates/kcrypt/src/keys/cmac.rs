//! The calls of CMAC.

use super::verify::verify_tag;
use super::{on_key_and_within, on_stream_and_within};
use crate::buffers::Input;
use crate::drivers::{BLOCK, Block};
use crate::modes::{Cmac, HASH_STATE, HashMode, opaque_debug};
use crate::request::Request;
use crate::secret::Secret;
use crate::{Error, Key, Lengths};

const TRUNCATED_LENGTHS: &Lengths = &Lengths::between(4, BLOCK as u64);

// GMAC has `authenticate` and `verify`. A second pair would make `Key::verify` ambiguous.
on_key_and_within! {
    impl[] Cmac {
        /// Makes the tag of `data`.
        ///
        /// # Errors
        /// [`Error::SimdUnusable`].
        #[doc(alias("authenticate"))]
        #[inline(always)]
        pub fn authenticate_message(&self, data: &[u8]) -> Result<[u8; 16], Error> {
            // Inlined, or the tag would be written into the `Result` in pieces and read back whole.
            let mut tag = [0; BLOCK];
            self.request().cmac(data, &mut tag).map(|()| tag)
        }

        /// Checks the tag of `data`, in constant time.
        ///
        /// # Errors
        /// [`Error::BadTag`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn verify_message(&self, data: &[u8], tag: &[u8; 16]) -> Result<(), Error> {
            self.verify_truncated(data, tag)
        }

        /// Checks the first 4 to 16 bytes of the tag of `data`, in constant time. That length must
        /// come from the protocol and never from the sender. Under 8 bytes, a tag can be guessed
        /// unless the protocol limits the failures.
        ///
        /// # Errors
        /// [`Error::TagLength`], and those of `verify_message`.
        #[inline]
        pub fn verify_truncated(&self, data: &[u8], tag: &[u8]) -> Result<(), Error> {
            check_tag(tag, |computed| self.request().cmac(data, computed))
        }

        /// Makes the tag of each message. They share the AES units, which one alone cannot fill.
        ///
        /// # Errors
        /// [`Error::OutputCount`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn authenticate_batch(
            &self,
            messages: &[impl AsRef<[u8]>],
            tags: &mut [[u8; 16]],
        ) -> Result<(), Error> {
            Error::check_count(messages.len(), tags.len())?;
            self.request().hash_each(messages, tags)
        }
    }
}

impl Request<'_, Cmac> {
    #[inline]
    fn cmac(self, data: &[u8], tag: &mut Block) -> Result<(), Error> {
        self.run(
            #[inline(always)]
            move |cmac, budget| cmac.authenticate(budget, Input::new(data), tag),
        )
    }
}

#[inline(always)]
fn check_tag(
    received: &[u8],
    compute: impl FnOnce(&mut Block) -> Result<(), Error>,
) -> Result<(), Error> {
    Error::check_tag(received.len(), TRUNCATED_LENGTHS)?;
    verify_tag(received, compute)
}

impl Key<Cmac> {
    /// Starts a message that comes in pieces.
    #[inline]
    #[must_use]
    pub fn begin(&self) -> CmacHasher<'_> {
        CmacHasher {
            key: self,
            message: CmacMessage::new(),
        }
    }
}

/// An AES-CMAC message that comes in pieces of any lengths. It is wiped on drop.
///
/// A clone goes on from the same prefix. A call that is refused changes nothing.
///
/// ```
/// let cmac = kcrypt::AesCmac::new(&[7; 16])?;
/// let mut header = cmac.begin();
/// header.update(b"one header, ")?;
///
/// let mut message = header.clone();
/// message.update(b"one body")?;
/// assert_eq!(message.finish()?, cmac.authenticate_message(b"one header, one body")?);
/// # Ok::<(), kcrypt::Error>(())
/// ```
#[derive(Clone)]
pub struct CmacHasher<'k> {
    key: &'k Key<Cmac>,
    message: CmacMessage,
}

opaque_debug!(CmacHasher<'_>);

/// A message in progress, apart from its key.
#[derive(Clone)]
pub(crate) struct CmacMessage {
    state: Secret<HASH_STATE>,
    is_finished: bool,
}

impl CmacMessage {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            state: Secret::zeroed(),
            is_finished: false,
        }
    }

    #[inline]
    pub(crate) fn update(&mut self, request: Request<'_, Cmac>, data: &[u8]) -> Result<(), Error> {
        self.step(false, |state| {
            request.run(|cmac, budget| cmac.update(budget, state, Input::new(data)))
        })
    }

    #[inline]
    pub(crate) fn finish(
        &mut self,
        request: Request<'_, Cmac>,
        tag: &mut Block,
    ) -> Result<(), Error> {
        self.step(true, |state| {
            request.run(|cmac, budget| cmac.finish(budget, state, tag))
        })
    }

    /// It counts as finished during `call`, which a softirq handler's panic may cut short.
    #[inline(always)]
    fn step(
        &mut self,
        is_last: bool,
        call: impl FnOnce(&mut [u8; HASH_STATE]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if core::mem::replace(&mut self.is_finished, true) {
            return Err(Error::Finished);
        }
        let result = call(&mut self.state);
        self.is_finished = is_last && result.is_ok();
        result
    }
}

on_stream_and_within! {
    impl[] CmacHasher<'_>, InSection as |hasher, held| {
        /// Adds the next piece.
        ///
        /// # Errors
        /// [`Error::Finished`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn update(data: &[u8]) -> Result<(), Error> {
            hasher.message.update(hasher.key.request_in(held), data)
        }

        /// Ends the message and returns its tag.
        ///
        /// # Errors
        /// As [`update`](Self::update).
        #[inline]
        pub fn finish() -> Result<[u8; 16], Error> {
            let mut tag = [0; BLOCK];
            hasher.message.finish(hasher.key.request_in(held), &mut tag).map(|()| tag)
        }

        /// Ends the message and checks its tag, in constant time.
        ///
        /// # Errors
        /// [`Error::BadTag`], and those of [`update`](Self::update).
        #[inline]
        pub fn verify(tag: &[u8; 16]) -> Result<(), Error> {
            check_tag(tag, |computed| hasher.message.finish(hasher.key.request_in(held), computed))
        }

        /// The same for the first 4 to 16 bytes of its tag, as in [`Key::verify_truncated`].
        ///
        /// # Errors
        /// [`Error::TagLength`], and those of [`verify`](Self::verify).
        #[inline]
        pub fn verify_truncated(tag: &[u8]) -> Result<(), Error> {
            check_tag(tag, |computed| hasher.message.finish(hasher.key.request_in(held), computed))
        }
    }
}
