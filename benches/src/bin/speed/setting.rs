//! The options, and what they mean for each library.

use std::path::PathBuf;

use anyhow::Result;
use kcrypt::algorithms::Algorithm;
use kcrypt::{Driver, Key};

use crate::peers::evp::OpenSsl;
use crate::peers::ipsec_mb::{Architecture, IpsecMb};
use crate::peers::{AWS_LC, CRC32C, IPSEC_MB, KCRYPT, OPENSSL, RING};
use crate::tier::{self, Tier};

#[derive(clap::Args)]
pub struct Options {
    /// Time only the rows that have all these words, such as `gcm seal 1420`; a comma means "or"
    pub words: Vec<String>,
    /// Force kcrypt's drivers of this tier, such as `aesni` or `vaes-avx2`, and hold the peers to
    /// its instructions
    #[arg(long, value_parser = Tier::named)]
    pub tier: Option<&'static Tier>,
    /// A tier holds the peers by itself
    #[arg(long, hide = true)]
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
    pub tier: Option<&'static Tier>,
    pub rounds: usize,
    pub openssl: &'static OpenSsl,
    /// It exists only for x86-64 Linux.
    pub ipsec_mb: Option<&'static IpsecMb>,
    /// A second manager, for a tier that has the SHA instructions.
    pub ipsec_mb_sse: Option<&'static IpsecMb>,
}

impl<'a> Setting<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let architecture = options
            .tier
            .map_or(Architecture::BEST, |tier| tier.ipsec_mb);
        let has_ipsec_mb = cfg!(all(target_arch = "x86_64", target_os = "linux"));
        Ok(Self {
            words: &options.words,
            tier: options.tier,
            rounds: options.rounds.into(),
            openssl: OpenSsl::load(options.openssl.as_deref())?,
            ipsec_mb: has_ipsec_mb
                .then(|| IpsecMb::load(architecture))
                .transpose()?,
            ipsec_mb_sse: (has_ipsec_mb && architecture.extensions)
                .then(|| IpsecMb::load(Architecture::SSE))
                .transpose()?,
        })
    }

    /// The forced tier, or else this CPU's own.
    pub fn tier_in_use(&self) -> &'static Tier {
        self.tier.unwrap_or_else(Tier::of_this_cpu)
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

    /// Whether `library` keeps to the instructions of the tier.
    pub fn admits(&self, library: &str) -> bool {
        self.tier.is_none_or(|tier| {
            tier.hidden.is_none()
                || tier.is_chosen() == Some(true)
                || [KCRYPT, IPSEC_MB, AWS_LC, OPENSSL, CRC32C].contains(&library)
                || library == RING && tier.suits_ring
        })
    }

    /// The same for SHA, where ring and RustCrypto take whatever the CPU has.
    pub fn admits_to_sha(&self, library: &str) -> bool {
        self.tier
            .is_none_or(|tier| tier.ipsec_mb.extensions || tier.is_chosen() == Some(true))
            || [KCRYPT, IPSEC_MB, AWS_LC, OPENSSL].contains(&library)
    }

    /// Which of them is fastest at a hash depends on the number of messages.
    pub fn ipsec_mb_managers(&self) -> impl Iterator<Item = &'static IpsecMb> + use<> {
        self.ipsec_mb.into_iter().chain(self.ipsec_mb_sse)
    }

    /// The one of a hash's `drivers` that goes with the chosen tier.
    pub fn hash_driver(&self, drivers: &'static [Driver]) -> Option<&'static str> {
        match self.tier {
            Some(tier) => tier.hash_driver(drivers),
            None => tier::best(drivers, None),
        }
    }

    /// Whether that driver of SHA-256 runs on x86's SHA instructions.
    pub fn uses_sha_ni(&self) -> bool {
        let driver = self.hash_driver(kcrypt::Sha256::drivers());
        driver.is_some_and(|name| name.contains("shani"))
    }

    /// The best of `drivers` that runs here and is in the chosen tier.
    pub fn driver(&self, drivers: &'static [Driver]) -> Option<&'static str> {
        tier::best(drivers, self.tier)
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
