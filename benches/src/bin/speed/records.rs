//! TLS 1.3 records through rustls's record protection, on each provider.

use anyhow::{Context, Result, ensure};
use kcrypt_bench::data::{self, NONCE, Text};
use kcrypt_bench::table::{Table, figure, ratio, verdict};
use rustls::CipherSuite::{self, TLS13_AES_256_GCM_SHA384, TLS13_CHACHA20_POLY1305_SHA256};
use rustls::crypto::cipher::{
    AeadKey, InboundOpaqueMessage, MessageEncrypter, OutboundOpaqueMessage, OutboundPlainMessage,
};
use rustls::crypto::{CryptoProvider, aws_lc_rs, ring};
use rustls::{ContentType, ProtocolVersion};

use crate::Setting;
use crate::comparison::{self, Candidate, Comparison};
use crate::peers::aead::Tag;
use crate::peers::{AWS_LC, KCRYPT, RING};

/// rustls lets other crates make only 32-byte keys, which rules AES-128 out.
const SUITES: [(&str, CipherSuite); 2] = [
    ("AES-256-GCM", TLS13_AES_256_GCM_SHA384),
    ("ChaCha20-Poly1305", TLS13_CHACHA20_POLY1305_SHA256),
];

pub fn run(setting: &Setting) -> Result<Table> {
    ensure!(
        setting.tier.is_none(),
        "rustls always runs on the best driver, so --tier cannot apply"
    );
    #[allow(
        deprecated,
        reason = "that concerns its key exchange, which is not used"
    )]
    let providers = [
        (KCRYPT, kcrypt_rustls::accelerate(ring::default_provider())),
        (RING, ring::default_provider()),
        (AWS_LC, aws_lc_rs::default_provider()),
    ];
    let mut comparisons = Vec::new();
    for (name, suite) in SUITES {
        for (verb, receiving) in [("send", false), ("receive", true)] {
            for len in [1400, 16384] {
                let label = format!("{name} {verb}");
                if !setting.selects(&format!("{label} {len}")) {
                    continue;
                }
                let candidates = providers
                    .iter()
                    .map(|(name, provider)| candidate(name, provider, suite, receiving, len));
                let candidates = candidates.collect::<Result<_>>()?;
                comparisons.push(Comparison::new(label, candidates, len));
            }
        }
    }
    let times = comparison::run_all(&mut comparisons, setting.rounds)?;

    let mut table = Table::new([
        "Records, GB/s",
        "Bytes",
        KCRYPT,
        RING,
        AWS_LC,
        "Over fastest",
        "Verdict",
    ]);
    for (comparison, times) in comparisons.into_iter().zip(times) {
        let lead = times.lead_over(&[RING, AWS_LC]).context("no peer ran")?;
        let speeds = [KCRYPT, RING, AWS_LC]
            .into_iter()
            .filter_map(|name| times.of(name));
        let mut cells = vec![comparison.label, comparison.text_len.to_string()];
        cells.extend(speeds.map(|time| figure(comparison.text_len as f64 / time)));
        cells.extend([ratio(lead), verdict(lead >= crate::targets::LEAD)]);
        table.row(cells);
    }
    Ok(table)
}

fn candidate(
    name: &'static str,
    provider: &CryptoProvider,
    suite: CipherSuite,
    receiving: bool,
    len: usize,
) -> Result<Candidate> {
    let suite = provider
        .cipher_suites
        .iter()
        .find(|one| one.suite() == suite);
    let aead = suite
        .and_then(|suite| suite.tls13())
        .context("a provider lacks a suite")?
        .aead_alg;
    let key: [u8; 32] = data::key(0, 32)[..].try_into()?;
    let mut encrypter = aead.encrypter(AeadKey::from(key), NONCE.into());
    if !receiving {
        // aws-lc refuses sequence numbers that do not rise from zero.
        let mut numbers = 0..;
        return Ok(Candidate::new(name, move |text, _| {
            let sequence = numbers.next().unwrap();
            last_block(seal(&mut *encrypter, text, sequence).payload.as_ref())
        }));
    }
    let mut decrypter = aead.decrypter(AeadKey::from(key), NONCE.into());
    let record = seal(&mut *encrypter, &Text::new(len), 0);
    let mut buffer = Text::new(record.payload.as_ref().len());
    Ok(Candidate::new(name, move |_, _| {
        // The copy stands for the read from a socket.
        buffer.copy_from_slice(record.payload.as_ref());
        let message = InboundOpaqueMessage::new(record.typ, record.version, &mut buffer);
        last_block(decrypter.decrypt(message, 0).unwrap().payload)
    }))
}

#[inline]
fn seal(encrypter: &mut dyn MessageEncrypter, text: &[u8], sequence: u64) -> OutboundOpaqueMessage {
    let message = OutboundPlainMessage {
        typ: ContentType::ApplicationData,
        version: ProtocolVersion::TLSv1_2,
        payload: text.into(),
    };
    encrypter.encrypt(message, sequence).unwrap()
}

#[inline]
fn last_block(bytes: &[u8]) -> Tag {
    *bytes.last_chunk().unwrap()
}
