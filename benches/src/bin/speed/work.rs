//! The kinds of work that are timed, and who can do each.

use std::hint::black_box;

use kcrypt::algorithms::{self, AeadAlgorithm, CipherAlgorithm};
use kcrypt_bench::data::{self, AAD, IV, NONCE, Text};

use crate::Setting;
use crate::comparison::{Candidate, Comparison};
use crate::peers::aead::{Aead, Nonce, RustCrypto, Tag};
use crate::peers::cipher::{self, Cipher, Direction};
use crate::peers::{AWS_LC, CRC32C, GRAVIOLA, IPSEC_MB, KCRYPT, OPENSSL, RING, evp, rustcrypto};
use crate::traffic::{Lengths, MANY_KEYS, MIXED_PACKETS, shuffled};

const SECTORS: usize = 64;
/// Mixed packets take turns in these buffers, as in a receive ring.
const MIXED_FRAMES: usize = 8;
const FRAME: usize = 1536;

#[derive(Clone, Copy)]
pub enum Work {
    Aead(AeadKind, Job),
    Xts(Direction),
    XtsSectors,
    Ctr,
    Cbc(Direction),
    Crc32c,
}

#[derive(Clone, Copy)]
pub enum AeadKind {
    Gcm128,
    Gcm256,
    GcmSiv256,
    ChaChaPoly,
}

#[derive(Clone, Copy)]
pub enum Job {
    Seal,
    Open,
    Imix,
    ManyKeys,
    Rekey,
    NewAndDrop,
}

impl Work {
    pub fn label(self) -> String {
        let verb = |direction| match direction {
            Direction::Encrypt => "encrypt",
            Direction::Decrypt => "decrypt",
        };
        match self {
            Self::Aead(kind, job) => format!("{} {}", kind.name().to_string_lossy(), job.label()),
            Self::Xts(direction) => format!("AES-256-XTS {}", verb(direction)),
            Self::XtsSectors => format!("AES-256-XTS {SECTORS} sectors, each"),
            Self::Ctr => "AES-256-CTR".into(),
            Self::Cbc(direction) => format!("AES-256-CBC {}", verb(direction)),
            Self::Crc32c => "CRC32C".into(),
        }
    }

    /// This work on items of `len` bytes, unless kcrypt has no driver for it in the chosen tier.
    pub fn comparison(self, len: usize, setting: &Setting) -> Option<Comparison> {
        let (text_len, items) = match self {
            Self::Aead(_, Job::Imix) => (MIXED_FRAMES * FRAME, MIXED_PACKETS),
            Self::Aead(_, Job::ManyKeys) => (len, MANY_KEYS),
            Self::XtsSectors => (SECTORS * len, SECTORS),
            _ => (len, 1),
        };
        let mut candidates = match self {
            Self::Aead(kind, job) => Message { kind, job, len }.candidates(setting),
            Self::Xts(direction) => xts(direction, setting),
            Self::XtsSectors => xts_sectors(len, setting),
            Self::Ctr => ctr(setting),
            Self::Cbc(direction) => cbc(direction, setting),
            Self::Crc32c => crc32c(setting),
        }?;
        candidates.retain(|candidate| setting.admits(candidate.name));
        let label = format!("{} at {len} bytes", self.label());
        Some(Comparison {
            items,
            ..Comparison::new(label, candidates, text_len)
        })
    }

    /// kcrypt's way of doing it, likewise.
    pub fn kcrypt(self, len: usize, setting: &Setting) -> Option<Candidate> {
        Some(self.comparison(len, setting)?.candidates.swap_remove(0))
    }
}

impl AeadKind {
    /// Also OpenSSL's name for it.
    fn name(self) -> &'static std::ffi::CStr {
        match self {
            Self::Gcm128 => c"AES-128-GCM",
            Self::Gcm256 => c"AES-256-GCM",
            Self::GcmSiv256 => c"AES-256-GCM-SIV",
            Self::ChaChaPoly => c"ChaCha20-Poly1305",
        }
    }

    fn key_len(self) -> usize {
        if matches!(self, Self::Gcm128) { 16 } else { 32 }
    }
}

impl Job {
    fn label(self) -> &'static str {
        match self {
            Self::Seal => "seal",
            Self::Open => "open",
            Self::Imix => "IMIX",
            Self::ManyKeys => "10,000 keys",
            Self::Rekey => "key set-up in place",
            Self::NewAndDrop => "key set-up and drop",
        }
    }
}

#[derive(Clone, Copy)]
struct Message {
    kind: AeadKind,
    job: Job,
    len: usize,
}

