//! The calls of Poly1305.

use core::fmt;

use super::verify::verify_tag;
use crate::budget::Budget;
use crate::drivers::tiers::Family;
use crate::drivers::tiers::chacha::Tier;
use crate::drivers::{BLOCK, Block};
use crate::modes::one_time_mac::{ALGORITHM, DRIVERS, authenticate};
use crate::{Driver, Error, InSection, Section};

/// Bare Poly1305 (RFC 8439, section 2.5), for protocols that derive a key for each message.
/// **The tags of two messages under one key let anyone forge more.** For a key that lasts, use
/// [`HmacSha256`](crate::HmacSha256) or [`AesCmac`](crate::AesCmac).
///
/// It borrows the key and leaves no copy of it. With [`ChaCha20Legacy`](crate::ChaCha20Legacy) it
/// makes SSH's `chacha20-poly1305@openssh.com`:
///
/// ```
/// use kcrypt::{ChaCha20Legacy, Poly1305ForOneMessage};
///
/// # let (key, sequence) = ([7; 64], 3u64);
/// let (main, header) = (ChaCha20Legacy::new(&key[..32])?, ChaCha20Legacy::new(&key[32..])?);
/// let iv = |block: u8| {
///     let mut iv = u128::from(sequence).to_be_bytes();
///     iv[0] = block;
///     iv
/// };
/// let mut mac_key = [0; 32]; // to be wiped afterwards
/// main.encrypt(&iv(0), &mut mac_key)?;
///
/// let mut packet = *b"\0\0\0\x08\x06\x15padded";
/// header.encrypt(&iv(0), &mut packet[..4])?;
/// main.encrypt(&iv(1), &mut packet[4..])?;
/// let tag = Poly1305ForOneMessage::new(&mac_key).authenticate(&packet)?;
///
/// // The receiver checks the tag before it decrypts more than the length.
/// Poly1305ForOneMessage::new(&mac_key).verify(&packet, &tag)?;
/// # Ok::<(), kcrypt::Error>(())
/// ```
///
/// A call uses it up, and it cannot be cloned:
///
/// ```compile_fail,E0382
/// let poly = kcrypt::Poly1305ForOneMessage::new(&[7; 32]);
/// let tags = [poly.authenticate(b"one"), poly.authenticate(b"two")];
/// ```
#[doc(alias("Poly1305", "crypto_onetimeauth", "compute_unpadded"))]
pub struct Poly1305ForOneMessage<'k> {
    key: &'k [u8; 32],
    driver: &'static Driver,
}

impl<'k> Poly1305ForOneMessage<'k> {
    /// Takes `key` for the best driver on this CPU. If no CPU has been brought up yet, and the first
    /// is then a weaker one, the call that follows fails with [`Error::MissingFeatures`].
    #[inline]
    #[must_use]
    pub fn new(key: &'k [u8; 32]) -> Self {
        let driver = Driver::best_of(DRIVERS, ALGORITHM).expect("the generic one runs anywhere");
        Self { key, driver }
    }

    /// Takes `key` for the driver of this name, one of [`Self::drivers`].
    ///
    /// # Errors
    /// [`Error::NoSuchDriver`] and [`Error::MissingFeatures`].
    #[inline]
    pub fn with_driver(name: &str, key: &'k [u8; 32]) -> Result<Self, Error> {
        let driver = Driver::named(DRIVERS, name)?;
        Tier::detect(driver).map(|_| Self { key, driver })
    }

    /// The driver that it runs on.
    #[inline]
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        self.driver
    }

    /// Its drivers in this build, whether or not they run on this CPU.
    #[inline]
    #[must_use]
    pub const fn drivers() -> &'static [Driver] {
        DRIVERS
    }

    /// Makes the tag of `data`.
    ///
    /// # Errors
    /// [`Error::SimdUnusable`]. The key has then not been used.
    #[inline]
    pub fn authenticate(self, data: &[u8]) -> Result<[u8; 16], Error> {
        self.authenticate_in(None, data)
    }

    /// Checks the tag of `data`, in constant time.
    ///
    /// # Errors
    /// [`Error::BadTag`] and [`Error::SimdUnusable`].
    #[inline]
    pub fn verify(self, data: &[u8], tag: &[u8; 16]) -> Result<(), Error> {
        self.verify_in(None, data, tag)
    }

    /// These calls, run in a section that the caller holds and decides when to yield.
    #[inline]
    #[must_use]
    pub fn within<'a>(self, section: &'a Section<'a>) -> InSection<'a, Self> {
        InSection::new(self, section)
    }

    #[inline]
    fn authenticate_in(self, held: Option<&Section<'_>>, data: &[u8]) -> Result<Block, Error> {
        let mut tag = [0; BLOCK];
        self.run(held, data, &mut tag).map(|()| tag)
    }

    #[inline]
    fn verify_in(self, held: Option<&Section<'_>>, data: &[u8], tag: &Block) -> Result<(), Error> {
        verify_tag(tag, |computed| self.run(held, data, computed))
    }

    #[inline]
    fn run(self, held: Option<&Section<'_>>, data: &[u8], tag: &mut Block) -> Result<(), Error> {
        let tier = Tier::detect(self.driver)?;
        Budget::enter(self.driver.requires(), held, |budget| {
            authenticate(budget, tier, self.key, data, tag)
        })
    }
}

impl InSection<'_, Poly1305ForOneMessage<'_>> {
    /// Makes the tag of `data`.
    ///
    /// # Errors
    /// None in a section.
    #[inline]
    pub fn authenticate(self, data: &[u8]) -> Result<[u8; 16], Error> {
        self.target.authenticate_in(Some(self.section), data)
    }

    /// Checks the tag of `data`, in constant time.
    ///
    /// # Errors
    /// [`Error::BadTag`].
    #[inline]
    pub fn verify(self, data: &[u8], tag: &[u8; 16]) -> Result<(), Error> {
        self.target.verify_in(Some(self.section), data, tag)
    }
}

impl fmt::Debug for Poly1305ForOneMessage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poly1305ForOneMessage")
            .field("driver", &self.driver.name())
            .finish_non_exhaustive()
    }
}
