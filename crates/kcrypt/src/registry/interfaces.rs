//! What a registered key can do, and what another crate implements to add a driver.

use core::mem::MaybeUninit;

use super::Descriptor;
use crate::{Buffers, Error};

/// A driver's key type, which also implements [`Skcipher`], [`Aead`] or [`Hash`].
pub trait DriverKey: Sized + 'static {
    /// Sets `key` up in `slot`, as `Ok(slot.write(...))` does.
    ///
    /// The key has a length that `descriptor` states, and the CPU has the features that it names.
    /// Unsafe code may rely on that only if this type is private to its crate: anyone who can name
    /// it can call this, or describe it differently.
    ///
    /// # Errors
    /// Whatever makes the key unusable.
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error>;
}

/// A keyed length-preserving cipher.
pub trait Skcipher: Send + Sync {
    /// Encrypts `text`. CBC and CTR leave in `iv` the one that would continue the message.
    ///
    /// # Errors
    /// A wrong length or [`Error::SimdUnusable`], and then nothing has changed.
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error>;

    /// Decrypts `text`, and treats `iv` as [`encrypt`](Self::encrypt) does.
    ///
    /// # Errors
    /// The same.
    fn decrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error>;
}

/// A keyed AEAD. The length of `tag` picks among the algorithm's tag lengths, so it must come from
/// the protocol and never from the sender.
pub trait Aead: Send + Sync {
    /// Encrypts `text` and writes the tag that covers it and the pieces of `aad`.
    ///
    /// # Errors
    /// A wrong length or [`Error::SimdUnusable`], and then nothing has changed.
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error>;

    /// Checks `tag` and decrypts `text`.
    ///
    /// # Errors
    /// [`Error::BadTag`], after which a text in place holds its ciphertext again and a separate
    /// output is zeroed, and those of [`seal`](Self::seal).
    fn open(&self, iv: &[u8], aad: &[&[u8]], text: Buffers<'_>, tag: &[u8]) -> Result<(), Error>;
}

/// A hash or checksum, keyed or seeded.
pub trait Hash: Send + Sync {
    /// Writes the digest of the pieces of `data`, joined.
    ///
    /// # Errors
    /// A wrong digest length or [`Error::SimdUnusable`], and then nothing has changed.
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error>;
}
