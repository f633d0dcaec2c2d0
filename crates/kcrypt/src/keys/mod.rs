//! Typed keys: the choice of driver, and the calls that every algorithm of a kind shares.

mod aead;
mod aliases;
mod authenc;
mod cipher;
mod cmac;
mod crc32c;
mod doc_text;
mod drbg;
mod ecb;
mod gcm;
mod hashes;
mod header_masks;
mod key_wrap;
mod keyed_batch;
mod keystream;
mod once;
mod packet;
mod poly1305;
mod polyval;
mod slot;
mod verify;
mod within;
mod xts;

use core::fmt;

pub use aliases::*;
pub use authenc::*;
pub use cmac::CmacHasher;
#[cfg(feature = "digest-0_11")]
pub(crate) use cmac::CmacMessage;
pub use crc32c::{Crc32c, crc32c};
pub use drbg::CtrDrbg;
pub use gcm::{GcmSealer, GcmUnverifiedOpener};
pub use hashes::*;
pub use keyed_batch::KeyedBatch;
pub use keystream::Keystream;
pub use packet::{CipherPacket, Packet};
pub use poly1305::Poly1305ForOneMessage;
pub use slot::KeySlot;
use within::on_key_and_within;
pub(crate) use within::on_stream_and_within;
pub use within::{InSection, Within};
use zeroize::ZeroizeOnDrop;

use crate::budget::Budget;
use crate::drivers::tiers::Family;
use crate::modes::Algorithm;
use crate::request::Request;
use crate::{Driver, Error, Section};

/// A key for algorithm `A`, set up for one driver. Each algorithm has an alias, such as
/// [`AesGcm`](crate::AesGcm).
///
/// Keys are `Send + Sync`, used through `&self` and wiped on drop. Moving or cloning one leaves
/// copies that nothing wipes; [`KeySlot`] and [`rekey`](Self::rekey) leave none. Nor do the calls
/// that take a key's bytes, such as [`seal_once`](Self::seal_once).
#[doc(alias("LessSafeKey", "UnboundKey", "tfm"))]
#[derive(Clone)]
pub struct Key<A> {
    mode: A,
    driver: &'static Driver,
}

impl<A: Algorithm> Key<A> {
    /// Holds no key yet, so it must not reach a user before [`Self::set`] succeeds.
    pub(crate) const UNKEYED: Self = Self {
        mode: A::UNKEYED,
        driver: &Driver::new("", "", 0),
    };

    /// Sets `key` up for the best driver on this CPU.
    ///
    /// # Errors
    /// [`Error::KeyLength`], [`Error::EqualKeyHalves`] for XTS, [`Error::NoDriverForCpu`], and
    /// [`Error::SimdUnusable`] wherever a request would get it.
    #[doc(alias("new_from_slice"))]
    #[inline]
    pub fn new(key: &[u8]) -> Result<Self, Error> {
        Self::for_driver(Self::best_driver(), key)
    }

    /// Sets `key` up for the driver of this name, one of [`Self::drivers`].
    ///
    /// # Errors
    /// [`Error::NoSuchDriver`], [`Error::MissingFeatures`], and those of [`Self::new`].
    pub fn with_driver(name: &str, key: &[u8]) -> Result<Self, Error> {
        Self::for_driver(Self::named_driver(name), key)
    }

    /// Replaces the key in place, on the same driver, and wipes the old one.
    ///
    /// # Errors
    /// As [`Self::new`]. The old key then stays.
    #[doc(alias("crypto_aead_setkey", "crypto_skcipher_setkey"))]
    #[inline]
    pub fn rekey(&mut self, key: &[u8]) -> Result<(), Error> {
        self.set(self.driver, key)
    }

    /// The driver that this key runs on.
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        self.driver
    }

    /// The algorithm's drivers in this build, whether or not they run on this CPU.
    #[must_use]
    pub fn drivers() -> &'static [Driver] {
        A::DRIVERS
    }

    /// This key's calls, run in a section that the caller holds and decides when to yield.
    #[inline]
    #[must_use]
    pub fn within<'a>(&'a self, section: &'a Section<'a>) -> Within<'a, &'a Self> {
        Within::new(self, section)
    }

    #[inline]
    fn best_driver() -> Result<&'static Driver, Error> {
        Driver::best_of(A::DRIVERS, A::ALGORITHM)
    }

    fn named_driver(name: &str) -> Result<&'static Driver, Error> {
        Driver::named(A::DRIVERS, name)
    }

    /// `driver` is one of `A::DRIVERS`, perhaps renamed.
    pub(crate) fn set(&mut self, driver: &'static Driver, key: &[u8]) -> Result<(), Error> {
        Error::check_key(key.len(), A::KEY_LENGTHS)?;
        let tier = A::Tier::detect(driver)?;
        Budget::enter(driver.requires(), None, |budget| {
            self.mode.set_key(budget.spend(0), tier, key)?;
            // Before the section ends, where a softirq handler may panic.
            self.driver = driver;
            Ok(())
        })?
    }

    #[inline]
    pub(crate) fn request(&self) -> Request<'_, A> {
        self.request_in(None)
    }

    #[inline]
    pub(crate) fn request_in<'r>(&'r self, held: Option<&'r Section<'r>>) -> Request<'r, A> {
        Request::new(&self.mode, self.driver, held)
    }
}

impl<A: Algorithm> ZeroizeOnDrop for Key<A> {}

impl<A> fmt::Debug for Key<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key")
            .field("driver", &self.driver.name())
            .finish_non_exhaustive()
    }
}
