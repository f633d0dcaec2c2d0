//! A case's named values, and how they make a [`Case`]. Each format has its own names for them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::text::excerpt;
use super::{Case, Chain, Check, Malformed, Message};

const KEY: &[&str] = &["key", "key_hex"];
const IV: &[&str] = &["iv", "nonce", "i", "tweakvalue", "nonce_hex", "tweak_hex"];
const SECTOR: &[&str] = &["dataunitseqnumber", "sequencenumber"];
const AAD: &[&str] = &["aad", "adata"];
const PLAINTEXT: &[&str] = &[
    "pt",
    "plaintext",
    "payload",
    "plaintext_hex",
    "message_hex",
    "msg",
    "p",
];
const CIPHERTEXT: &[&str] = &["ct", "ciphertext", "ciphertext_hex", "c"];
const TAG: &[&str] = &["tag", "hash_hex", "md", "mac"];
const VERDICT: &[&str] = &["result", "testpassed"];

pub const NOT_WHOLE_BYTES: &str = "not whole bytes";

/// Whether a lower-case name is that of a text or tag, which no two cases share.
pub fn is_answer(name: &str) -> bool {
    [PLAINTEXT, CIPHERTEXT, TAG]
        .iter()
        .any(|names| names.contains(&name))
}

/// The most names that a record holds, so that copying one to each case stays cheap.
const MAX_FIELDS: usize = 64;
const MAX_SHARED_LEN: usize = 256;

/// A value that a file may state the length of: the names for it in bits, and in bytes.
struct Stated(&'static [&'static str], &'static [&'static str]);

const TEXT_LEN: Stated = Stated(&["ptlen", "payloadlen", "dataunitlen"], &["plen"]);
const AAD_LEN: Stated = Stated(&["aadlen"], &["alen"]);
const IV_LEN: Stated = Stated(&["ivlen"], &["nlen"]);
const TAG_LEN: Stated = Stated(&["taglen"], &["tlen"]);

/// What an algorithm's cases hold besides a key and a plaintext.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    BlockCipher,
    Cipher,
    Aead,
    AeadWithAppendedTag,
    /// An AEAD with no text.
    Mac,
    Hash,
    /// NIST's SHA files, whose cases start at `Len`.
    Digest,
    /// Their Monte Carlo test, in which each row's digest seeds the next.
    DigestChain,
    Hmac,
    Hkdf,
    Pbkdf2,
    Cmac,
    KeyWrap,
    Drbg,
}

/// An algorithm's name in the registry, and its layout in this file.
#[derive(Clone, Copy)]
pub struct Algorithm<'a>(pub &'a str, pub Layout);

#[derive(Clone, Default)]
pub struct Record {
    pub line: usize,
    /// By lower-case name: the line and the value.
    fields: BTreeMap<Rc<str>, (usize, Rc<str>)>,
}

impl Record {
    pub fn at(line: usize) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// How many values it has.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Checks values that many cases will inherit. Each gets a copy, so a huge one would multiply.
    pub fn check_shared(&self) -> Result<(), Malformed> {
        match self
            .fields
            .values()
            .find(|(_, value)| value.len() > MAX_SHARED_LEN)
        {
            Some((line, _)) => Err(Malformed::at(
                *line,
                format!("a value that cases share has at most {MAX_SHARED_LEN} characters"),
            )),
            None => Ok(()),
        }
    }

    /// This record, with the values that it lacks taken from another file's, at this one's line.
    pub fn filled_from(&self, other: &Self) -> Self {
        let mut filled = self.clone();
        for (name, (_, value)) in &other.fields {
            filled
                .fields
                .entry(name.clone())
                .or_insert_with(|| (self.line, value.clone()));
        }
        filled
    }

