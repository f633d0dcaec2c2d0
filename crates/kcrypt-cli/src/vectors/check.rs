//! Runs one case on one driver.

use std::fmt;

use kcrypt::registry::Descriptor;
use kcrypt::{Buffers, Driver, Error};

use super::drivers;
use super::engine::Engine;
use super::read::{Chain, Check, Message, Step};

pub enum Failure {
    Differs {
        what: String,
        expected: Vec<u8>,
        got: Vec<u8>,
    },
    AcceptedForgery(Vec<u8>),
    Refused(Error),
    /// kcrypt's own format named an algorithm that only a typed key offers.
    NotInRegistry,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Differs {
                what,
                expected,
                got,
            } => {
                let first = expected.iter().zip(got).take_while(|(a, b)| a == b).count();
                write!(f, "the {what} differs from byte {first}")?;
                write!(
                    f,
                    "\n  expected {}\n  got      {}",
                    around(expected, first),
                    around(got, first)
                )
            }
            Self::AcceptedForgery(got) => {
                write!(
                    f,
                    "a forgery was accepted\n  expected a bad tag\n  got      plaintext {}",
                    around(got, 0)
                )
            }
            Self::Refused(error) => write!(f, "{error}"),
            Self::NotInRegistry => write!(f, "the registry has no such algorithm"),
        }
    }
}

/// The 64 bytes that hold byte `at`, in hex.
fn around(bytes: &[u8], at: usize) -> String {
    let start = at - at % 64;
    let end = bytes.len().min(start + 64);
    let more = |is_cut| if is_cut { "..." } else { "" };
    format!(
        "{}{}{}",
        more(start > 0),
        hex::encode(&bytes[start..end]),
        more(end < bytes.len())
    )
}

pub fn same(what: impl fmt::Display, expected: &[u8], got: &[u8]) -> Result<(), Failure> {
    if expected == got {
        return Ok(());
    }
    Err(Failure::Differs {
        what: what.to_string(),
        expected: expected.into(),
        got: got.into(),
    })
}

pub fn run(driver: &Driver, check: &Check) -> Result<(), Failure> {
    let descriptor = || drivers::descriptor(driver).ok_or(Failure::NotInRegistry);
    match check {
        Check::Holds(message) => {
            let engine = Engine::new(descriptor()?, &message.key)?;
            let (ciphertext, tag) = engine.encrypt(message)?;
            same("ciphertext", &message.ciphertext, &ciphertext)?;
            same("tag", &message.tag, &tag)?;
            engine
                .decrypt(message)?
                .map_or(Ok(()), |got| same("plaintext", &message.plaintext, &got))
        }
        Check::Rejected(message) => {
            match Engine::new(descriptor()?, &message.key)?.decrypt(message) {
                Err(Error::BadTag) => Ok(()),
                other => Err(Failure::AcceptedForgery(other?.unwrap_or_default())),
            }
        }
        Check::HoldsInPieces {
            message,
            first_iv,
            step,
        } => in_pieces(descriptor()?, message, *first_iv, *step),
        Check::MonteCarlo(chain) => monte_carlo(descriptor()?, chain),
        Check::Skipped(_) => Ok(()),
    }
}

fn in_pieces(
    descriptor: &'static Descriptor,
    message: &Message,
    mut iv: [u8; 16],
    step: Step,
) -> Result<(), Failure> {
    let cipher = descriptor.skcipher(&message.key)?;
    let (mut encrypted, mut decrypted) = (message.plaintext.clone(), message.ciphertext.clone());
    let len = step.piece_len();
    for (to_encrypt, to_decrypt) in encrypted.chunks_mut(len).zip(decrypted.chunks_mut(len)) {
        cipher.encrypt(&mut iv.clone(), Buffers::in_place(to_encrypt))?;
        cipher.decrypt(&mut iv.clone(), Buffers::in_place(to_decrypt))?;
        iv = step.next_iv(iv);
    }
    same("ciphertext", &message.ciphertext, &encrypted)?;
    same("plaintext", &message.plaintext, &decrypted)
}

/// The Monte Carlo test of NIST's AESAVS, for ECB (which has no IV) and CBC.
fn monte_carlo(descriptor: &'static Descriptor, chain: &Chain) -> Result<(), Failure> {
    let mut seeds: Option<[Vec<u8>; 3]> = None;
    for (number, row) in chain.rows.iter().enumerate() {
        let Message {
            key,
            iv,
            plaintext,
            ciphertext,
            ..
        } = row;
        let (input, output) = if chain.decrypt {
            (ciphertext, plaintext)
        } else {
            (plaintext, ciphertext)
        };
        for ((name, stated), seed) in [("key", key), ("IV", iv), ("input", input)]
            .iter()
            .zip(seeds.iter().flatten())
        {
            same(
                format_args!("{name} of Monte Carlo row {number}"),
                stated,
                seed,
            )?;
        }

        let (cipher, mut chaining) = (descriptor.skcipher(key)?, iv.clone());
        // After each operation these are the last output and the one before, at first the IV.
        let (mut last, mut before, mut block) = (iv.clone(), Vec::new(), input.clone());
        for _ in 0..1000 {
            let text = Buffers::in_place(&mut block);
            if chain.decrypt {
                cipher.decrypt(&mut chaining, text)
            } else {
                cipher.encrypt(&mut chaining, text)
            }?;
            before = std::mem::replace(&mut last, block);
            block = if iv.is_empty() {
                last.clone()
            } else {
                before.clone()
            };
        }
        same(
            format_args!("result of Monte Carlo row {number}"),
            output,
            &last,
        )?;

        let mut next_key = key.clone();
        let outputs = before.iter().chain(&last).rev();
        next_key
            .iter_mut()
            .rev()
            .zip(outputs)
            .for_each(|(byte, output)| *byte ^= output);
        seeds = Some([
            next_key,
            if iv.is_empty() { Vec::new() } else { last },
            block,
        ]);
    }
    Ok(())
}
