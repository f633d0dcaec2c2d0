//! Prints the checksums that the example kernel's sweep must report, as the independent
//! implementations compute them. `cargo xtask cpus` compares the two.

#[path = "../../examples/kernel/src/scenarios/survey/cases.rs"]
mod cases;
#[path = "../../examples/kernel/src/pattern.rs"]
mod pattern;

use kcrypt::algorithms as a;
use kcrypt_tests::reference::{self, AeadReference, CipherReference};

struct Case<'a> {
    key: &'a [u8],
    iv: &'a [u8],
    aad: &'a [u8],
    text: &'a [u8],
}

/// The ciphertext, which a hash has none of, and the tag or digest.
type Output = (Vec<u8>, Vec<u8>);
type Reference = fn(Case) -> Output;

const AES: &[usize] = &[16, 24, 32];
const SALTED_AES: &[usize] = &[20, 28, 36];

/// Each algorithm's name, key lengths and IV length, in Linux's conventions.
#[rustfmt::skip]
const ALGORITHMS: &[(&str, &[usize], usize, Reference)] = &[
    ("gcm(aes)", AES, 12, aead::<a::Gcm>),
    ("rfc4106(gcm(aes))", SALTED_AES, 8, esp::<a::Esp<a::Gcm>>),
    ("rfc4543(gcm(aes))", SALTED_AES, 8, esp_gmac),
    ("gcm-siv(aes)", &[16, 32], 12, aead::<a::GcmSiv>),
    ("ccm(aes)", AES, 16, |case| aead::<a::Ccm>(Case { iv: &case.iv[1..13], ..case })),
    ("xts(aes)", &[32, 48, 64], 16, cipher::<a::Xts>),
    ("hctr2(aes)", AES, 32, cipher::<a::Hctr2>),
    ("ctr(aes)", AES, 16, cipher::<a::Ctr>),
    ("ctr-le(aes)", AES, 16, cipher::<a::CtrLe>),
    ("xctr(aes)", AES, 16, cipher::<a::Xctr>),
    ("cbc(aes)", AES, 16, cipher::<a::Cbc>),
    ("cts(cbc(aes))", AES, 16, cipher::<a::CbcCts>),
    ("ecb(aes)", AES, 0, cipher::<a::Ecb>),
    ("polyval", &[16], 0, polyval),
    ("chacha20", &[32], 16, cipher::<a::ChaCha>),
    ("rfc7539(chacha20,poly1305)", &[32], 12, aead::<a::ChaChaPoly>),
    ("rfc7539esp(chacha20,poly1305)", &[36], 8, esp::<a::Esp<a::ChaChaPoly>>),
    ("xchacha20poly1305", &[32], 24, aead::<a::XChaChaPoly>),
    ("crc32c", &[0, 4], 0, crc32c),
];

fn cipher<A: CipherReference>(case: Case) -> Output {
    (A::expected(case.key, case.iv, case.text), Vec::new())
}

fn aead<A: AeadReference>(case: Case) -> Output {
    let (ciphertext, tag) = A::expected(case.key, case.iv, case.aad, case.text);
    (ciphertext, tag.into())
}

/// The AAD ends in a copy of the IV, which is not authenticated.
fn esp<A: AeadReference>(case: Case) -> Output {
    let aad = &case.aad[..case.aad.len() - 8];
    aead::<A>(Case { aad, ..case })
}

fn esp_gmac(case: Case) -> Output {
    let all = [case.aad, case.text].concat();
    let (_, tag) = a::Esp::<a::Gcm>::expected(case.key, case.iv, &all, &[]);
    (case.text.into(), tag.into())
}

fn polyval(case: Case) -> Output {
    let key = case.key.try_into().unwrap();
    (Vec::new(), reference::polyval(key, &[case.text]).into())
}

fn crc32c(case: Case) -> Output {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
    let seed = case.key.try_into().map_or(!0, u32::from_le_bytes);
    let mut digest = CRC.digest_with_initial(seed.reverse_bits());
    digest.update(case.text);
    (Vec::new(), digest.finalize().to_le_bytes().into())
}

fn main() {
    let short = std::env::args().any(|argument| argument == "--short");
    let source = &pattern::bytes::<{ cases::SOURCE_LEN }>(3);
    for &(algorithm, key_lens, iv_len, reference) in ALGORITHMS {
        for &key_len in key_lens {
            for band in cases::bands() {
                let start = *band.start();
                let lengths = band.filter(|&len| cases::includes(algorithm, len, short));
                let sum = lengths.fold(0, |sum, len| {
                    let (ciphertext, mut tag) = reference(Case {
                        key: &cases::key(algorithm, key_len)[..key_len],
                        iv: &cases::iv(algorithm, len)[..iv_len],
                        aad: cases::aad(algorithm, source, len),
                        text: cases::text(source, len),
                    });
                    tag.resize(size_of::<cases::Tag>(), 0);
                    pattern::checksum(pattern::checksum(sum, &ciphertext), &tag)
                });
                println!("{algorithm}.{key_len}.{start}={sum}");
            }
        }
    }
    println!("end");
}