    /// Whether every name that both have has the same value.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let mut fields = self.fields.iter();
        fields.all(|(name, (_, value))| {
            other
                .text(name)
                .is_none_or(|other| other.eq_ignore_ascii_case(value))
        })
    }

    pub fn set(&mut self, line: usize, name: &str, value: &str) -> Result<(), Malformed> {
        let name = name.to_ascii_lowercase();
        let is_full = self.fields.len() == MAX_FIELDS && !self.fields.contains_key(&*name);
        if is_full || name.len() > 64 {
            return Err(Malformed::at(
                line,
                format!("a case has at most {MAX_FIELDS} fields, with names of at most 64 bytes"),
            ));
        }
        self.fields.insert(name.into(), (line, value.into()));
        Ok(())
    }

    /// The value of a lower-case name.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.find(&[name]).map(|(_, value)| value)
    }

    /// [`Self::text`], with an empty value taken as none.
    pub fn stated(&self, name: &str) -> Option<&str> {
        self.text(name).filter(|value| !value.is_empty())
    }

    pub fn remove(&mut self, name: &str) {
        self.fields.remove(name);
    }

    /// Whether it has one text but neither the other nor a verdict. NIST's sample files write `?`
    /// for an answer.
    pub fn is_question(&self) -> bool {
        let has = |names| self.find(names).is_some_and(|(_, value)| value != "?");
        has(PLAINTEXT) != has(CIPHERTEXT) && !has(VERDICT) && !has(&["md", "mac"])
    }

    /// Whether it has both texts, or a verdict.
    pub fn is_answered(&self) -> bool {
        let has = |names| self.find(names).is_some();
        has(PLAINTEXT) && has(CIPHERTEXT) || has(VERDICT)
    }

    fn find(&self, names: &[&str]) -> Option<(usize, &str)> {
        names
            .iter()
            .find_map(|name| self.fields.get(*name))
            .map(|(line, value)| (*line, &**value))
    }

    pub fn number(&self, names: &[&str]) -> Result<Option<u128>, Malformed> {
        let Some((line, value)) = self.find(names) else {
            return Ok(None);
        };
        let refused = |_| Malformed::at(line, format!("{} is not a whole number", excerpt(value)));
        value.parse().map(Some).map_err(refused)
    }

    /// A number that the case must have, under a name as the files spell it.
    pub fn required_number(&self, name: &str) -> Result<u128, Malformed> {
        let number = self.number(&[&name.to_ascii_lowercase()])?;
        number.ok_or_else(|| Malformed::at(self.line, format!("the case has no `{name}`")))
    }

    fn bits(&self, Stated(bits, bytes): Stated) -> Result<Option<u128>, Malformed> {
        Ok(self
            .number(bits)?
            .or(self.number(bytes)?.map(|bytes| bytes.saturating_mul(8))))
    }

    /// A hex value, which must have the length in `bits` if that is known.
    pub fn bytes(
        &self,
        what: &str,
        names: &[&str],
        bits: Option<u128>,
    ) -> Result<Vec<u8>, Malformed> {
        let missing = || {
            Malformed::at(
                self.line,
                format!("the case has no {what}; is the file cut short?"),
            )
        };
        let (line, value) = self.find(names).ok_or_else(missing)?;
        // CCM's files write an empty value as one zero byte.
        let value = if bits == Some(0) && value == "00" {
            ""
        } else {
            value
        };
        let not_hex = |_| {
            Malformed::at(
                line,
                format!("the {what} is not whole bytes of hex: {}", excerpt(value)),
            )
        };
        let bytes = hex::decode(value).map_err(not_hex)?;
        match bits.map(|bits| bits.div_ceil(8)) {
            Some(len) if len != bytes.len() as u128 => Err(Malformed::at(
                line,
                format!(
                    "the {what} has {} bytes, but should have {len}; is the file cut short?",
                    bytes.len()
                ),
            )),
            _ => Ok(bytes),
        }
    }

    fn iv(&self) -> Result<Vec<u8>, Malformed> {
        match self.number(SECTOR)? {
            Some(sector) => Ok(sector.to_le_bytes().to_vec()),
            None => self.bytes("IV", IV, self.bits(IV_LEN)?),
        }
    }

    pub fn must_be_rejected(&self) -> Result<bool, Malformed> {
        let Some((line, verdict)) = self.find(VERDICT) else {
            return Ok(false);
        };
        match verdict
            .split_whitespace()
            .next()
            .unwrap_or("")
            .to_ascii_lowercase()
            .as_str()
        {
            "pass" | "p" | "true" => Ok(false),
            "fail" | "f" | "false" => Ok(true),
            _ => Err(Malformed::at(
                line,
                format!("{} is neither Pass nor Fail", excerpt(verdict)),
            )),
        }
    }

    pub fn message(&self, layout: Layout) -> Result<Message, Malformed> {
        let mut message = Message {
            key: self.bytes("key", KEY, None)?,
            ..Message::default()
        };
        let mut text_bits = self.bits(TEXT_LEN)?;
        if layout != Layout::Mac && !self.must_be_rejected()? {
            message.plaintext = self.bytes("plaintext", PLAINTEXT, text_bits)?;
            text_bits = Some(8 * message.plaintext.len() as u128);
        }
        if !matches!(layout, Layout::BlockCipher | Layout::Hash) {
            message.iv = self.iv()?;
        }
        if matches!(
            layout,
            Layout::Aead | Layout::AeadWithAppendedTag | Layout::Mac
        ) {
            message.aad = self.bytes("AAD", AAD, self.bits(AAD_LEN)?)?;
        }
        let tag_bits = self.bits(TAG_LEN)?;
        if layout == Layout::AeadWithAppendedTag {
            let tag_bits = tag_bits.unwrap_or(128);
            let both = text_bits.map(|bits| bits.saturating_add(tag_bits));
            message.ciphertext = self.bytes("ciphertext with its tag", CIPHERTEXT, both)?;
            let text_len = (message.ciphertext.len() as u128).saturating_sub(tag_bits / 8);
            message.tag = message.ciphertext.split_off(text_len as usize);
        } else if !matches!(layout, Layout::Mac | Layout::Hash) {
            message.ciphertext = self.bytes("ciphertext", CIPHERTEXT, text_bits)?;
        }
        if matches!(layout, Layout::Aead | Layout::Mac | Layout::Hash) {
            message.tag = self.bytes("tag", TAG, tag_bits)?;
        }
        Ok(message)
    }

    pub fn case_with(&self, algorithm: Algorithm<'_>, check: Check) -> Case {
        Case {
            line: self.line,
            algorithm: algorithm.0.to_owned(),
            check,
        }
    }

    pub fn case(&self, algorithm: Algorithm<'_>) -> Result<Case, Malformed> {
        // Read first, so that a damaged case is never merely skipped.
        let message = self.message(algorithm.1)?;
        let mut whole_bytes = true;
        for stated in [TEXT_LEN, AAD_LEN, IV_LEN, TAG_LEN] {
            whole_bytes &= self.bits(stated)?.is_none_or(|bits| bits % 8 == 0);
        }
        let check = match (whole_bytes, self.must_be_rejected()?) {
            (false, _) => Check::Skipped(NOT_WHOLE_BYTES),
            (true, true) => Check::Rejected(message),
            (true, false) => Check::Holds(message),
        };
        Ok(self.case_with(algorithm, check))
    }

    pub fn monte_carlo(
        &self,
        algorithm: Algorithm<'_>,
        rows: Vec<Message>,
    ) -> Result<Case, Malformed> {
        let decrypt = match self.text("direction") {
            Some("encrypt") => false,
            Some("decrypt") => true,
            _ => {
                return Err(Malformed::at(
                    self.line,
                    "the Monte Carlo case has no direction",
                ));
            }
        };
        let check = match algorithm.0 {
            "ecb(aes)" | "cbc(aes)" => Check::MonteCarlo(Chain { decrypt, rows }),
            _ => Check::Skipped("Monte Carlo for a mode other than ECB or CBC"),
        };
        Ok(self.case_with(algorithm, check))
    }
}
