//! The key type of each algorithm.

use super::Key;
use crate::modes as a;

/// AES-GCM, with a key of 16, 24 or 32 bytes and a 12-byte nonce.
///
/// ```
/// let gcm = kcrypt::AesGcm::new(&[7; 32])?;
/// let mut packet = *b"attack at dawn";
/// let tag = gcm.seal(&[0; 12], b"header", &mut packet)?;
///
/// gcm.open(&[0; 12], b"header", &mut packet, &tag)?;
/// assert_eq!(&packet, b"attack at dawn");
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub type AesGcm = Key<a::Gcm>;

/// AES-GCM for IPsec (RFC 4106). The key ends in its 4-byte salt, the nonce is the packet's
/// 8-byte IV, and the AAD is the SPI and sequence number.
pub type AesGcmEsp = Key<a::Esp<a::Gcm>>;

/// GMAC: AES-GCM's authentication alone, with a key of 16, 24 or 32 bytes.
pub type AesGmac = Key<a::Gmac>;

/// AES-GCM-SIV (RFC 8452), with a key of 16 or 32 bytes. A repeated nonce reveals only whether
/// two messages are the same.
pub type AesGcmSiv = Key<a::GcmSiv>;

/// AES-CCM, with a key of 16, 24 or 32 bytes. Its 12-byte nonce allows a text of under 16 MiB.
pub type AesCcm = Key<a::Ccm>;

/// ChaCha20-Poly1305 (RFC 8439), with a 32-byte key and a 12-byte nonce. It has the calls of
/// [`AesGcm`], and is the faster choice on a CPU without AES instructions.
pub type ChaCha20Poly1305 = Key<a::ChaChaPoly>;

/// ChaCha20-Poly1305 for IPsec (RFC 7634). The 36-byte key ends in its salt, the nonce is the
/// packet's 8-byte IV, and the AAD is the SPI and sequence number.
pub type ChaCha20Poly1305Esp = Key<a::Esp<a::ChaChaPoly>>;

/// XChaCha20-Poly1305, with a 32-byte key. Its 24-byte nonce is long enough to pick at random.
pub type XChaCha20Poly1305 = Key<a::XChaChaPoly>;

/// AES-XTS for disks, with ciphertext stealing. The key, of 32, 48 or 64 bytes, is the data key
/// and then the tweak key, and they must differ. A data unit is 16 bytes to 16 MiB.
///
/// ```
/// let key: [u8; 64] = core::array::from_fn(|i| i as u8);
/// let xts = kcrypt::AesXts::new(&key)?;
/// let mut disk = vec![0; 8 * 4096];
/// xts.encrypt_sectors(100, 4096, &mut disk)?;
///
/// let second = &mut disk[4096..8192];
/// xts.decrypt(&101u128.to_le_bytes(), second)?;
/// assert_eq!(second, [0; 4096]);
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub type AesXts = Key<a::Xts>;

/// [`AesXts`] that also takes a key whose halves are equal. Such a key lets a chosen ciphertext
/// reveal a sector's masks, so this is only for data that already uses one.
pub type AesXtsAllowingEqualHalves = Key<a::XtsAllowingEqualHalves>;

/// HCTR2, a wide-block cipher: any change to a text of 16 bytes or more changes all of its
/// ciphertext. The key has 16, 24 or 32 bytes, and the tweak any length.
pub type AesHctr2 = Key<a::Hctr2>;

/// AES-CTR. The IV is a 128-bit big-endian counter, and no value of it may be used twice under
/// one key.
pub type AesCtr = Key<a::Ctr>;

/// [`AesCtr`] with a 128-bit little-endian counter.
pub type AesCtrLe = Key<a::CtrLe>;

/// XCTR, the stream cipher inside HCTR2: block `i`, from 1, encrypts the IV XOR little-endian `i`.
pub type AesXctr = Key<a::Xctr>;

/// ChaCha20 (RFC 8439), with a 32-byte key. The IV is a little-endian 32-bit block counter and then
/// the 12-byte nonce. The counter never wraps: a text that would take it past 2^32 - 1 is refused.
///
/// ```
/// let chacha = kcrypt::ChaCha20::new(&[7; 32])?;
/// let last_block = [0xff; 16];
/// chacha.encrypt(&last_block, &mut [0; 64])?;
/// assert!(chacha.encrypt(&last_block, &mut [0; 65]).is_err());
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub type ChaCha20 = Key<a::ChaCha>;

/// AES-CBC over whole blocks, with no padding. The IV must be unpredictable.
pub type AesCbc = Key<a::Cbc>;

/// AES-CBC with ciphertext stealing (CS3), for a text of 16 bytes or more.
pub type AesCbcCts = Key<a::CbcCts>;

/// The bare AES block cipher, with the empty IV `&[]`. Equal blocks give equal ciphertext, so it
/// is a building block, as in QUIC's header protection, and not a way to encrypt data.
pub type RawAesEcb = Key<a::Ecb>;

/// POLYVAL (RFC 8452), with a 16-byte key. It is a universal hash and not a MAC: its output gives
/// the key away unless it is encrypted.
pub type Polyval = Key<a::PolyvalHash>;
