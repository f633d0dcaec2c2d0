//! What the tests share: independent implementations, seeded inputs, and every driver's key.

pub mod catalogue;
#[cfg(unix)]
pub mod guarded;
pub mod inputs;
pub mod reference;
#[cfg(unix)]
pub mod rig;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

use kcrypt::Key;
use kcrypt::algorithms::Algorithm;
use kcrypt::registry::Descriptor;

/// `key` on every driver that runs on this CPU. Each is a clone, whose original has been wiped.
#[must_use]
pub fn on_every_driver<A: Algorithm>(key: &[u8]) -> Vec<Key<A>> {
    let available = Key::<A>::drivers()
        .iter()
        .filter(|driver| driver.is_available());
    let keys: Vec<Key<A>> = available
        .clone()
        .map(|driver| Key::with_driver(driver.name(), key).unwrap().clone())
        .collect();
    assert!(!keys.is_empty(), "no driver runs here");
    assert!(keys.iter().map(Key::driver).eq(available));
    keys
}

/// A key and an IV that a registry entry takes.
#[must_use]
pub fn shortest_key_and_iv(entry: &Descriptor) -> (Vec<u8>, Vec<u8>) {
    let [key, iv] = [entry.sizes().key, entry.sizes().iv]
        .map(|accepted| (0..).find(|&len| accepted.contains(len)).unwrap());
    // CCM reads the 3 as its nonce's length.
    ((0..key as u8).collect(), vec![3; iv as usize])
}

/// Like `assert_eq!` on bytes, but names the first difference instead of printing megabytes.
#[macro_export]
macro_rules! assert_bytes {
    ($got:expr, $expected:expr, $($context:tt)+) => {{
        let (got, expected): (&[u8], &[u8]) = (&$got[..], &$expected[..]);
        if got != expected {
            let at = got.iter().zip(expected).take_while(|(a, b)| a == b).count();
            let from_there = |bytes: &[u8]| bytes[at..].iter().take(16).copied().collect::<Vec<_>>();
            panic!(
                "{}: from byte {at} of {}, got {:02x?}, expected {:02x?}",
                format_args!($($context)+), expected.len(), from_there(got), from_there(expected),
            );
        }
    }};
}
