//! The stack of key wrap, and of the generator.

use kcrypt::{AesKeyWrapPadded, CtrDrbg, Error};

use super::meter::Meter;
use super::pattern;
use super::shapes::AAD;

pub fn wrap(key: &AesKeyWrapPadded) {
    let (meter, secret) = (
        Meter::new(key.driver().name(), "wrap"),
        &pattern::bytes::<32>(7),
    );
    let (wrapped, unwrapped) = (&mut [0; 40], &mut [0; 32]);
    meter.measure_keyed(secret, || key.wrap(secret, wrapped).map(drop));
    meter.measure_keyed(secret, || key.unwrap(wrapped, unwrapped).map(drop));
}

pub fn generator() -> Result<(), Error> {
    let entropy = &pattern::bytes::<48>(8);
    for driver in CtrDrbg::drivers().iter().filter(|it| it.is_available()) {
        let (meter, output) = (Meter::new(driver.name(), "every call"), &mut [0; 300]);
        let mut generator = CtrDrbg::with_driver(driver.name())?;
        meter.measure_keyed(entropy, || generator.instantiate(entropy, AAD, AAD));
        meter.measure_keyed(entropy, || generator.reseed(entropy, AAD));
        meter.measure(|| generator.generate(AAD, output));
    }
    Ok(())
}
