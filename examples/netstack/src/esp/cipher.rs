//! Sealing and opening packets, a batch to a section.

use arrayvec::ArrayVec;
use kcrypt::algorithms::AeadAlgorithm;
use kcrypt::{AesGcmEsp, Buffers, ChaCha20Poly1305Esp, Driver, Error, Key};

use super::cbc::CbcCipher;
use super::{Outcome, Packet};

/// The most packets that go to kcrypt in one call.
pub const BATCH: usize = 16;

/// The ciphers that an association can use, all with a 16-byte tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CipherKind {
    /// RFC 4106.
    AesGcm,
    /// RFC 7634.
    ChaCha20Poly1305,
    /// RFC 3602 and RFC 4868.
    AesCbcHmacSha256,
}

impl CipherKind {
    pub(super) fn iv_len(self) -> usize {
        match self {
            Self::AesGcm | Self::ChaCha20Poly1305 => 8,
            Self::AesCbcHmacSha256 => 16,
        }
    }

    /// The ciphertext is a multiple of this.
    pub(super) fn alignment(self) -> usize {
        match self {
            Self::AesGcm | Self::ChaCha20Poly1305 => 4,
            Self::AesCbcHmacSha256 => 16,
        }
    }

    /// What ends a key, after the cipher's own.
    #[must_use]
    pub fn end_of_key(self) -> &'static str {
        match self {
            Self::AesGcm | Self::ChaCha20Poly1305 => "4-byte salt",
            Self::AesCbcHmacSha256 => "32-byte HMAC key",
        }
    }
}

/// Which way packets go through the cipher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// On the way out.
    Seal,
    /// On the way in.
    Open,
}

/// The key of one association.
#[derive(Debug)]
pub enum Cipher {
    /// For [`CipherKind::AesGcm`].
    AesGcm(Box<AesGcmEsp>),
    /// For [`CipherKind::ChaCha20Poly1305`].
    ChaCha20Poly1305(Box<ChaCha20Poly1305Esp>),
    /// For [`CipherKind::AesCbcHmacSha256`].
    AesCbcHmacSha256(Box<CbcCipher>),
}

impl Cipher {
    /// Sets up a key that ends as [`CipherKind::end_of_key`] says.
    ///
    /// # Errors
    /// Those of [`Key::new`].
    pub fn new(kind: CipherKind, key: &[u8]) -> Result<Self, Error> {
        Ok(match kind {
            CipherKind::AesGcm => Self::AesGcm(Key::new(key)?.into()),
            CipherKind::ChaCha20Poly1305 => Self::ChaCha20Poly1305(Key::new(key)?.into()),
            CipherKind::AesCbcHmacSha256 => Self::AesCbcHmacSha256(CbcCipher::new(key)?.into()),
        })
    }

    /// The driver that it runs on.
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        match self {
            Self::AesGcm(key) => key.driver(),
            Self::ChaCha20Poly1305(key) => key.driver(),
            Self::AesCbcHmacSha256(key) => key.driver(),
        }
    }

    /// A name for the key that does not reveal it: half the tag of a message that
    /// [`Outbound`](super::Outbound) never frames.
    ///
    /// # Errors
    /// [`Error::SimdUnusable`].
    pub fn fingerprint(&self) -> Result<String, Error> {
        let tag = match self {
            Self::AesGcm(key) => key.seal(&[0xFF; 8], &[], &mut []),
            Self::ChaCha20Poly1305(key) => key.seal(&[0xFF; 8], &[], &mut []),
            Self::AesCbcHmacSha256(key) => key.tag_of_no_packet(),
        };
        Ok(hex::encode(&tag?[..8]))
    }

    /// Seals or opens each packet, and sets its [`Packet::outcome`]. One with a bad tag and an
    /// extended sequence number is left as it came, so that it can be tried again.
    pub fn run(&self, direction: Direction, packets: &mut [Packet]) {
        for batch in packets.chunks_mut(BATCH) {
            let outcomes = match self {
                Self::AesGcm(key) => run_batch(key, direction, batch),
                Self::ChaCha20Poly1305(key) => run_batch(key, direction, batch),
                Self::AesCbcHmacSha256(key) => key.run_batch(direction, batch),
            };
            for (packet, outcome) in batch.iter_mut().zip(outcomes) {
                packet.outcome = outcome;
            }
        }
    }
}

fn run_batch<A: AeadAlgorithm<Nonce = [u8; 8]>>(
    key: &Key<A>,
    direction: Direction,
    batch: &mut [Packet],
) -> ArrayVec<Outcome, BATCH> {
    // Filled where it lies: collecting would copy all of its room, however few the packets.
    let mut packets = ArrayVec::<_, BATCH>::new();
    let mut may_be_retried = false;
    for it in batch.iter_mut().map(Packet::parts) {
        may_be_retried |= it.sequence_high.is_some();
        let (iv, text) = (it.nonce(), Buffers::in_place(it.text));
        packets.push(match direction {
            Direction::Seal => kcrypt::Packet::new(iv, it.aad, text, it.tag),
            Direction::Open => kcrypt::Packet::received(iv, it.aad, text, it.tag),
        });
    }
    // Each packet's own result says as much, even if the whole batch was refused.
    let _ = match direction {
        Direction::Seal => key.seal_batch(&mut packets),
        Direction::Open if may_be_retried => key.open_batch(&mut packets),
        // Restoring a forged packet would cost a second pass of the cipher.
        Direction::Open => key.open_batch_or_wipe(&mut packets),
    };
    packets.iter().map(|it| it.result().into()).collect()
}
