//! A GCM message that arrives in pieces.

use super::{AAD_LENGTHS, Gcm, TEXT_LENGTHS};
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input, Pending};
use crate::drivers::{BLOCK, Block, Direction, GcmDriver, GcmState, add_be32};
use crate::keys::{Request, on_stream_and_within};
use crate::modes::opaque_debug;
use crate::secret::{Secret, tag_matches};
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
    impl[] GcmSealer<'_> as |sealer, held| {
        /// Adds to the AAD.
        ///
        /// # Errors
        /// [`Error::AadAfterText`], [`Error::Finished`], [`Error::AadLength`] and
        /// [`Error::SimdUnusable`].
        pub fn aad(aad: &[u8]) -> Result<(), Error> {
            sealer.0.aad(held, aad)
        }

        /// Encrypts the next piece.
        ///
        /// # Errors
        /// [`Error::Finished`], [`Error::TextLength`] and [`Error::SimdUnusable`].
        pub fn update(text: Buffers<'_>) -> Result<(), Error> {
            sealer.0.update(held, text)
        }

        /// Ends the message and returns its tag.
        ///
        /// # Errors
        /// [`Error::Finished`] and [`Error::SimdUnusable`].
        pub fn finish() -> Result<[u8; 16], Error> {
            let mut tag = [0; BLOCK];
            sealer.0.finish(held, &mut tag).map(|()| tag)
        }
    }
}

on_stream_and_within! {
    impl[] GcmUnverifiedOpener<'_> as |opener, held| {
        /// Adds to the AAD.
        ///
        /// # Errors
        /// As [`GcmSealer::aad`].
        pub fn aad(aad: &[u8]) -> Result<(), Error> {
            opener.0.aad(held, aad)
        }

        /// Decrypts the next piece, which is not yet known to be authentic.
        ///
        /// # Errors
        /// As [`GcmSealer::update`].
        pub fn update_unverified(text: Buffers<'_>) -> Result<(), Error> {
            opener.0.update(held, text)
        }

        /// Ends the message and checks its tag. There is no second guess.
        ///
        /// # Errors
        /// [`Error::BadTag`], after which the caller must discard all output; [`Error::Finished`]
        /// and [`Error::SimdUnusable`].
        pub fn verify(tag: &[u8; 16]) -> Result<(), Error> {
            let mut computed = Secret::<BLOCK>::zeroed();
            opener.0.finish(held, &mut computed)?;
            if tag_matches(&computed, tag) { Ok(()) } else { Err(Error::BadTag) }
        }
    }
}

struct Message<'k> {
    key: &'k Key<Gcm>,
    direction: Direction,
    first_counter: Block,
    state: GcmState,
    /// AAD or ciphertext that waits for the rest of its block.
    pending: Pending,
    /// The keystream of the text's unfinished block.
    keystream: Secret<BLOCK>,
    aad_len: u64,
    text_len: u64,
    /// Also set during each call, which a softirq handler's panic may cut short at a yield.
    finished: bool,
}

impl<'k> Message<'k> {
    fn new(key: &'k Key<Gcm>, nonce: &[u8; 12], direction: Direction) -> Self {
        let first_counter = GcmState::first_counter(nonce);
        Self {
            key,
            direction,
            first_counter,
            state: GcmState::start(&first_counter),
            pending: Pending::new(),
            keystream: Secret::zeroed(),
            aad_len: 0,
            text_len: 0,
            finished: false,
        }
    }

    fn request<'r>(&self, held: Option<&'r Section<'r>>) -> Result<Request<'r, Gcm>, Error>
    where
        'k: 'r,
    {
        if self.finished {
            Err(Error::Finished)
        } else {
            Ok(self.key.request_in(held))
        }
    }

    fn aad(&mut self, held: Option<&Section<'_>>, aad: &[u8]) -> Result<(), Error> {
        let request = self.request(held)?;
        if self.text_len > 0 {
            return Err(Error::AadAfterText);
        }
        let aad_len = self.aad_len.saturating_add(aad.len() as u64);
        Error::check_aad(aad_len, AAD_LENGTHS)?;
        request.run(|gcm, budget| {
            self.finished = true;
            self.hash(gcm, budget, Input::new(aad));
            (self.aad_len, self.finished) = (aad_len, false);
        })
    }

