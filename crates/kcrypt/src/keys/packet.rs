//! The messages of typed keys' batches.

use core::fmt;

use crate::Error;
use crate::buffers::{Buffers, Input, Meter};
use crate::drivers::Block;
use crate::modes::{AeadAlgorithm, CipherAlgorithm};
use crate::request::{AeadEntry, AeadParts, CipherEntry, Entry, Tag};

/// One message of an AEAD's batch, with its own nonce, AAD, text, tag and result.
///
/// ```
/// use kcrypt::{AesGcm, Buffers, Packet};
///
/// let gcm = AesGcm::new(&[7; 32])?;
/// let mut frames = [[1; 80], [2; 80]];
/// let mut packets = Vec::new();
/// for (number, frame) in frames.iter_mut().enumerate() {
///     let (text, tag) = frame.split_last_chunk_mut().unwrap();
///     packets.push(Packet::new([number as u8; 12], b"header", Buffers::in_place(text), tag));
/// }
/// gcm.seal_batch(&mut packets)?;
///
/// assert_eq!(gcm.open_appended(&[1; 12], b"header", &mut frames[1])?, [2; 64]);
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct Packet<'a, Nonce> {
    nonce: Nonce,
    aad: &'a [u8],
    text: Buffers<'a>,
    tag: FullTag<'a>,
    result: Result<(), Error>,
}

enum FullTag<'a> {
    Writable(&'a mut Block),
    ReadOnly(&'a Block),
}

impl<'a, Nonce> Packet<'a, Nonce> {
    /// Describes a packet. Sealing writes `tag`, and opening only reads it.
    #[inline]
    #[must_use]
    pub fn new(nonce: Nonce, aad: &'a [u8], text: Buffers<'a>, tag: &'a mut [u8; 16]) -> Self {
        Self::with_tag(nonce, aad, text, FullTag::Writable(tag))
    }

    /// Describes a packet that is only to be opened. Sealing it gives [`Error::ReadOnlyTag`].
    #[inline]
    #[must_use]
    pub fn received(nonce: Nonce, aad: &'a [u8], text: Buffers<'a>, tag: &'a [u8; 16]) -> Self {
        Self::with_tag(nonce, aad, text, FullTag::ReadOnly(tag))
    }

    #[inline(always)]
    fn with_tag(nonce: Nonce, aad: &'a [u8], text: Buffers<'a>, tag: FullTag<'a>) -> Self {
        Self {
            nonce,
            aad,
            text,
            tag,
            result: Err(Error::NotRun),
        }
    }

    /// How its last batch went for this packet.
    ///
    /// # Errors
    /// What sealing or opening it alone would have given, or [`Error::NotRun`] if the batch was
    /// refused or cut short before it had finished this packet.
    #[inline]
    pub fn result(&self) -> Result<(), Error> {
        self.result
    }
}

impl<Nonce> Entry for Packet<'_, Nonce> {
    #[inline(always)]
    fn text_len(&self) -> usize {
        self.text.len()
    }

    #[inline(always)]
    fn set_result(&mut self, result: Result<(), Error>) {
        self.result = result;
    }
}

impl<A: AeadAlgorithm> AeadEntry<A, ()> for Packet<'_, A::Nonce> {
    #[inline(always)]
    fn parts(&mut self, _: &mut impl Meter) -> Result<AeadParts<'_>, Error> {
        Ok(AeadParts {
            nonce: self.nonce.as_ref(),
            aad: Input::new(self.aad),
            text: self.text.reborrow(),
            tag: match &mut self.tag {
                FullTag::Writable(tag) => Tag::Writable(*tag),
                FullTag::ReadOnly(tag) => Tag::ReadOnly(*tag),
            },
        })
    }
}

impl<Nonce> fmt::Debug for Packet<'_, Nonce> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packet")
            .field("text", &self.text)
            .field("result", &self.result)
            .finish_non_exhaustive()
    }
}

/// One message of a cipher's batch, with its own IV, text and result.
///
/// ```
/// use kcrypt::{AesCbc, Buffers, CipherPacket};
///
/// let cbc = AesCbc::new(&[7; 32])?;
/// let ivs = [[1; 16], [2; 16], [3; 16]]; // unpredictable, in real use
/// let mut frames = [[9; 64]; 3];
/// let texts = frames.iter_mut().map(|frame| Buffers::in_place(frame));
/// let mut packets: Vec<_> = ivs.iter().zip(texts).map(|(iv, text)| CipherPacket::new(iv, text)).collect();
/// cbc.encrypt_batch(&mut packets)?;
///
/// cbc.decrypt(&ivs[2], &mut frames[2])?;
/// assert_eq!(frames[2], [9; 64]);
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct CipherPacket<'a, Iv: ?Sized> {
    iv: &'a Iv,
    text: Buffers<'a>,
    result: Result<(), Error>,
}

impl<'a, Iv: ?Sized> CipherPacket<'a, Iv> {
    /// Describes a message.
    #[inline]
    #[must_use]
    pub fn new(iv: &'a Iv, text: Buffers<'a>) -> Self {
        Self {
            iv,
            text,
            result: Err(Error::NotRun),
        }
    }

    /// How its last batch went for this message.
    ///
    /// # Errors
    /// As [`Packet::result`].
    #[inline]
    pub fn result(&self) -> Result<(), Error> {
        self.result
    }
}

impl<Iv: ?Sized> Entry for CipherPacket<'_, Iv> {
    #[inline(always)]
    fn text_len(&self) -> usize {
        self.text.len()
    }

    #[inline(always)]
    fn set_result(&mut self, result: Result<(), Error>) {
        self.result = result;
    }
}

impl<A: CipherAlgorithm> CipherEntry<A> for CipherPacket<'_, A::Iv> {
    #[inline(always)]
    fn parts(&mut self) -> Result<(&[u8], Buffers<'_>), Error> {
        Ok((self.iv.as_ref(), self.text.reborrow()))
    }

    #[inline(always)]
    fn continue_with(&mut self, _: &Block) {}
}

impl<Iv: ?Sized> fmt::Debug for CipherPacket<'_, Iv> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CipherPacket")
            .field("text", &self.text)
            .field("result", &self.result)
            .finish_non_exhaustive()
    }
}
