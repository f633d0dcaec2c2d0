//! The modes: safe Rust, written once for all drivers.
//!
//! A mode checks lengths, walks the buffers, and asks [`Budget`] before each driver call, which is
//! what slices long requests. It never opens a section itself.

pub(crate) mod cbc;
pub(crate) mod ccm;
pub(crate) mod chacha;
pub(crate) mod crc32c;
pub(crate) mod ctr;
mod direct;
pub(crate) mod ecb;
pub(crate) mod esp;
pub(crate) mod gcm;
pub(crate) mod gcm_siv;
pub(crate) mod hctr2;
#[cfg(test)]
mod limits;
pub(crate) mod polyval;
pub(crate) mod xts;

use core::panic::{RefUnwindSafe, UnwindSafe};

use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, Input};
use crate::drivers::tiers::Family;
use crate::drivers::{BLOCK, Block, Direction, OneShotDriver};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

pub(crate) const FULL_TAG: &Lengths = &Lengths::one_of(&[BLOCK]);

/// An algorithm's key, without its choice of driver.
pub(crate) trait Mode: Clone + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    type Tier: Family;
    const ALGORITHM: &'static str;
    /// Best tier first.
    const DRIVERS: &'static [Driver];
    const KEY_LENGTHS: &'static Lengths;
    const UNKEYED: Self;

    /// Sets a key of an accepted length up in place, or fails without changing anything.
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error>;
}

/// A length-preserving cipher. The IV that it is given has a length that it accepts.
pub(crate) trait CipherMode: Mode {
    /// The IV of its registry entry.
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);
    const TEXT_LENGTHS: &'static Lengths;

    /// Checks that a text of `len` bytes may go with `iv`.
    #[inline]
    fn check(_iv: &[u8], len: u64) -> Result<(), Error> {
        Error::check_text(len, Self::TEXT_LENGTHS)
    }

    /// Returns the IV that would continue the message, where Linux's convention is to update it.
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block>;
}

/// Keystream is made in these units: a ChaCha block, or four of AES.
pub(crate) const KEYSTREAM_UNIT: usize = 64;

/// A cipher that XORs a keystream, and so can start anywhere in it.
pub(crate) trait StreamMode: CipherMode {
    /// Applies the keystream that follows the first `units` of [`KEYSTREAM_UNIT`] bytes.
    fn apply_at(&self, budget: &mut Budget<'_>, iv: &Block, units: u128, text: Buffers<'_>);
}

/// Everything about an AEAD message but its text.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) nonce: &'a [u8],
    pub(crate) aad: Input<'a>,
    pub(crate) tag_len: usize,
}

/// An AEAD. The other methods are given only what `check` has passed.
pub(crate) trait AeadMode: Mode {
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error>;

    fn seal(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        tag: &mut Block,
    );

    /// Decrypts, and writes the tag that `received` should be the start of. The destination may
    /// overlap the source at a lower address.
    fn open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        received: &[u8],
        tag: &mut Block,
    );

    /// Turns what `open` left in place back into the ciphertext. The AAD is left out.
    fn undo_open(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: Buffers<'_>,
        _received: &[u8],
    ) {
        self.seal(budget, header, text, &mut Secret::zeroed());
    }

    /// The driver and its nonce, if one call can do a message of up to a slice under `nonce`.
    /// Such a message with a full tag is within the mode's limits.
    ///
    /// A mode that has to build the nonce does so in `room`. It is never copied: the caller has
    /// often just written it in pieces, and a load across two would wait for the previous packet.
    #[inline]
    fn one_shot<'n>(
        &self,
        _nonce: &'n [u8],
        _room: &'n mut [u8; 12],
    ) -> Option<(&dyn OneShotDriver, &'n [u8; 12])> {
        None
    }
}

/// A nonce or IV whose length its type or a check has already settled.
#[inline]
pub(crate) fn sized<const N: usize>(checked: &[u8]) -> &[u8; N] {
    checked.try_into().expect("the length was checked")
}

/// Declares a mode whose key is one primitive's: an AES key, or else one of `$len` bytes.
macro_rules! mode {
    ($(#[$doc:meta])* $name:ident($key:ident): $algorithm:literal, $stem:literal $(, $len:literal)?) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(pub(in crate::modes) $crate::drivers::$key);

        $crate::modes::opaque_debug!($name);

        const _: () = {
            use $crate::budget::SimdToken;
            use $crate::drivers::{Primitive, drivers_of, $key};
            use $crate::{Driver, Error, Lengths};

            impl $crate::modes::Mode for $name {
                type Tier = <$key as Primitive>::Tier;
                const ALGORITHM: &'static str = $algorithm;
                const DRIVERS: &'static [Driver] = drivers_of!($algorithm, $stem, <$key as Primitive>::Tier);
                const KEY_LENGTHS: &'static Lengths = mode!(@lengths $($len)?);
                const UNKEYED: Self = Self($key::UNSET);

                #[inline]
                fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
                    self.0.set(simd, tier, mode!(@material key $($len)?));
                    Ok(())
                }
            }
        };
    };
    (@lengths) => { $crate::drivers::AesKeyBytes::LENGTHS };
    (@lengths $len:literal) => { &Lengths::one_of(&[$len]) };
    (@material $key:ident) => { $crate::drivers::AesKeyBytes::new($key)? };
    (@material $key:ident $len:literal) => { $crate::modes::sized::<$len>($key) };
}

/// Implements `Debug` with the type's name alone.
macro_rules! opaque_debug {
    ($name:ident $(<$($parameter:tt),+>)?) => {
        impl core::fmt::Debug for $name $(<$($parameter),+>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use mode;
pub(crate) use opaque_debug;
