//! Every algorithm and every way to call it, behind one interface, so that a check is written once.

mod aes_keys;
mod authenc;
mod calls;
mod hashes;
mod list;

use std::alloc::Layout;

pub use aes_keys::generated;
pub use authenc::{authenc_keys, sequence_high};
pub use hashes::{HKDF_SALT, ITERATIONS};
use kcrypt::{Driver, Error};
pub use list::all;

use crate::erased::Aead;

/// The packets in a batch: enough for every driver to use its lanes, and one left over.
pub const BATCH: usize = 9;
/// How often [`Call::DigestBatch`] takes each message: that fills 16 lanes, and leaves a pair.
pub const COPIES: usize = 2;
/// How far [`Call::Shifted`] moves a text.
pub const SHIFT: usize = 5;

/// An algorithm, with its independent implementation.
#[derive(Clone, Copy, Debug)]
pub struct Algorithm {
    /// Its name in the sample. One key type may have several, for different families of calls.
    pub name: &'static str,
    /// Its drivers, whether or not they run here.
    pub drivers: &'static [Driver],
    /// The lengths of its keys.
    pub key_lens: &'static [usize],
    /// The lengths of its IVs or nonces, or a sample of them.
    pub iv_lens: &'static [usize],
    /// Whether it takes a text of this length.
    pub takes: fn(usize) -> bool,
    /// Whether it takes AAD.
    pub has_aad: bool,
    /// Whether a changed tag makes it refuse to decrypt.
    pub authenticates: bool,
    /// Whether it is a hash function or is built on one alone. Its result is then a digest, and
    /// all its drivers are kcrypt's own code.
    pub is_hash: bool,
    /// The AEAD that it stands for, if it is one and has the usual nonce.
    pub aead: Option<Aead>,
    /// The ways to call it.
    pub calls: &'static [Call],
    /// Fills in a message's ciphertext and tag under a key. It may first adjust the IV.
    pub complete: fn(&[u8], &mut Message),
    /// The size and alignment of its [`Slot`].
    pub layout: Layout,
    /// Writes an empty slot to unused memory of that layout.
    pub place: unsafe fn(*mut u8) -> *mut dyn Slot,
}

impl Algorithm {
    /// The drivers that run on this CPU.
    pub fn available(&self) -> impl Iterator<Item = &'static Driver> + use<> {
        self.drivers.iter().filter(|driver| driver.is_available())
    }

    /// Each of its calls, in each direction that the call has.
    pub fn requests(&self) -> impl Iterator<Item = Request> + use<> {
        let authenticates = self.authenticates;
        let actions = [Action::Encrypt, Action::Decrypt, Action::Reject];
        let every = move |&call| actions.map(|action| Request { call, action });
        let requests = self.calls.iter().flat_map(every);
        requests.filter(move |request| match request.action {
            Action::Encrypt => request.call != Call::Shifted,
            Action::Decrypt => request.call.has_inverse(),
            Action::Reject => authenticates && request.call.has_inverse(),
        })
    }
}

/// A way to pass a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// One flat buffer.
    InPlace,
    /// From one flat buffer to another.
    Separate,
    /// From two segments to two that are cut elsewhere.
    Segments,
    /// Opening towards the start of a buffer, by [`SHIFT`] bytes.
    Shifted,
    /// [`BATCH`] packets at once.
    Batch,
    /// The same, with each naming the key as its own.
    KeyedBatch,
    /// A message in two updates.
    Pieces,
    /// In place, with a 12-byte tag.
    ShortTag,
    /// In place, under the key's bytes.
    Once,
    /// A hash of the text, which has no inverse.
    Digest,
    /// The same for [`BATCH`] texts at once, each [`COPIES`] times.
    DigestBatch,
}

impl Call {
    /// How many messages it takes.
    #[must_use]
    pub fn count(self) -> usize {
        match self {
            Self::Batch | Self::KeyedBatch | Self::DigestBatch => BATCH,
            _ => 1,
        }
    }

    fn has_inverse(self) -> bool {
        !matches!(self, Self::Digest | Self::DigestBatch)
    }
}

/// What a call is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Encrypt, seal or hash.
    Encrypt,
    /// Decrypt, open or verify.
    Decrypt,
    /// Open or verify under a wrong tag.
    Reject,
}

/// A call and what it is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Request {
    pub call: Call,
    pub action: Action,
}

/// A message and its expected results. Without a tag, that is all zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Message {
    pub iv: Vec<u8>,
    pub aad: Vec<u8>,
    pub plaintext: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub tag: [u8; 16],
    /// A hash's result or a derived key, which stands for the tag.
    pub digest: Vec<u8>,
}

/// The memory that a call is given. For a call in place, `dst` holds the input.
#[derive(Debug)]
#[expect(missing_docs)]
pub struct Operands<'a> {
    pub key: &'a [u8],
    pub iv: &'a [u8],
    pub aad: &'a [u8],
    pub src: &'a [u8],
    pub dst: &'a mut [u8],
    pub tag: &'a mut [u8; 16],
    pub digest: &'a mut [u8],
}

/// A key that is set up where it lies. No method allocates.
pub trait Slot {
    /// Sets `key` up for `driver`.
    fn init(&mut self, driver: &Driver, key: &[u8]);

    /// Sets another key up, then replaces it with `key`.
    fn rekey(&mut self, driver: &Driver, key: &[u8]);

    /// Runs one message, or [`BATCH`] of them in a batch.
    ///
    /// # Errors
    /// The call's. A batch gives the error of its packets, which must agree.
    fn run(&self, request: Request, messages: &mut [Operands<'_>]) -> Result<(), Error>;
}
