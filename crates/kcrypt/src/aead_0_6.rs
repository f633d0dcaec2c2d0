//! Types for the traits of [`aead`] 0.6, under the names that RustCrypto's crates use.
//!
//! ```
//! use kcrypt::aead_0_6::Aes256Gcm;
//! use kcrypt::aead_0_6::aead::{AeadInOut, KeyInit};
//!
//! let cipher = Aes256Gcm::new(&[7; 32].into());
//! let mut text = *b"attack at dawn";
//! let tag = cipher.encrypt_inout_detached(&[0; 12].into(), b"", text.as_mut_slice().into())?;
//! cipher.decrypt_inout_detached(&[0; 12].into(), b"", text.as_mut_slice().into(), &tag)?;
//! # Ok::<(), kcrypt::aead_0_6::aead::Error>(())
//! ```
//!
//! # Panics
//! `KeyInit::new` has no way to fail, so it panics where [`Key::new`] would return
//! [`SimdUnusable`](crate::Error::SimdUnusable) or [`NoDriverForCpu`](crate::Error::NoDriverForCpu).
//! Every other error becomes [`aead::Error`].

pub use aead;
use aead::consts::{U12, U16, U24, U32};
use aead::inout::InOutBuf;
use aead::{AeadCore, AeadInOut, KeyInit, KeySizeUser, Nonce, Tag, TagPosition};
use zeroize::ZeroizeOnDrop;

use crate::buffers::InOut;
use crate::request::AfterBadTag;
use crate::{Key, algorithms as a};

macro_rules! aeads {
    ($($name:ident $(from $aes:ident)?: $mode:ty, $key_size:ty, $nonce_size:ty, $what:literal;)+) => {$(
        #[doc = $what]
        #[derive(Clone, Debug)]
        pub struct $name(Key<$mode>);

        impl ZeroizeOnDrop for $name {}

        $(
            #[cfg(feature = "cipher-0_5")]
            impl From<crate::cipher_0_5::$aes> for $name {
                fn from(aes: crate::cipher_0_5::$aes) -> Self {
                    Self::new(aes.key_bytes().into())
                }
            }
        )?

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl KeyInit for $name {
            fn new(key: &aead::Key<Self>) -> Self {
                Self(Key::new(key).expect("cannot set the key up"))
            }
        }

        impl AeadCore for $name {
            type NonceSize = $nonce_size;
            type TagSize = U16;
            const TAG_POSITION: TagPosition = TagPosition::Postfix;
        }

        impl AeadInOut for $name {
            #[inline]
            fn encrypt_inout_detached(&self, nonce: &Nonce<Self>, aad: &[u8], text: InOutBuf<'_, '_, u8>) -> aead::Result<Tag<Self>> {
                let tag = self.0.request().seal_detached(nonce, aad, InOut::from_inout(text));
                tag.map(Into::into).map_err(|_| aead::Error)
            }

            #[inline]
            fn decrypt_inout_detached(&self, nonce: &Nonce<Self>, aad: &[u8], text: InOutBuf<'_, '_, u8>, tag: &Tag<Self>) -> aead::Result<()> {
                let text = InOut::from_inout(text);
                let opened = self.0.request().open_flat(nonce, aad, text, &tag.0, AfterBadTag::Restore);
                opened.map_err(|_| aead::Error)
            }
        }
    )+};
}

aeads! {
    Aes128Gcm from Aes128: a::Gcm, U16, U12, "AES-GCM with a 128-bit key.";
    Aes192Gcm from Aes192: a::Gcm, U24, U12, "AES-GCM with a 192-bit key.";
    Aes256Gcm from Aes256: a::Gcm, U32, U12, "AES-GCM with a 256-bit key.";
    Aes128GcmSiv from Aes128: a::GcmSiv, U16, U12, "AES-GCM-SIV with a 128-bit key.";
    Aes256GcmSiv from Aes256: a::GcmSiv, U32, U12, "AES-GCM-SIV with a 256-bit key.";
    Aes128Ccm from Aes128: a::Ccm, U16, U12, "AES-CCM with a 128-bit key, a 12-byte nonce and a 16-byte tag.";
    Aes256Ccm from Aes256: a::Ccm, U32, U12, "AES-CCM with a 256-bit key, a 12-byte nonce and a 16-byte tag.";
    ChaCha20Poly1305: a::ChaChaPoly, U32, U12, "ChaCha20-Poly1305.";
    XChaCha20Poly1305: a::XChaChaPoly, U32, U24, "XChaCha20-Poly1305.";
}
