//! The calls that take a key's bytes, for a key that serves one message.

use super::Key;
use crate::Error;
use crate::drivers::Direction::{Decrypt, Encrypt};
use crate::modes::{AeadAlgorithm, CipherAlgorithm};
use crate::request::OneTimeKey;

/// **For AEADs only:** one message, with no `Key` to keep.
impl<A: AeadAlgorithm> Key<A> {
    /// [`new`](Self::new) and [`seal`](Self::seal) in one call, which wipes the key that it sets up,
    /// leaves no copy of it, and stays within a request's bound on a kernel's stack.
    ///
    /// A nonce must never be used twice under the same `key`, in however many calls.
    ///
    /// ```
    /// use kcrypt::AesGcm;
    ///
    /// # let (key, nonce) = ([7; 32], [0; 12]);
    /// let mut packet = *b"attack at dawn";
    /// let tag = AesGcm::seal_once(&key, &nonce, b"header", &mut packet)?;
    ///
    /// AesGcm::open_once(&key, &nonce, b"header", &mut packet, &tag)?;
    /// assert_eq!(&packet, b"attack at dawn");
    /// # Ok::<(), kcrypt::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`new`](Self::new) and [`seal`](Self::seal).
    #[inline]
    pub fn seal_once(
        key: &[u8],
        nonce: &A::Nonce,
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        OneTimeKey::<A>::new(Self::best_driver()?, key)?.seal(nonce, aad, buffer)
    }

    /// [`new`](Self::new) and [`open`](Self::open) in one call, like [`seal_once`](Self::seal_once).
    ///
    /// # Errors
    /// [`Error::BadTag`], after which `buffer` holds its ciphertext again, and those of
    /// [`seal_once`](Self::seal_once).
    #[inline]
    pub fn open_once(
        key: &[u8],
        nonce: &A::Nonce,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::best_driver()?, key)?.open(nonce, aad, buffer, tag)
    }

    /// Like [`seal_once`](Self::seal_once), on the driver of this name.
    ///
    /// # Errors
    /// Those of [`with_driver`](Self::with_driver) and [`seal`](Self::seal).
    #[inline]
    pub fn seal_once_with_driver(
        name: &str,
        key: &[u8],
        nonce: &A::Nonce,
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        OneTimeKey::<A>::new(Self::named_driver(name)?, key)?.seal(nonce, aad, buffer)
    }

    /// Like [`open_once`](Self::open_once), on the driver of this name.
    ///
    /// # Errors
    /// Those of [`with_driver`](Self::with_driver) and [`open`](Self::open).
    #[inline]
    pub fn open_once_with_driver(
        name: &str,
        key: &[u8],
        nonce: &A::Nonce,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::named_driver(name)?, key)?.open(nonce, aad, buffer, tag)
    }
}

/// **For length-preserving ciphers only:** one message, with no `Key` to keep.
impl<A: CipherAlgorithm> Key<A> {
    /// [`new`](Self::new) and [`encrypt`](Self::encrypt) in one call, which wipes the key that it
    /// sets up, leaves no copy of it, and stays within a request's bound on a kernel's stack.
    ///
    /// ```
    /// use kcrypt::AesXts;
    ///
    /// # let key: [u8; 64] = core::array::from_fn(|at| at as u8);
    /// let (tweak, mut sector) = (9u128.to_le_bytes(), [1; 512]);
    /// AesXts::encrypt_once(&key, &tweak, &mut sector)?;
    ///
    /// AesXts::decrypt_once(&key, &tweak, &mut sector)?;
    /// assert_eq!(sector, [1; 512]);
    /// # Ok::<(), kcrypt::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`new`](Self::new) and [`encrypt`](Self::encrypt).
    #[inline]
    pub fn encrypt_once(key: &[u8], iv: &A::Iv, buffer: &mut [u8]) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::best_driver()?, key)?.crypt(Encrypt, iv.as_ref(), buffer)
    }

    /// Undoes [`encrypt_once`](Self::encrypt_once).
    ///
    /// # Errors
    /// The same.
    #[inline]
    pub fn decrypt_once(key: &[u8], iv: &A::Iv, buffer: &mut [u8]) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::best_driver()?, key)?.crypt(Decrypt, iv.as_ref(), buffer)
    }

    /// Like [`encrypt_once`](Self::encrypt_once), on the driver of this name.
    ///
    /// # Errors
    /// Those of [`with_driver`](Self::with_driver) and [`encrypt`](Self::encrypt).
    #[inline]
    pub fn encrypt_once_with_driver(
        name: &str,
        key: &[u8],
        iv: &A::Iv,
        buffer: &mut [u8],
    ) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::named_driver(name)?, key)?.crypt(Encrypt, iv.as_ref(), buffer)
    }

    /// Like [`decrypt_once`](Self::decrypt_once), on the driver of this name.
    ///
    /// # Errors
    /// The same.
    #[inline]
    pub fn decrypt_once_with_driver(
        name: &str,
        key: &[u8],
        iv: &A::Iv,
        buffer: &mut [u8],
    ) -> Result<(), Error> {
        OneTimeKey::<A>::new(Self::named_driver(name)?, key)?.crypt(Decrypt, iv.as_ref(), buffer)
    }
}
