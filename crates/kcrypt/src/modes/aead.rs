//! What an AEAD supplies. A [`BaseAead`] does the work itself. Any other [`AeadMode`] only makes
//! a nonce, and perhaps a key, for the base that it holds.

use super::{Algorithm, Batch, FlatMessage, Mode};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, Input};
use crate::drivers::{BLOCK, Block, Direction, GcmKey, OneShotDriver};
use crate::lanes::Queue;
use crate::secret::Secret;
use crate::{Error, Lengths};

pub(crate) const FULL_TAG: &Lengths = &Lengths::one_of(&[BLOCK]);

/// Authenticated encryption, whose keys `seal` and `open`.
pub trait AeadAlgorithm: Algorithm + AeadMode {
    /// Its nonce, an array of bytes.
    type Nonce: AsRef<[u8]> + AsMut<[u8]> + Copy + Default + Send + Sync + 'static;
}

#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    Seal { tag_len: usize },
    Open { received: &'a [u8] },
}

impl Operation<'_> {
    #[inline]
    pub(crate) fn direction(self) -> Direction {
        match self {
            Self::Seal { .. } => Direction::Encrypt,
            Self::Open { .. } => Direction::Decrypt,
        }
    }
}

/// Everything about a message but its text.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) nonce: &'a [u8],
    pub(crate) aad: &'a Input<'a>,
    pub(crate) operation: Operation<'a>,
}

impl<'a> Header<'a> {
    #[inline]
    pub(crate) fn sealing(nonce: &'a [u8], aad: &'a Input<'a>, tag_len: usize) -> Self {
        let operation = Operation::Seal { tag_len };
        Self {
            nonce,
            aad,
            operation,
        }
    }

    #[inline]
    pub(crate) fn opening(nonce: &'a [u8], aad: &'a Input<'a>, received: &'a [u8]) -> Self {
        let operation = Operation::Open { received };
        Self {
            nonce,
            aad,
            operation,
        }
    }

    #[inline]
    pub(crate) fn check<A: AeadMode>(&self, text_len: usize) -> Result<(), Error> {
        A::check(
            self.nonce.len(),
            self.tag_len(),
            self.aad.len() as u64,
            text_len as u64,
        )
    }

    #[inline]
    pub(crate) fn direction(&self) -> Direction {
        self.operation.direction()
    }

    #[inline]
    pub(crate) fn tag_len(&self) -> usize {
        match self.operation {
            Operation::Seal { tag_len } => tag_len,
            Operation::Open { received } => received.len(),
        }
    }
}

pub(crate) trait AeadMode: Mode {
    type Base: BaseAead<Tier = Self::Tier>;
    const IS_BASE: bool = false;
    /// The usual length of a nonce, which gives the base one of at most 12 bytes.
    const NONCE_LEN: usize;
    const NONCE_LENGTHS: &'static Lengths = &Lengths::one_of(&[Self::NONCE_LEN]);
    const TAG_LENGTHS: &'static Lengths = FULL_TAG;
    /// Whether each message has its own key, from [`Self::derive_key`].
    const DERIVES_KEY: bool = false;

    fn base(&self) -> &Self::Base;

    /// The base's nonce, built in `scratch` if it is not `nonce` itself. That one is never copied:
    /// the caller has often just written it in pieces, and a load across two would be a
    /// store-forwarding stall.
    fn base_nonce<'n>(&self, nonce: &'n [u8], scratch: &'n mut [u8; 12]) -> &'n [u8];

