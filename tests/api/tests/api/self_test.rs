//! The self-test passes every built-in driver, and fails one with any single fault.

use std::mem::MaybeUninit;

use kcrypt::registry::{Aead, Descriptor, DriverKey, Handle, Hash, Kind, Registry, Skcipher};
use kcrypt::{Buffers, Driver, Error};

#[test]
fn every_driver_that_runs_here_passes() {
    let registry = Registry::builtin();
    for entry in registry.iter().filter(|it| it.driver().is_available()) {
        assert_eq!(entry.self_test(), Ok(()), "{entry:?}");
    }
}

/// A real driver's key with the fault that its own driver is named after.
struct Faulty<T: ?Sized + 'static> {
    real: Handle<'static, T>,
    fault: &'static str,
}

macro_rules! faulty {
    ($($kind:ident $set_up:ident),+) => {$(
        impl DriverKey for Faulty<dyn $kind> {
            fn init<'s>(
                slot: &'s mut MaybeUninit<Self>,
                entry: &'static Descriptor,
                key: &[u8],
            ) -> Result<&'s mut Self, Error> {
                let (mut key, fault) = (key.to_vec(), entry.driver().name());
                key[0] ^= u8::from(fault == "uses another key");
                let real = entry.child().unwrap().$set_up(&key)?;
                Ok(slot.write(Self { real, fault }))
            }
        }
    )+};
}

faulty!(Skcipher skcipher, Aead aead, Hash hash);

impl<T: ?Sized> Faulty<T> {
    fn after_decrypting(&self, mut text: Buffers<'_>) {
        text.rewrite(|piece| piece[0] ^= u8::from(self.fault == "decrypts wrongly"));
    }
}

impl Skcipher for Faulty<dyn Skcipher> {
    fn encrypt(&self, iv: &mut [u8], text: Buffers<'_>) -> Result<(), Error> {
        self.real.encrypt(iv, text)
    }

    fn decrypt(&self, iv: &mut [u8], mut text: Buffers<'_>) -> Result<(), Error> {
        self.real
            .decrypt(iv, text.reborrow())
            .map(|()| self.after_decrypting(text))
    }
}

impl Aead for Faulty<dyn Aead> {
    fn seal(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        text: Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        self.real.seal(iv, aad, text, tag)
    }

    fn open(
        &self,
        iv: &[u8],
        aad: &[&[u8]],
        mut text: Buffers<'_>,
        tag: &[u8],
    ) -> Result<(), Error> {
        match (self.real.open(iv, aad, text.reborrow(), tag), self.fault) {
            (Err(Error::BadTag), "takes a forgery") => Ok(()),
            (Ok(()), "refuses the right tag") => Err(Error::BadTag),
            (result, _) => result.map(|()| self.after_decrypting(text)),
        }
    }
}

impl Hash for Faulty<dyn Hash> {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        self.real.digest(data, digest)
    }
}

#[test]
fn each_fault_is_enough_to_fail() {
    let faults = [
        "none",
        "uses another key",
        "decrypts wrongly",
        "takes a forgery",
        "refuses the right tag",
    ];
    for (kind, algorithm, faults) in [
        (Kind::Hash, "polyval", &faults[..2]),
        (Kind::Skcipher, "cbc(aes)", &faults[..3]),
        (Kind::Aead, "gcm(aes)", &faults[..]),
    ] {
        let real = Registry::builtin().find(kind, algorithm).unwrap();
        for &fault in faults {
            let describe = match kind {
                Kind::Skcipher => Descriptor::of_skcipher::<Faulty<dyn Skcipher>>,
                Kind::Aead => Descriptor::of_aead::<Faulty<dyn Aead>>,
                _ => Descriptor::of_hash::<Faulty<dyn Hash>>,
            };
            let entry = describe(Driver::new(algorithm, fault, 1), real.sizes()).wrapping(real);
            let expected = if fault == "none" {
                Ok(())
            } else {
                Err(Error::SelfTestFailed(fault))
            };
            assert_eq!(
                Box::leak(Box::new(entry)).self_test(),
                expected,
                "{algorithm}"
            );
        }
    }
}
