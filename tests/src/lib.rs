//! What the tests share: independent implementations, seeded inputs, and every driver's key.

pub mod catalogue;
pub mod erased;
pub mod erased_hashes;
#[cfg(unix)]
pub mod guarded;
#[cfg(unix)]
pub mod harness;
pub mod inputs;
pub mod reference;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

use kcrypt::Key;
use kcrypt::algorithms::Algorithm;
use kcrypt::registry::Descriptor;

/// `key` on every driver that runs on this CPU. Each is a clone, whose original has been wiped.
#[inline(never)]
#[must_use]
pub fn on_every_driver<A: Algorithm>(key: &[u8]) -> Vec<Key<A>> {
    let mut keys = Vec::new();
    for driver in Key::<A>::drivers() {
        if driver.is_available() {
            let key = Key::with_driver(driver.name(), key).unwrap().clone();
            assert_eq!(key.driver(), driver);
            keys.push(key);
        }
    }
    assert!(!keys.is_empty(), "no driver runs here");
    keys
}

/// A key and an IV that a registry entry takes.
#[must_use]
pub fn shortest_key_and_iv(entry: &Descriptor) -> (Vec<u8>, Vec<u8>) {
    let [key, iv] = [entry.sizes().key, entry.sizes().iv]
        .map(|accepted| (0..).find(|&len| accepted.contains(len)).unwrap());
    let mut key = Vec::from_iter(0..key as u8);
    if entry.driver().algorithm().starts_with("authenc") {
        key = reference::authenc_key([&[], &key[..16]]);
    }
    // CCM reads the 3 as its nonce's length.
    (key, vec![3; iv as usize])
}

/// Like `assert_eq!` on bytes, but names the first difference instead of printing megabytes.
#[macro_export]
macro_rules! assert_bytes {
    ($got:expr, $expected:expr, $($context:tt)+) => {
        $crate::compare_bytes(&$got[..], &$expected[..], format_args!($($context)+))
    };
}

#[doc(hidden)]
#[track_caller]
pub fn compare_bytes(got: &[u8], expected: &[u8], context: std::fmt::Arguments<'_>) {
    if got != expected {
        let at = got.iter().zip(expected).take_while(|(a, b)| a == b).count();
        let len = expected.len();
        let [got, expected] = [got, expected].map(|bytes| &bytes[at..bytes.len().min(at + 16)]);
        panic!("{context}: from byte {at} of {len}, got {got:02x?}, expected {expected:02x?}");
    }
}
