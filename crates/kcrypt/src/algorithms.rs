//! The type parameters of [`Key`](crate::Key) and [`KeySlot`](crate::KeySlot), and the traits that
//! let code be generic over them.
//!
//! The traits are sealed. Other crates add algorithms through the [`registry`](crate::registry).

// The private supertraits are the seal, and keep the modes' methods out of the API.
#![expect(private_bounds)]

pub use crate::modes::cbc::{Cbc, CbcCts};
pub use crate::modes::ccm::Ccm;
pub use crate::modes::chacha::ChaCha;
pub use crate::modes::chacha::aead::ChaChaPoly;
pub use crate::modes::chacha::extended::XChaChaPoly;
pub use crate::modes::ctr::{Ctr, CtrLe, Xctr};
pub use crate::modes::ecb::Ecb;
pub use crate::modes::esp::Esp;
pub use crate::modes::gcm::Gcm;
pub use crate::modes::gcm::gmac::Gmac;
pub use crate::modes::gcm_siv::GcmSiv;
pub use crate::modes::hctr2::Hctr2;
pub use crate::modes::polyval::PolyvalHash;
pub use crate::modes::xts::Xts;
use crate::modes::{AeadMode, CipherMode, Mode, StreamMode};

/// The algorithm of [`AesXtsAllowingEqualHalves`](crate::AesXtsAllowingEqualHalves).
pub type XtsAllowingEqualHalves = Xts<true>;

/// Anything that has a [`Key`](crate::Key).
pub trait Algorithm: Mode + Send + Sync + 'static {}

impl<A: Mode> Algorithm for A {}

/// Authenticated encryption, whose keys `seal` and `open`.
pub trait AeadAlgorithm: Algorithm + AeadMode {
    /// Its nonce, an array of bytes.
    type Nonce: AsRef<[u8]> + AsMut<[u8]> + Copy + Default + Send + Sync + 'static;
}

/// A length-preserving cipher, whose keys `encrypt` and `decrypt`.
pub trait CipherAlgorithm: Algorithm + CipherMode {
    /// Its IV or tweak: an array of bytes, or a slice if any length will do.
    type Iv: AsRef<[u8]> + ?Sized;
}

/// A cipher that can also run in pieces, through a [`Keystream`](crate::Keystream).
pub trait StreamAlgorithm: CipherAlgorithm<Iv = [u8; 16]> + StreamMode {}