    fn derive_key(&self, _simd: SimdToken<'_>, _nonce: &[u8], _derived: &mut Self::Base) {}

    /// Shows `run` the bytes of the base's key and its nonce, for a `key` that is never set up.
    fn with_base_bytes<R>(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        nonce: &[u8],
        run: impl FnOnce(&mut Budget<'_>, &[u8], &[u8]) -> R,
    ) -> R;

    /// The other methods, and the base's, are given only what this has passed.
    #[inline]
    fn check(nonce_len: usize, tag_len: usize, aad_len: u64, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(nonce_len, Self::NONCE_LENGTHS)?;
        Error::check_tag(tag_len, Self::TAG_LENGTHS)?;
        Self::Base::check_payload(nonce_len, aad_len, text_len)
    }
}

/// The lengths that a [`BaseAead`] accepts.
pub(crate) struct Limits {
    pub(crate) nonce: &'static Lengths,
    pub(crate) tag: &'static Lengths,
    pub(crate) aad: &'static Lengths,
    pub(crate) text: &'static Lengths,
}

impl Limits {
    /// A 12-byte nonce, a full tag, and any payload.
    pub(super) const USUAL: Self = Self {
        nonce: &Lengths::one_of(&[12]),
        tag: FULL_TAG,
        aad: &Lengths::ANY,
        text: &Lengths::ANY,
    };
}

pub(crate) trait BaseAead: Mode {
    const LIMITS: Limits;
    /// Whether it has a [`Self::one_shot_driver`].
    const HAS_ONE_SHOT: bool = false;
    /// The fewest messages that [`Self::run_in_lanes`] can gain on, if it ever does.
    const FEWEST_IN_LANES: Option<usize> = None;

    #[inline]
    fn check_payload(_nonce_len: usize, aad_len: u64, text_len: u64) -> Result<(), Error> {
        Error::check_aad(aad_len, Self::LIMITS.aad)?;
        Error::check_text(text_len, Self::LIMITS.text)
    }

    /// Encrypts or decrypts a message of any shape, and writes the full tag that goes with it.
    /// When it opens, the destination may overlap the source at a lower address. `text` is left
    /// standing for the same buffers: it is a reference only to keep a copy off the stack.
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    );

    /// [`Self::crypt`] under a checked `key`, which is set up on the stack and wiped. A mode that
    /// would not fit beside a save area in this way has a smaller one.
    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        message: FlatMessage<'_>,
        tag: &mut Block,
    ) {
        message.crypt_with_whole_key::<Self>(budget, tier, key, tag);
    }

    /// Turns what opening left in place back into the ciphertext. No mode's keystream depends on
    /// the AAD, except through the tag.
    fn undo_open(
        &self,
        budget: &mut Budget<'_>,
        nonce: &[u8],
        received: &[u8],
        text: &mut Buffers<'_>,
    ) {
        let aad = &Input::new(&[]);
        let header = &Header::sealing(nonce, aad, received.len());
        self.crypt(budget, header, text, &mut Secret::zeroed());
    }

    /// The driver, if it can do a whole message under a 12-byte nonce. Any such message of up to a
    /// slice, with a full tag, must be within the limits.
    #[inline]
    fn one_shot_driver(&self) -> Option<&impl OneShotDriver> {
        None::<&GcmKey>
    }

    /// Seals or opens those messages of a batch that gain from running side by side.
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        _budget: &mut Budget<'_>,
        _queue: &mut Queue<'_, B, B::Entry>,
    ) {
    }
}

impl<A: BaseAead> AeadMode for A {
    type Base = Self;
    const IS_BASE: bool = true;
    const NONCE_LEN: usize = 12;
    const NONCE_LENGTHS: &'static Lengths = A::LIMITS.nonce;
    const TAG_LENGTHS: &'static Lengths = A::LIMITS.tag;

    #[inline(always)]
    fn base(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn base_nonce<'n>(&self, nonce: &'n [u8], _: &'n mut [u8; 12]) -> &'n [u8] {
        nonce
    }

    #[inline(always)]
    fn with_base_bytes<R>(
        budget: &mut Budget<'_>,
        _: Self::Tier,
        key: &[u8],
        nonce: &[u8],
        run: impl FnOnce(&mut Budget<'_>, &[u8], &[u8]) -> R,
    ) -> R {
        run(budget, key, nonce)
    }
}