impl Message {
    fn candidates(self, setting: &Setting) -> Option<Vec<Candidate>> {
        use {aws_lc_rs::aead as aws, graviola::aead as graviola, ring::aead as ring};

        let ring = |algorithm| {
            self.candidate(RING, move |key| {
                ring::LessSafeKey::new(ring::UnboundKey::new(algorithm, key).unwrap())
            })
        };
        let aws_lc = |algorithm| {
            self.candidate(AWS_LC, move |key| {
                aws::LessSafeKey::new(aws::UnboundKey::new(algorithm, key).unwrap())
            })
        };
        let mut candidates = match self.kind {
            AeadKind::Gcm128 => vec![
                self.kcrypt::<algorithms::Gcm>(setting)?,
                ring(&ring::AES_128_GCM),
                aws_lc(&aws::AES_128_GCM),
                self.candidate(GRAVIOLA, graviola::AesGcm::new),
                self.candidate(rustcrypto(), RustCrypto::<aes_gcm::Aes128Gcm>::new),
            ],
            AeadKind::Gcm256 => vec![
                self.kcrypt::<algorithms::Gcm>(setting)?,
                ring(&ring::AES_256_GCM),
                aws_lc(&aws::AES_256_GCM),
                self.candidate(GRAVIOLA, graviola::AesGcm::new),
                self.candidate(rustcrypto(), RustCrypto::<aes_gcm::Aes256Gcm>::new),
            ],
            AeadKind::GcmSiv256 => vec![
                self.kcrypt::<algorithms::GcmSiv>(setting)?,
                aws_lc(&aws::AES_256_GCM_SIV),
                self.candidate(rustcrypto(), RustCrypto::<aes_gcm_siv::Aes256GcmSiv>::new),
            ],
            AeadKind::ChaChaPoly => vec![
                self.kcrypt::<algorithms::ChaChaPoly>(setting)?,
                ring(&ring::CHACHA20_POLY1305),
                aws_lc(&aws::CHACHA20_POLY1305),
                self.candidate(GRAVIOLA, |key| {
                    graviola::ChaCha20Poly1305::new(key.try_into().unwrap())
                }),
                self.candidate(
                    rustcrypto(),
                    RustCrypto::<chacha20poly1305::ChaCha20Poly1305>::new,
                ),
            ],
        };
        let openssl = setting
            .openssl
            .algorithm(self.kind.name(), self.kind.key_len());
        // Reusing OpenSSL's GCM-SIV context gives bytes that no other library agrees with.
        let openssl = openssl.filter(|_| !matches!(self.kind, AeadKind::GcmSiv256));
        candidates.extend(openssl.map(|algorithm| {
            self.candidate(OPENSSL, move |key| {
                algorithm.context(key, Direction::Encrypt)
            })
        }));
        candidates.extend(setting.ipsec_mb.and_then(|library| match self.kind {
            AeadKind::Gcm128 | AeadKind::Gcm256 => {
                Some(self.candidate(IPSEC_MB, |key| library.gcm(key)))
            }
            AeadKind::ChaChaPoly => Some(self.candidate(IPSEC_MB, |key| library.chacha_poly(key))),
            AeadKind::GcmSiv256 => None,
        }));
        Some(candidates)
    }

    fn kcrypt<A: AeadAlgorithm<Nonce = Nonce>>(self, setting: &Setting) -> Option<Candidate> {
        Some(self.candidate(KCRYPT, setting.constructor::<A>()?))
    }

    fn candidate<K: Aead>(
        self,
        name: &'static str,
        new: impl Fn(&[u8]) -> K + 'static,
    ) -> Candidate {
        let key_bytes = data::key(0, self.kind.key_len());
        let mut key = new(&key_bytes);
        let seal = |key: &mut K, text: &mut [u8]| key.seal(black_box(&NONCE), black_box(AAD), text);
        match self.job {
            Job::Seal => Candidate::new(name, move |text, _| seal(&mut key, text)),
            Job::Open => {
                // Under one nonce a text and its encryption decrypt to each other, so with both
                // tags at hand every open succeeds, in place, and nothing is copied.
                let mut text = Text::new(self.len);
                let [second, first] = [(); 2].map(|()| seal(&mut key, &mut text));
                let tags = [first, second];
                Candidate::new(name, move |text, repetition| {
                    let tag = &tags[repetition as usize % 2];
                    assert!(key.open(black_box(&NONCE), black_box(AAD), text, tag));
                    *tag
                })
            }
            Job::Imix => {
                let lengths = Lengths::Imix.of(MIXED_PACKETS);
                Candidate::new(name, move |text, _| {
                    let tags = lengths.iter().enumerate().map(|(number, &len)| {
                        seal(&mut key, &mut text[number % MIXED_FRAMES * FRAME..][..len])
                    });
                    tags.fold(Tag::default(), xor)
                })
            }
            Job::ManyKeys => {
                let keys = (0..MANY_KEYS).map(|number| new(&data::key(number, key_bytes.len())));
                let (mut keys, order) = (keys.collect::<Vec<_>>(), shuffled(0..MANY_KEYS));
                Candidate::new(name, move |text, _| {
                    let tags = order.iter().map(|&number| seal(&mut keys[number], text));
                    tags.fold(Tag::default(), xor)
                })
            }
            Job::Rekey => Candidate::new(name, move |_, _| {
                key.rekey(black_box(&key_bytes), &new);
                Tag::default()
            }),
            Job::NewAndDrop => Candidate::new(name, move |_, _| {
                black_box(&new(black_box(&key_bytes)));
                Tag::default()
            }),
        }
    }
}

#[inline]
fn xor(a: Tag, b: Tag) -> Tag {
    (u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b)).to_ne_bytes()
}

