//! The options, and what they mean for each library.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use kcrypt::algorithms::Algorithm;
use kcrypt::{Driver, Key};

use crate::peers::evp::OpenSsl;
use crate::peers::{AWS_LC, KCRYPT, OPENSSL};

/// OpenSSL and aws-lc both read this variable as they load. The value hides AVX-512, VAES and
/// VPCLMULQDQ from them.
pub const AESNI_ONLY: (&str, &str) = ("OPENSSL_ia32cap", "~0x0:~0x600c0230000");

#[derive(clap::Args)]
pub struct Options {
    /// Time only the rows that have all these words, such as `gcm seal 1420`; a comma means "or"
    pub words: Vec<String>,
    /// Force kcrypt's drivers whose names end in this, such as `aesni` or `vaes-avx2`
    #[arg(long)]
    pub tier: Option<String>,
    /// Hold aws-lc and OpenSSL to AES-NI and AVX2, and leave out the peers that cannot be held
    #[arg(long)]
    pub aesni_peers: bool,
    /// How often each library is timed in a row of a table
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..))]
    pub rounds: u16,
    /// The libcrypto to load, in place of the system's
    #[arg(long, value_name = "FILE")]
    pub openssl: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub words: &'a [String],
    pub tier: Option<&'a str>,
    pub aesni_peers: bool,
    pub rounds: usize,
    pub openssl: &'static OpenSsl,
}

impl<'a> Setting<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        Ok(Self {
            words: &options.words,
            tier: options.tier.as_deref(),
            aesni_peers: env::var(AESNI_ONLY.0).is_ok_and(|value| value == AESNI_ONLY.1),
            rounds: options.rounds.into(),
            openssl: OpenSsl::load(options.openssl.as_deref())?,
        })
    }

    /// Whether `label` has every word of the filter. A number must be a whole word.
    pub fn selects(&self, label: &str) -> bool {
        let label = label.to_lowercase();
        let has = |word: &str| match word.parse::<u32>() {
            Ok(_) => label.split(' ').any(|other| other == word),
            Err(_) => label.contains(&word.to_lowercase()),
        };
        self.words.iter().all(|choices| choices.split(',').any(has))
    }

    pub fn admits(&self, library: &str) -> bool {
        !self.aesni_peers || [KCRYPT, AWS_LC, OPENSSL].contains(&library)
    }

    /// The best of `drivers` that runs here and is in the chosen tier.
    pub fn driver(&self, drivers: &'static [Driver]) -> Option<&'static str> {
        let in_tier = |driver: &Driver| self.tier.is_none_or(|tier| driver.name().ends_with(tier));
        let usable = drivers
            .iter()
            .filter(|driver| driver.is_available() && in_tier(driver));
        usable
            .max_by_key(|driver| driver.priority())
            .map(Driver::name)
    }

    /// Sets kcrypt's keys up as a user would, or else in the chosen tier if `A` has it.
    pub fn constructor<A: Algorithm>(&self) -> Option<impl Fn(&[u8]) -> Key<A> + Copy + use<A>> {
        let driver = self.driver(Key::<A>::drivers())?;
        let forced = self.tier.is_some();
        Some(move |key: &[u8]| match forced {
            true => Key::with_driver(driver, key).unwrap(),
            false => Key::new(key).unwrap(),
        })
    }
}
