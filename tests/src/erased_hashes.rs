//! Each hash function's calls behind one interface, so that a test is compiled once for all.

#![expect(
    missing_docs,
    clippy::missing_errors_doc,
    reason = "each item stands for the call that it is named after"
)]

use std::fmt::Debug;

use kcrypt::algorithms::HashFunction;
use kcrypt::{Driver, Error, Hasher, Hkdf, Hmac, HmacHasher, Pbkdf2, Section};

use crate::reference::HashReference;

/// A section that the caller holds, for a call's `within` form.
pub type Held<'a> = Option<&'a Section<'a>>;
pub type Digests = Result<Vec<Vec<u8>>, Error>;

/// What a [`Hasher`] and an [`Hmac`] both do: hash messages after whatever they hold.
pub trait Start: Debug {
    fn driver(&self) -> &'static Driver;
    fn finish_with(&self, held: Held<'_>, last: &[u8]) -> Vec<u8>;
    /// Into room for so many digests.
    fn finish_batch(&self, held: Held<'_>, messages: &[&[u8]], room: usize) -> Digests;
    /// `verify` for a whole tag, and otherwise `verify_truncated`.
    fn verify(&self, held: Held<'_>, last: &[u8], tag: &[u8]) -> Result<(), Error>;
    /// `clone` or `begin`.
    fn begin(&self) -> Box<dyn Running>;
}

pub trait Running: Start {
    fn update(&mut self, held: Held<'_>, data: &[u8]);
    fn finish(&self) -> Vec<u8>;
}

/// Calls a method directly, or within the held section.
macro_rules! call {
    ($target:expr, $held:expr, $method:ident $arguments:tt) => {
        match $held {
            Some(section) => $target.within(section).$method $arguments,
            None => $target.$method $arguments,
        }
    };
}

/// An error must leave the digests as they were.
fn batch<const N: usize>(
    room: usize,
    run: impl FnOnce(&mut [[u8; N]]) -> Result<(), Error>,
) -> Digests {
    let mut digests = vec![[0x3c; N]; room];
    run(&mut digests).inspect_err(|_| assert!(digests.iter().all(|it| *it == [0x3c; N])))?;
    Ok(digests.into_iter().map(Vec::from).collect())
}

macro_rules! running {
    ($hasher:ident) => {
        impl<H: HashFunction<Digest = [u8; N]>, const N: usize> Start for $hasher<H> {
            fn driver(&self) -> &'static Driver {
                self.driver()
            }

            fn finish_with(&self, held: Held<'_>, last: &[u8]) -> Vec<u8> {
                call!(self.clone(), held, finish_with(last)).into()
            }

            fn finish_batch(&self, held: Held<'_>, messages: &[&[u8]], room: usize) -> Digests {
                batch(room, |digests| {
                    call!(self.clone(), held, finish_batch(messages, digests))
                })
            }

            fn verify(&self, held: Held<'_>, last: &[u8], tag: &[u8]) -> Result<(), Error> {
                let mut hasher = self.clone();
                Running::update(&mut hasher, held, last);
                match tag.try_into() {
                    Ok(whole) => call!(hasher, held, verify(whole)),
                    Err(_) => call!(hasher, held, verify_truncated(tag)),
                }
            }

            fn begin(&self) -> Box<dyn Running> {
                Box::new(self.clone())
            }
        }

        impl<H: HashFunction<Digest = [u8; N]>, const N: usize> Running for $hasher<H> {
            fn update(&mut self, held: Held<'_>, data: &[u8]) {
                call!(self, held, update(data));
            }

            fn finish(&self) -> Vec<u8> {
                self.finish().into()
            }
        }
    };
}

running!(Hasher);
running!(HmacHasher);

impl<H: HashFunction<Digest = [u8; N]>, const N: usize> Start for Hmac<H> {
    fn driver(&self) -> &'static Driver {
        self.driver()
    }

    fn finish_with(&self, held: Held<'_>, data: &[u8]) -> Vec<u8> {
        call!(self, held, authenticate(data)).into()
    }

    fn finish_batch(&self, held: Held<'_>, messages: &[&[u8]], room: usize) -> Digests {
        batch(room, |tags| {
            call!(self, held, authenticate_batch(messages, tags))
        })
    }

    fn verify(&self, held: Held<'_>, data: &[u8], tag: &[u8]) -> Result<(), Error> {
        match tag.try_into() {
            Ok(whole) => call!(self, held, verify(data, whole)),
            Err(_) => call!(self, held, verify_truncated(data, tag)),
        }
    }

    fn begin(&self) -> Box<dyn Running> {
        Box::new(self.begin())
    }
}

/// The bytes that a derivation wrote over some that were all `0x3c`, and its result.
pub type Derived = (Vec<u8>, Result<(), Error>);

/// A hash function and all that is built on it. A `&str` is a driver's name.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::type_complexity)]
pub struct Hash {
    pub block_len: usize,
    pub digest_len: usize,
    pub drivers: &'static [Driver],
    pub hmac_drivers: &'static [Driver],
    pub digest: fn(&[u8]) -> Vec<u8>,
    pub hasher: fn(&str) -> Box<dyn Start>,
    pub hmac: fn(&str, &[u8]) -> Box<dyn Start>,
    pub hkdf: fn(&str, &[u8], &[u8], &[&[u8]], usize) -> Derived,
    pub pbkdf2: fn(&str, &[u8], &[u8], u32, usize) -> Derived,
    pub expected: fn(&[u8]) -> Vec<u8>,
    pub expected_hmac: fn(&[u8], &[u8]) -> Vec<u8>,
    pub expected_hkdf: fn(&[u8], &[u8], &[u8], usize) -> Vec<u8>,
    pub expected_pbkdf2: fn(&[u8], &[u8], u32, usize) -> Vec<u8>,
}

fn derived(len: usize, derive: impl FnOnce(&mut [u8]) -> Result<(), Error>) -> Derived {
    let mut output = vec![0x3c; len];
    let result = derive(&mut output);
    (output, result)
}

impl Hash {
    #[must_use]
    pub fn of<H: HashReference<Digest = [u8; N]>, const N: usize>() -> Self {
        Self {
            block_len: H::BLOCK_LEN,
            digest_len: H::DIGEST_LEN,
            drivers: Hasher::<H>::drivers(),
            hmac_drivers: Hmac::<H>::drivers(),
            digest: |data| Hasher::<H>::digest(data).into(),
            hasher: |name| Box::new(Hasher::<H>::with_driver(name).unwrap()),
            hmac: |name, key| Box::new(Hmac::<H>::with_driver(name, key).unwrap()),
            hkdf: |name, salt, secret, info, len| {
                let hkdf = Hkdf::<H>::with_driver(name, salt, secret).unwrap();
                derived(len, |output| hkdf.expand_parts(info, output))
            },
            pbkdf2: |name, password, salt, iterations, len| {
                let password = Pbkdf2::<H>::with_driver(name, password).unwrap();
                derived(len, |output| password.derive(salt, iterations, output))
            },
            expected: H::expected,
            expected_hmac: H::hmac,
            expected_hkdf: H::hkdf,
            expected_pbkdf2: H::pbkdf2,
        }
    }

    /// The names of HMAC's drivers that run on this CPU.
    pub fn hmac_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let available = self.hmac_drivers.iter().filter(|it| it.is_available());
        available.map(Driver::name)
    }

    /// A new hash on every driver that runs on this CPU, or with a key an HMAC.
    #[must_use]
    pub fn on_every_driver(&self, key: Option<&[u8]>) -> Vec<Box<dyn Start>> {
        let drivers = key.map_or(self.drivers, |_| self.hmac_drivers);
        let starts = drivers.iter().filter(|it| it.is_available()).map(|driver| {
            let start = match key {
                Some(key) => (self.hmac)(driver.name(), key),
                None => (self.hasher)(driver.name()),
            };
            assert_eq!(start.driver(), driver);
            start
        });
        let starts: Vec<_> = starts.collect();
        assert!(!starts.is_empty(), "no driver runs here");
        starts
    }

    /// What those must give.
    #[must_use]
    pub fn expected_under(&self, key: Option<&[u8]>, data: &[u8]) -> Vec<u8> {
        key.map_or_else(
            || (self.expected)(data),
            |key| (self.expected_hmac)(key, data),
        )
    }
}
