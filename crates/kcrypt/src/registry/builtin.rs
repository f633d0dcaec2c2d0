//! kcrypt's own registry entries: one for each driver of each algorithm.

use super::Descriptor;
use super::linux::{aead, hash, skcipher};
use crate::modes::Mode;
use crate::{Crc32c, Driver, algorithms as a};

macro_rules! entries {
    ($kind:ident, $mode:ty) => {
        &const { for_each_driver::<{ <$mode>::DRIVERS.len() }>($kind::<$mode>(), <$mode>::DRIVERS) }
    };
}

pub(super) static ALL: &[&[Descriptor]] = &[
    entries!(aead, a::Gcm),
    entries!(aead, a::Esp<a::Gcm>),
    entries!(aead, a::Esp<a::Gmac>),
    entries!(aead, a::GcmSiv),
    entries!(aead, a::Ccm),
    entries!(aead, a::ChaChaPoly),
    entries!(aead, a::Esp<a::ChaChaPoly>),
    entries!(aead, a::XChaChaPoly),
    // Linux takes equal key halves, and volumes that it wrote must open.
    entries!(skcipher, a::XtsAllowingEqualHalves),
    entries!(skcipher, a::Hctr2),
    entries!(skcipher, a::Ctr),
    entries!(skcipher, a::CtrLe),
    entries!(skcipher, a::Xctr),
    entries!(skcipher, a::Cbc),
    entries!(skcipher, a::CbcCts),
    entries!(skcipher, a::Ecb),
    entries!(skcipher, a::ChaCha),
    entries!(hash, a::PolyvalHash),
    &for_each_driver::<{ Crc32c::drivers().len() }>(super::crc32c::TEMPLATE, Crc32c::drivers()),
];

const fn for_each_driver<const N: usize>(
    template: Descriptor,
    drivers: &[Driver],
) -> [Descriptor; N] {
    let mut entries = [template; N];
    let mut index = 0;
    while index < N {
        entries[index] = template.with_driver(drivers[index]);
        index += 1;
    }
    entries
}
