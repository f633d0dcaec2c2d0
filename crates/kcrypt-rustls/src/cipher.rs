//! The three ciphers, and what each protocol needs to know about them.

use kcrypt::algorithms::{AeadAlgorithm, Algorithm, ChaCha, ChaChaPoly, Ecb, Gcm};
use kcrypt::{Key, KeySlot};
use rustls::ConnectionTrafficSecrets;
use rustls::crypto::cipher::{AeadKey, Iv};

pub(crate) const TAG_LEN: usize = 16;

pub(crate) trait Cipher: Send + Sync + 'static {
    type Aead: AeadAlgorithm<Nonce = [u8; 12]>;
    type HeaderCipher: Algorithm;

    const KEY_LEN: usize;
    /// The bytes of the nonce that a TLS 1.2 record carries.
    #[cfg(feature = "tls12")]
    const EXPLICIT_NONCE_LEN: usize;
    /// Full-sized TLS records under one key (RFC 8446, section 5.5).
    const RECORD_LIMIT: u64;
    /// QUIC packets sealed, and forgeries rejected, under one key (RFC 9001, section 6.6).
    const PACKET_LIMIT: u64;
    const FORGERY_LIMIT: u64;

    fn secrets(key: AeadKey, iv: Iv) -> ConnectionTrafficSecrets;

    /// QUIC's header mask is the first five bytes of this (RFC 9001, section 5.4).
    fn header_mask(
        key: &Key<Self::HeaderCipher>,
        sample: &[u8; 16],
    ) -> Result<[u8; 16], kcrypt::Error>;
}

pub(crate) struct AesGcm<const KEY_LEN: usize>;
pub(crate) type Aes128Gcm = AesGcm<16>;
pub(crate) type Aes256Gcm = AesGcm<32>;

impl<const KEY_LEN: usize> Cipher for AesGcm<KEY_LEN> {
    type Aead = Gcm;
    type HeaderCipher = Ecb;

    const KEY_LEN: usize = KEY_LEN;
    #[cfg(feature = "tls12")]
    const EXPLICIT_NONCE_LEN: usize = 8;
    const RECORD_LIMIT: u64 = 1 << 24;
    const PACKET_LIMIT: u64 = 1 << 23;
    const FORGERY_LIMIT: u64 = 1 << 52;

    fn secrets(key: AeadKey, iv: Iv) -> ConnectionTrafficSecrets {
        match KEY_LEN {
            16 => ConnectionTrafficSecrets::Aes128Gcm { key, iv },
            _ => ConnectionTrafficSecrets::Aes256Gcm { key, iv },
        }
    }

    fn header_mask(key: &Key<Ecb>, sample: &[u8; 16]) -> Result<[u8; 16], kcrypt::Error> {
        let mut mask = [0; 16];
        key.encrypt_block_to(sample, &mut mask).map(|()| mask)
    }
}

pub(crate) struct ChaCha20Poly1305;

impl Cipher for ChaCha20Poly1305 {
    type Aead = ChaChaPoly;
    type HeaderCipher = ChaCha;

    const KEY_LEN: usize = 32;
    #[cfg(feature = "tls12")]
    const EXPLICIT_NONCE_LEN: usize = 0;
    const RECORD_LIMIT: u64 = u64::MAX;
    const PACKET_LIMIT: u64 = u64::MAX;
    const FORGERY_LIMIT: u64 = 1 << 36;

    fn secrets(key: AeadKey, iv: Iv) -> ConnectionTrafficSecrets {
        ConnectionTrafficSecrets::Chacha20Poly1305 { key, iv }
    }

    fn header_mask(key: &Key<ChaCha>, sample: &[u8; 16]) -> Result<[u8; 16], kcrypt::Error> {
        let mut mask = [0; 16];
        key.encrypt(sample, &mut mask).map(|()| mask)
    }
}

/// A key on the heap. rustls gives set-up no way to fail, so a failure shows at each use.
pub(crate) struct BoxedKey<A> {
    slot: Box<KeySlot<A>>,
    failure: Option<kcrypt::Error>,
}

impl<A: Algorithm> BoxedKey<A> {
    pub(crate) fn new(key: &AeadKey) -> Self {
        let mut slot = Box::new(KeySlot::new());
        Self {
            failure: slot.init(key.as_ref()).err(),
            slot,
        }
    }

    /// Runs `call` on the key, and gives any error rustls's form.
    #[inline]
    pub(crate) fn with<R>(
        &self,
        call: impl FnOnce(&Key<A>) -> Result<R, kcrypt::Error>,
    ) -> Result<R, rustls::Error> {
        let key = self
            .slot
            .get()
            .ok_or_else(|| self.failure.unwrap_or(kcrypt::Error::NotRun));
        key.and_then(call).map_err(|error| match error {
            kcrypt::Error::BadTag => rustls::Error::DecryptError,
            other => rustls::Error::General(other.to_string()),
        })
    }
}