    fn update(&mut self, held: Option<&Section<'_>>, mut text: Buffers<'_>) -> Result<(), Error> {
        let request = self.request(held)?;
        let text_len = self.text_len.saturating_add(text.len() as u64);
        Error::check_text(text_len, TEXT_LENGTHS)?;
        request.run(|gcm, budget| {
            self.finished = true;
            if self.text_len == 0 && text_len > 0 {
                self.pad_hash(gcm, budget);
            }
            let used = (self.text_len % BLOCK as u64) as usize;
            let rest_of_block = text.split_to(budget, (BLOCK - used) % BLOCK);
            self.crypt_within_block(gcm, budget, used, rest_of_block);
            let blocks = text.split_to(budget, text.len() - text.len() % BLOCK);
            gcm.crypt_text(budget, self.direction, &mut self.state, blocks);
            if !text.is_empty() {
                self.next_keystream(gcm, budget);
                self.crypt_within_block(gcm, budget, 0, text);
            }
            (self.text_len, self.finished) = (text_len, false);
        })
    }

    fn finish(&mut self, held: Option<&Section<'_>>, tag: &mut Block) -> Result<(), Error> {
        self.request(held)?.run(|gcm, budget| {
            self.finished = true;
            self.pad_hash(gcm, budget);
            let lengths = [self.aad_len, self.text_len];
            gcm.0.finish(
                budget.spend(0),
                &mut self.state.hash,
                &self.first_counter,
                lengths,
                tag,
            );
        })
    }

    fn hash(&mut self, gcm: &Gcm, budget: &mut Budget<'_>, data: Input<'_>) {
        let hash = &mut self.state.hash;
        self.pending.feed(budget, data, |simd, blocks| {
            gcm.0.absorb(simd, hash, blocks)
        });
    }

    fn pad_hash(&mut self, gcm: &Gcm, budget: &mut Budget<'_>) {
        let hash = &mut self.state.hash;
        self.pending
            .flush(budget, |simd, block| gcm.0.absorb(simd, hash, block));
    }

    fn next_keystream(&mut self, gcm: &Gcm, budget: &mut Budget<'_>) {
        let keystream = InOut::block(&[0; BLOCK], &mut self.keystream);
        let mut unhashed = GcmState::at(&self.state.counter);
        gcm.0.crypt(
            budget.spend(BLOCK),
            Direction::Encrypt,
            &mut unhashed,
            keystream,
        );
        self.state.counter = add_be32(&self.state.counter, 1);
    }

    /// Runs bytes that lie in the unfinished block, of which `used` are already done.
    fn crypt_within_block(
        &mut self,
        gcm: &Gcm,
        budget: &mut Budget<'_>,
        used: usize,
        mut text: Buffers<'_>,
    ) {
        if text.is_empty() {
            return;
        }
        if self.direction == Direction::Decrypt {
            self.hash(gcm, budget, text.source());
        }
        text.reborrow().xor_with(budget, &self.keystream[used..]);
        if self.direction == Direction::Encrypt {
            self.hash(gcm, budget, text.output().source());
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{AesGcm, Buffers, Error};

    // Reaching these limits through the public API would take 64 GiB.
    #[test]
    fn limits_hold_across_calls() {
        let gcm = AesGcm::new(&[1; 16]).unwrap();
        let mut sealer = gcm.begin_seal(&[2; 12]);
        sealer.0.aad_len = (1 << 61) - 2;
        sealer.aad(&[0]).unwrap();
        assert!(matches!(sealer.aad(&[0]), Err(Error::AadLength { got, .. }) if got == 1 << 61));

        sealer.0.text_len = (1 << 36) - 48;
        sealer.update(Buffers::in_place(&mut [0; 16])).unwrap();
        let mut one_more = [9];
        let refused = sealer.update(Buffers::in_place(&mut one_more));
        assert!(matches!(refused, Err(Error::TextLength { got, .. }) if got == (1 << 36) - 31));
        assert_eq!(one_more, [9]);
    }
}
