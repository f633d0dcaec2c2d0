//! ACVP JSON: a prompt and its expected results, bare or wrapped as a server sends them.

mod groups;
mod halves;
mod test_types;

use groups::Test;
use halves::Identity;
pub use halves::{Prompt, Results};

use super::json::{Document, Object};
use super::record::{Algorithm, Layout, Record};
use super::text::excerpt;
use super::{Content, Malformed, Part};

const ALGORITHMS: &[(&str, Algorithm<'_>)] = &[
    ("AES-ECB", Algorithm("ecb(aes)", Layout::BlockCipher)),
    ("AES-CBC", Algorithm("cbc(aes)", Layout::Cipher)),
    ("AES-CBC-CS3", Algorithm("cts(cbc(aes))", Layout::Cipher)),
    ("AES-CTR", Algorithm("ctr(aes)", Layout::Cipher)),
    ("AES-XTS", Algorithm("xts(aes)", Layout::Cipher)),
    ("AES-GCM", Algorithm("gcm(aes)", Layout::Aead)),
    ("AES-GMAC", Algorithm("gcm(aes)", Layout::Mac)),
    (
        "AES-CCM",
        Algorithm("ccm(aes)", Layout::AeadWithAppendedTag),
    ),
    (
        "AES-GCM-SIV",
        Algorithm("gcm-siv(aes)", Layout::AeadWithAppendedTag),
    ),
    ("HMAC-SHA-1", Algorithm("hmac(sha1)", Layout::Hmac)),
    ("HMAC-SHA2-224", Algorithm("hmac(sha224)", Layout::Hmac)),
    ("HMAC-SHA2-256", Algorithm("hmac(sha256)", Layout::Hmac)),
    ("HMAC-SHA2-384", Algorithm("hmac(sha384)", Layout::Hmac)),
    ("HMAC-SHA2-512", Algorithm("hmac(sha512)", Layout::Hmac)),
    (
        "HMAC-SHA2-512/256",
        Algorithm("hmac(sha512-256)", Layout::Hmac),
    ),
    ("ctrDRBG", Algorithm("ctr-drbg(aes)", Layout::Drbg)),
    // Each group names its own hash.
    ("HKDF", Algorithm("", Layout::Hkdf)),
    ("PBKDF", Algorithm("", Layout::Pbkdf2)),
];

pub fn recognises(text: &str) -> bool {
    ["\"vsId\"", "\"acvVersion\"", "\"testGroups\""]
        .iter()
        .any(|mark| text.contains(mark))
}

pub fn parse(text: &str) -> Result<Vec<Part>, Malformed> {
    let document = Document::new(text);
    let root = document.root()?;
    let objects = if root.is_array() {
        root.objects()?
    } else {
        vec![root.object()?]
    };
    let sets = objects
        .iter()
        .filter(|object| object.find("testGroups").is_some());
    let parts = Vec::from_iter(sets.enumerate().map(|(index, set)| Part {
        line: if index == 0 { 1 } else { set.line },
        content: parse_set(set).unwrap_or_else(Content::Malformed),
    }));
    Ok(match parts.is_empty() {
        true => Content::Other("an ACVP file with no test groups".into()).into_only_part(),
        false => parts,
    })
}

fn parse_set(set: &Object<'_>) -> Result<Content, Malformed> {
    let top = set.over(&Record::default())?;
    let (identity, tests) = (Identity::of(&top), groups::read(set));
    let has_questions = tests
        .as_ref()
        .is_ok_and(|tests| tests.values().any(Test::is_question));
    Ok(match algorithm(&top) {
        Some(Ok(algorithm)) if has_questions => {
            Content::Prompt(Prompt::new(identity, Ok(algorithm), tests?))
        }
        Some(Ok(_)) => Content::Results(Results::new(identity, Ok(tests?))),
        // It is kept so that results which name no algorithm can be told for what they are.
        Some(Err(unsupported)) if groups::have_a_test_type(set) => Content::Prompt(Prompt::new(
            identity,
            Err(unsupported),
            tests.unwrap_or_default(),
        )),
        Some(Err(unsupported)) => Content::Other(unsupported),
        None if has_questions && groups::have_a_test_type(set) => {
            return Err(Malformed::at(set.line, "the vector set names no algorithm"));
        }
        None => Content::Results(Results::new(identity, tests)),
    })
}

/// The algorithm if the set names one, or else what to call a set that kcrypt cannot run.
fn algorithm(set: &Record) -> Option<Result<Algorithm<'static>, String>> {
    // A mode, such as CCM's `ECMA`, makes it another algorithm.
    let name = match (set.stated("algorithm")?, set.stated("mode")) {
        (name, Some(mode)) => format!("{name} {mode}"),
        (name, None) => name.to_owned(),
    };
    let known = ALGORITHMS
        .iter()
        .find(|(known, _)| *known == name.trim_start_matches("ACVP-"));
    let unsupported = || {
        format!(
            "ACVP vectors for {}, which kcrypt does not have",
            excerpt(&name)
        )
    };
    Some(
        known
            .map(|&(_, algorithm)| algorithm)
            .ok_or_else(unsupported),
    )
}
