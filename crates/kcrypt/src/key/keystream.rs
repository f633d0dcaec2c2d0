//! A stream cipher applied in pieces.

use core::fmt;

use super::{Key, Request, on_stream_and_within};
use crate::Error;
use crate::algorithms::StreamAlgorithm;
use crate::buffers::Buffers;
use crate::drivers::primitives::Block;
use crate::secret::Secret;

/// Keystream is made in these units: a ChaCha block, or four of AES.
const UNIT: usize = 64;

impl<A: StreamAlgorithm> Key<A> {
    /// Starts encrypting or decrypting a message in pieces.
    #[must_use]
    pub fn keystream(&self, iv: &[u8; 16]) -> Keystream<'_, A> {
        Keystream {
            key: self,
            state: StreamState::new(iv),
        }
    }
}

/// A message being encrypted or decrypted in pieces of any lengths.
///
/// ```
/// use kcrypt::{AesCtr, Buffers};
///
/// let ctr = AesCtr::new(&[7; 16])?;
/// let mut text = *b"in several pieces";
/// let mut keystream = ctr.keystream(&[0; 16]);
/// for piece in text.chunks_mut(5) {
///     keystream.apply(Buffers::in_place(piece))?;
/// }
///
/// ctr.decrypt(&[0; 16], &mut text)?;
/// assert_eq!(&text, b"in several pieces");
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct Keystream<'k, A> {
    key: &'k Key<A>,
    state: StreamState,
}

on_stream_and_within! {
    impl[A: StreamAlgorithm] Keystream<'_, A> as |stream, held| {
        /// XORs the next piece with the keystream.
        ///
        /// # Errors
        /// [`Error::CounterExhausted`] if the message as a whole grows too long, and
        /// [`Error::SimdUnusable`]. The position then stays where it was.
        pub fn apply(text: Buffers<'_>) -> Result<(), Error> {
            stream.state.apply(stream.key.request_in(held), text)
        }
    }
}

impl<A> fmt::Debug for Keystream<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keystream")
            .field("position", &self.state.position)
            .finish_non_exhaustive()
    }
}

/// A place in the keystream of an IV.
pub(crate) struct StreamState {
    iv: Block,
    pub(crate) position: u64,
    /// A unit of keystream, and its offset, kept for a piece that ends inside it.
    unit: Secret<UNIT>,
    unit_offset: Option<u64>,
}

impl StreamState {
    pub(crate) fn new(iv: &Block) -> Self {
        Self {
            iv: *iv,
            position: 0,
            unit: Secret::zeroed(),
            unit_offset: None,
        }
    }

    /// Checks that the keystream has `len` more bytes.
    pub(crate) fn check<A: StreamAlgorithm>(&self, len: usize) -> Result<(), Error> {
        let end = self.position.checked_add(len as u64);
        A::check(
            &self.iv,
            end.ok_or(Error::CounterExhausted {
                got: u64::MAX,
                room: u64::MAX,
            })?,
        )
    }

    pub(crate) fn apply<A: StreamAlgorithm>(
        &mut self,
        request: Request<'_, A>,
        mut text: Buffers<'_>,
    ) -> Result<(), Error> {
        self.check::<A>(text.len())?;
        request.run(|mode, work| {
            while !text.is_empty() {
                let used = (self.position % UNIT as u64) as usize;
                let whole_units = if used == 0 {
                    text.len() - text.len() % UNIT
                } else {
                    0
                };
                let piece = text.split_to(work, whole_units.max(UNIT - used));
                let offset = self.position - used as u64;
                // First, since a softirq handler may panic at a yield: keystream is never reused.
                self.position += piece.len() as u64;
                if whole_units > 0 {
                    mode.apply_at(work, &self.iv, offset, piece);
                } else {
                    // Unset while the unit is zeros, for the same reason.
                    if self.unit_offset.take() != Some(offset) {
                        self.unit.fill(0);
                        mode.apply_at(work, &self.iv, offset, Buffers::in_place(&mut *self.unit));
                    }
                    self.unit_offset = Some(offset);
                    piece.xor_with(work, &self.unit[used..]);
                }
            }
        })
    }
}
