//! CMAC, as a `Mac`.

use core::fmt;

use digest::common::{AlgorithmName, KeySizeUser};
use digest::consts::{U16, U24, U32};
use digest::{
    FixedOutput, FixedOutputReset, Key, KeyInit, MacMarker, Output, OutputSizeUser, Reset, Update,
};
use zeroize::ZeroizeOnDrop;

use crate::keys::CmacMessage;
use crate::modes::opaque_debug;
use crate::{AesCmac, Error};

#[inline]
#[track_caller]
fn or_panic<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| panic!("kcrypt: {error}"))
}

macro_rules! cmac {
    ($name:ident, $key_size:ty, $what:literal) => {
        #[doc = concat!("CMAC over ", $what, ", as a [`Mac`](digest::Mac).")]
        ///
        /// # Panics
        /// The traits have no way to fail, so set-up and every operation panic where an
        /// [`AesCmac`] would return [`Error::SimdUnusable`] or [`Error::NoDriverForCpu`].
        #[derive(Clone)]
        pub struct $name {
            key: AesCmac,
            message: CmacMessage,
        }

        opaque_debug!($name);

        impl ZeroizeOnDrop for $name {}

        impl MacMarker for $name {}

        impl AlgorithmName for $name {
            fn write_alg_name(f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }

        impl KeySizeUser for $name {
            type KeySize = $key_size;
        }

        impl OutputSizeUser for $name {
            type OutputSize = U16;
        }

        impl KeyInit for $name {
            #[inline]
            fn new(key: &Key<Self>) -> Self {
                Self {
                    key: or_panic(AesCmac::new(key)),
                    message: CmacMessage::new(),
                }
            }
        }

        impl Update for $name {
            #[inline]
            fn update(&mut self, data: &[u8]) {
                or_panic(self.message.update(self.key.request(), data));
            }
        }

        impl Reset for $name {
            #[inline]
            fn reset(&mut self) {
                self.message = CmacMessage::new();
            }
        }

        impl FixedOutput for $name {
            #[inline]
            fn finalize_into(mut self, out: &mut Output<Self>) {
                self.finalize_into_reset(out);
            }
        }

        impl FixedOutputReset for $name {
            #[inline]
            fn finalize_into_reset(&mut self, out: &mut Output<Self>) {
                or_panic(self.message.finish(self.key.request(), &mut out.0));
                self.reset();
            }
        }
    };
}

cmac!(Aes128Cmac, U16, "AES-128");
cmac!(Aes192Cmac, U24, "AES-192");
cmac!(Aes256Cmac, U32, "AES-256");
