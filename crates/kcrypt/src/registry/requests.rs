//! The messages of a batch by name. Their fields are public, for drivers in other crates.

use core::fmt;

use crate::request::Entry;
use crate::{Buffers, Error};

/// The arguments of one [`Skcipher::encrypt`](super::Skcipher::encrypt) or `decrypt`, and its result.
#[non_exhaustive]
pub struct SkcipherRequest<'a> {
    /// CBC and CTR leave in it the IV that would continue the message.
    pub iv: &'a mut [u8],
    /// The text.
    pub text: Buffers<'a>,
    /// As [`Packet::result`](crate::Packet::result).
    pub result: Result<(), Error>,
}

impl<'a> SkcipherRequest<'a> {
    /// Describes a message.
    #[inline]
    #[must_use]
    pub fn new(iv: &'a mut [u8], text: Buffers<'a>) -> Self {
        let result = Err(Error::NotRun);
        Self { iv, text, result }
    }
}

/// The arguments of one [`Aead::seal`](super::Aead::seal) or `open`, and its result. `Tag` is
/// `&mut [u8]` for sealing, and `&[u8]` for opening.
#[non_exhaustive]
pub struct AeadRequest<'a, Tag> {
    /// The IV.
    pub iv: &'a [u8],
    /// The pieces of the AAD. A message can share lanes only if there are at most two, and what is
    /// authenticated lies in one.
    pub aad: &'a [&'a [u8]],
    /// The text.
    pub text: Buffers<'a>,
    /// Its length picks among the algorithm's tag lengths.
    pub tag: Tag,
    /// As [`Packet::result`](crate::Packet::result).
    pub result: Result<(), Error>,
}

impl<'a, Tag> AeadRequest<'a, Tag> {
    /// Describes a message.
    #[inline]
    #[must_use]
    pub fn new(iv: &'a [u8], aad: &'a [&'a [u8]], text: Buffers<'a>, tag: Tag) -> Self {
        Self {
            iv,
            aad,
            text,
            tag,
            result: Err(Error::NotRun),
        }
    }
}

/// The arguments of one [`Hash::digest`](super::Hash::digest), and its result.
#[non_exhaustive]
pub struct HashRequest<'a> {
    /// The pieces of the data.
    pub data: &'a [&'a [u8]],
    /// Where the digest goes.
    pub digest: &'a mut [u8],
    /// As [`Packet::result`](crate::Packet::result).
    pub result: Result<(), Error>,
}

impl<'a> HashRequest<'a> {
    /// Describes a message.
    #[inline]
    #[must_use]
    pub fn new(data: &'a [&'a [u8]], digest: &'a mut [u8]) -> Self {
        Self {
            data,
            digest,
            result: Err(Error::NotRun),
        }
    }
}

/// Makes each an [`Entry`], and prints it without its bytes.
macro_rules! entries {
    ($($name:ident $(<$tag:ident>)?: |$this:ident| $len:expr;)+) => {$(
        impl$(<$tag>)? Entry for $name<'_ $(, $tag)?> {
            #[inline(always)]
            fn text_len(&self) -> usize {
                let $this = self;
                $len
            }

            #[inline(always)]
            fn set_result(&mut self, result: Result<(), Error>) {
                self.result = result;
            }
        }

        impl$(<$tag>)? fmt::Debug for $name<'_ $(, $tag)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("len", &self.text_len())
                    .field("result", &self.result)
                    .finish_non_exhaustive()
            }
        }
    )+};
}

entries! {
    SkcipherRequest: |request| request.text.len();
    AeadRequest<Tag>: |request| request.text.len();
    HashRequest: |request| request.data.iter().fold(0, |len, piece| piece.len().saturating_add(len));
}

/// A batch as single calls. It counts as refused if nothing has run before a refusal.
pub(super) fn one_at_a_time<R: Entry>(
    requests: &mut [R],
    mut call: impl FnMut(&mut R) -> Result<(), Error>,
) -> Result<(), Error> {
    for request in &mut *requests {
        request.set_result(Err(Error::NotRun));
    }
    let mut failures = 0;
    for (index, request) in requests.iter_mut().enumerate() {
        match call(request) {
            Err(refusal @ Error::SimdUnusable(_)) if index == 0 => return Err(refusal),
            result => {
                failures += usize::from(result.is_err());
                request.set_result(result);
            }
        }
    }
    Error::check_failures(failures)
}
