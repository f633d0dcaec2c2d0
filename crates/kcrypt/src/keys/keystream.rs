//! A stream cipher applied in pieces.

use core::fmt;

use super::{Key, Request, on_stream_and_within};
use crate::Error;
use crate::algorithms::StreamAlgorithm;
use crate::buffers::Buffers;
use crate::drivers::Block;
use crate::modes::KEYSTREAM_UNIT as UNIT;
use crate::secret::Secret;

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
            .field("position", &self.state.position().unwrap_or(u128::MAX))
            .finish_non_exhaustive()
    }
}

/// A count of bytes. It has room for all 2^132 of a counter mode's keystream.
#[derive(Clone, Copy)]
struct Position {
    units: u128,
    /// Those of the next unit.
    bytes: usize,
}

impl Position {
    #[inline]
    fn new(bytes: u128) -> Self {
        Self {
            units: bytes / UNIT as u128,
            bytes: (bytes % UNIT as u128) as usize,
        }
    }

    #[inline]
    fn after(self, len: usize) -> Self {
        let Self { units, bytes } = Self::new(self.bytes as u128 + len as u128);
        let units = self.units.wrapping_add(units);
        Self { units, bytes }
    }

    #[inline]
    fn in_bytes(self) -> Option<u128> {
        Some(self.units.checked_mul(UNIT as u128)? + self.bytes as u128)
    }

    /// Checks that the keystream of `iv` reaches this far.
    fn check<A: StreamAlgorithm>(self, iv: &Block) -> Result<(), Error> {
        let len = self.in_bytes().and_then(|len| len.try_into().ok());
        A::check(iv, len.unwrap_or(u64::MAX))
    }
}

/// A place in the keystream of an IV.
#[derive(Clone)]
pub(crate) struct StreamState {
    iv: Block,
    position: Position,
    /// A unit of keystream, and its number, kept for a piece that ends inside it.
    unit: Secret<UNIT>,
    unit_number: Option<u128>,
}

impl StreamState {
    pub(crate) fn new(iv: &Block) -> Self {
        Self {
            iv: *iv,
            position: Position::new(0),
            unit: Secret::zeroed(),
            unit_number: None,
        }
    }

    /// The bytes of keystream so far, unless there are too many to count.
    pub(crate) fn position(&self) -> Option<u128> {
        self.position.in_bytes()
    }

    #[cfg(feature = "cipher-0_5")]
    pub(crate) fn seek<A: StreamAlgorithm>(&mut self, position: u128) -> Result<(), Error> {
        let position = Position::new(position);
        position.check::<A>(&self.iv)?;
        self.position = position;
        Ok(())
    }

    /// Checks that the keystream has `len` more bytes.
    pub(crate) fn check<A: StreamAlgorithm>(&self, len: usize) -> Result<(), Error> {
        self.position.after(len).check::<A>(&self.iv)
    }

    pub(crate) fn apply<A: StreamAlgorithm>(
        &mut self,
        request: Request<'_, A>,
        mut text: Buffers<'_>,
    ) -> Result<(), Error> {
        self.check::<A>(text.len())?;
        request.run(|mode, budget| {
            let mut at = self.position;
            // First, since a softirq handler may panic at a yield: keystream is never reused.
            self.position = at.after(text.len());
            while !text.is_empty() {
                let whole_units = if at.bytes == 0 {
                    text.len() - text.len() % UNIT
                } else {
                    0
                };
                let piece = text.split_to(budget, whole_units.max(UNIT - at.bytes));
                let next = at.after(piece.len());
                if whole_units > 0 {
                    mode.apply_at(budget, &self.iv, at.units, piece);
                } else {
                    // Unset while the unit is zeros, for the same reason.
                    if self.unit_number.take() != Some(at.units) {
                        self.unit.fill(0);
                        mode.apply_at(
                            budget,
                            &self.iv,
                            at.units,
                            Buffers::in_place(&mut *self.unit),
                        );
                    }
                    self.unit_number = Some(at.units);
                    piece.xor_with(budget, &self.unit[at.bytes..]);
                }
                at = next;
            }
        })
    }
}