fn single(name: &'static str, mut cipher: impl Cipher) -> Candidate {
    Candidate::new(name, move |text, _| {
        cipher(black_box(&IV), text);
        Tag::default()
    })
}

fn kcrypt_cipher<A: CipherAlgorithm<Iv = [u8; 16]>>(
    key: &[u8],
    direction: Direction,
    setting: &Setting,
) -> Option<Candidate> {
    let key = setting.constructor::<A>()?(key);
    Some(match direction {
        Direction::Encrypt => single(KCRYPT, move |iv: &_, text: &mut _| {
            key.encrypt(iv, text).unwrap()
        }),
        Direction::Decrypt => single(KCRYPT, move |iv: &_, text: &mut _| {
            key.decrypt(iv, text).unwrap()
        }),
    })
}

pub fn openssl_cipher(
    name: &std::ffi::CStr,
    key: &[u8],
    direction: Direction,
    setting: &Setting,
) -> impl Cipher + use<> {
    let algorithm = setting.openssl.algorithm(name, key.len());
    algorithm
        .expect("OpenSSL has the AES modes")
        .cipher(key, direction)
}

fn xts(direction: Direction, setting: &Setting) -> Option<Vec<Candidate>> {
    let key = &data::key(0, 64);
    Some(vec![
        kcrypt_cipher::<algorithms::Xts>(key, direction, setting)?,
        single(AWS_LC, evp::aws_lc_xts(key, direction)),
        single(
            OPENSSL,
            openssl_cipher(c"AES-256-XTS", key, direction, setting),
        ),
        single(rustcrypto(), cipher::xts_mode(key, direction)),
    ])
}

fn xts_sectors(len: usize, setting: &Setting) -> Option<Vec<Candidate>> {
    fn each_sector(name: &'static str, len: usize, mut cipher: impl Cipher) -> Candidate {
        Candidate::new(name, move |text, _| {
            for (number, sector) in (0u128..).zip(text.chunks_exact_mut(len)) {
                cipher(&number.to_le_bytes(), sector);
            }
            Tag::default()
        })
    }

    let (key, direction) = (&data::key(0, 64), Direction::Encrypt);
    let xts = setting.constructor::<algorithms::Xts>()?(key);
    Some(vec![
        Candidate::new(KCRYPT, move |text, _| {
            xts.encrypt_sectors(black_box(0), len, text).unwrap();
            Tag::default()
        }),
        each_sector(AWS_LC, len, evp::aws_lc_xts(key, direction)),
        each_sector(
            OPENSSL,
            len,
            openssl_cipher(c"AES-256-XTS", key, direction, setting),
        ),
        each_sector(rustcrypto(), len, cipher::xts_mode(key, direction)),
    ])
}

fn ctr(setting: &Setting) -> Option<Vec<Candidate>> {
    let (key, direction) = (&data::key(0, 32), Direction::Encrypt);
    let mut candidates = vec![
        kcrypt_cipher::<algorithms::Ctr>(key, direction, setting)?,
        single(AWS_LC, cipher::aws_lc_ctr(key)),
        single(
            OPENSSL,
            openssl_cipher(c"AES-256-CTR", key, direction, setting),
        ),
        single(rustcrypto(), cipher::rustcrypto_ctr(key)),
    ];
    candidates.extend(
        setting
            .ipsec_mb
            .map(|library| single(IPSEC_MB, library.ctr(key))),
    );
    Some(candidates)
}

fn cbc(direction: Direction, setting: &Setting) -> Option<Vec<Candidate>> {
    let key = &data::key(0, 32);
    let mut candidates = vec![
        kcrypt_cipher::<algorithms::Cbc>(key, direction, setting)?,
        match direction {
            Direction::Encrypt => single(AWS_LC, cipher::aws_lc_cbc_encrypt(key)),
            Direction::Decrypt => single(AWS_LC, cipher::aws_lc_cbc_decrypt(key)),
        },
        single(
            OPENSSL,
            openssl_cipher(c"AES-256-CBC", key, direction, setting),
        ),
        single(rustcrypto(), cipher::rustcrypto_cbc(key, direction)),
    ];
    candidates.extend(
        setting
            .ipsec_mb
            .map(|library| single(IPSEC_MB, library.cbc(key, direction))),
    );
    Some(candidates)
}

fn crc32c(setting: &Setting) -> Option<Vec<Candidate>> {
    fn checksum(name: &'static str, sum: impl Fn(&[u8]) -> u32 + 'static) -> Candidate {
        Candidate::new(name, move |text, _| u128::from(sum(text)).to_ne_bytes())
    }

    let kcrypt = if setting.tier.is_some() {
        let driver = setting.driver(kcrypt::Crc32c::drivers())?;
        let start = kcrypt::Crc32c::with_driver(driver).unwrap();
        checksum(KCRYPT, move |text| {
            let mut crc = start.continuing(0);
            crc.update(text);
            crc.value()
        })
    } else {
        checksum(KCRYPT, kcrypt::crc32c)
    };
    Some(vec![kcrypt, checksum(CRC32C, crc32c::crc32c)])
}
