//! The stack of the typed hashes and MACs, and of the key derivation on top of them.

use kcrypt::algorithms::HashFunction;
use kcrypt::{AesCmac, Error, Hasher, Hkdf, Hmac, Pbkdf2, Sha1ForLegacyProtocols};

use super::meter::Meter;
use super::shapes::{AAD, BAD_TAG, each_length};
use super::{batches, pattern};

pub fn typed<H: HashFunction>() -> Result<(), Error> {
    let secret = &pattern::bytes::<200>(6);
    for driver in Hasher::<H>::drivers().iter().filter(|it| it.is_available()) {
        let mut prefix = Hasher::<H>::with_driver(driver.name())?;
        prefix.update(AAD);
        each_length(driver, "in pieces", &|meter, data, _| {
            let mut hasher = prefix.clone();
            meter.measure(|| Ok(hasher.finish_with(data)));
            meter.measure(|| {
                hasher.update(data);
                Ok(hasher.finish())
            });
        });
        batches::each_length(driver, "batch in lanes", &|meter, frames| {
            let texts = frames.map(|(text, _)| &*text);
            let mut digests = texts.map(|_| prefix.finish());
            meter.measure(|| prefix.finish_batch(&texts, &mut digests));
        });
    }
    for driver in Hmac::<H>::drivers().iter().filter(|it| it.is_available()) {
        let (name, mut key) = (driver.name(), Hmac::<H>::with_driver(driver.name(), &[])?);
        Meter::new(name, "set-up in place").measure_keyed(secret, || {
            key.rekey(secret);
            Ok(())
        });
        each_length(driver, "verify", &|meter, data, _| {
            meter.measure(|| key.verify_truncated(data, BAD_TAG));
        });
        let (hkdf, pbkdf2) = (
            Hkdf::<H>::with_driver(name, AAD, secret)?,
            Pbkdf2::<H>::with_driver(name, secret)?,
        );
        let (meter, output) = (Meter::new(name, "key derivation"), &mut [0; 300]);
        meter.measure(|| hkdf.expand(AAD, output));
        meter.measure(|| pbkdf2.derive(AAD, 3, output));
    }
    Ok(())
}

/// Sixteen messages of one length need no SHA-NI, and so can be compared under any emulator.
pub fn sha1_in_every_lane() -> Result<(), Error> {
    if kcrypt_core::fpu::save_area_on_stack() > 0 {
        return Ok(());
    }
    let source = pattern::bytes::<1100>(9);
    let messages: [_; 16] = core::array::from_fn(|lane| &source[lane..][..1080]);
    let [wide, generic] = ["sha1-shani-avx512", "sha1-generic"].map(|name| {
        let mut digests = [[0; 20]; 16];
        let hasher = Sha1ForLegacyProtocols::with_driver(name)?;
        hasher
            .finish_batch(&messages, &mut digests)
            .map(|()| digests)
    });
    assert!(wide? == generic?, "SHA-1 is wrong in its widest lanes");
    Ok(())
}

pub fn cmac(key: &AesCmac) {
    each_length(key.driver(), "verify", &|meter, data, _| {
        meter.measure(|| key.verify_message(data, BAD_TAG));
    });
    batches::each_length(key.driver(), "batch in lanes", &|meter, frames| {
        let texts = frames.map(|(text, _)| &*text);
        let mut tags = texts.map(|_| [0; 16]);
        meter.measure(|| key.authenticate_batch(&texts, &mut tags));
    });
}
