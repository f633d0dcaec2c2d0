//! The kernel's uses of kcrypt. Each builds on its last result, so that one checksum at the end
//! vouches for every ciphertext.

pub mod disk;
pub mod packets;

use kcrypt::algorithms::{Algorithm, Gcm, Xts};
use kcrypt::{AesGcm, AesXts, Driver, Error, Key};
use spin::Once;

use crate::{pattern, report};

static XTS: Once<AesXts> = Once::new();
static GCM: Once<AesGcm> = Once::new();

/// Sets up the keys, on the drivers of `tier` or else on those that kcrypt picks.
pub fn init(tier: Option<&str>) -> Result<(), Error> {
    let (xts_key, gcm_key) = (pattern::bytes::<64>(1), pattern::bytes::<32>(2));
    let (xts, gcm) = match tier {
        None => (AesXts::new(&xts_key)?, AesGcm::new(&gcm_key)?),
        Some(tier) => (
            AesXts::with_driver(driver_name::<Xts>(tier)?, &xts_key)?,
            AesGcm::with_driver(driver_name::<Gcm>(tier)?, &gcm_key)?,
        ),
    };
    report!("xts.driver={}", XTS.call_once(|| xts).driver().name());
    report!("gcm.driver={}", GCM.call_once(|| gcm).driver().name());
    Ok(())
}

fn driver_name<A: Algorithm>(tier: &str) -> Result<&'static str, Error> {
    let mut names = Key::<A>::drivers().iter().map(Driver::name);
    names
        .find(|name| name.ends_with(tier))
        .ok_or(Error::NoSuchDriver)
}

/// Makes a request with the key that `init` set up, and gives its outcome.
pub fn seal_nothing() -> Result<[u8; 16], Error> {
    let gcm = GCM.get().expect("keys are set up first");
    gcm.seal(&[0; 12], &[], &mut [])
}

/// Reports all the work done. No task may be working any more.
pub fn report() {
    disk::report();
    packets::report();
}

/// Whether a request went through. Being refused the vector registers is the only excuse.
fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) if error.is_retryable() => None,
        Err(error) => panic!("{error}"),
    }
}
