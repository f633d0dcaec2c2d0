//! A stream cipher applied in pieces.

use core::fmt;

use super::{Key, on_stream_and_within};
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
            iv: *iv,
            position: 0,
            unit: Secret::zeroed(),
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
    iv: Block,
    position: u64,
    /// The keystream around `position`, when that is inside a unit.
    unit: Secret<UNIT>,
}

on_stream_and_within! {
    impl[A: StreamAlgorithm] Keystream<'_, A> as |stream, held| {
        /// XORs the next piece with the keystream.
        ///
        /// # Errors
        /// [`Error::CounterExhausted`] if the message as a whole grows too long, and
        /// [`Error::SimdUnusable`]. The position then stays where it was.
        pub fn apply(text: Buffers<'_>) -> Result<(), Error> {
            stream.apply_in(held, text)
        }
    }
}

impl<A: StreamAlgorithm> Keystream<'_, A> {
    fn apply_in(
        &mut self,
        held: Option<&crate::Section<'_>>,
        mut text: Buffers<'_>,
    ) -> Result<(), Error> {
        let end = self.position.checked_add(text.len() as u64);
        let end = end.ok_or(Error::CounterExhausted {
            got: u64::MAX,
            room: u64::MAX,
        })?;
        A::check(&self.iv, end)?;
        self.key.request_in(held).run(|mode, work| {
            let used = (self.position % UNIT as u64) as usize;
            if used > 0 {
                text.split_to(UNIT - used).xor_with(&self.unit[used..]);
            }
            if text.len() >= UNIT {
                let offset = end - text.len() as u64;
                mode.apply_at(
                    work,
                    &self.iv,
                    offset,
                    text.split_to(text.len() - text.len() % UNIT),
                );
            }
            if !text.is_empty() {
                self.unit.fill(0);
                let offset = end - text.len() as u64;
                mode.apply_at(work, &self.iv, offset, Buffers::in_place(&mut *self.unit));
                text.xor_with(&*self.unit);
            }
            self.position = end;
        })
    }
}

impl<A> fmt::Debug for Keystream<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keystream")
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
